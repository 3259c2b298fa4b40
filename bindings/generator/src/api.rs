//! The WIT, reduced to the shapes that it uses.

/// A field whose comment says this is left out of JSON when it is empty, false or 0.
const SPARSE: &str = "Left out of JSON when";

/// A case whose comment says this shows in JSON as a key of its name, with the value `true`.
const FLAG: &str = "In JSON this is a flag.";

#[derive(Clone, PartialEq)]
pub enum Type {
    Bool,
    U32,
    U64,
    F64,
    Text,
    Bytes,
    /// `json-object`, which is text to the component and an object to the packages.
    Json,
    /// `message-ref`, which is text to the component and may be a number in the packages.
    Reference,
    List(Box<Type>),
    Option(Box<Type>),
    /// A record, an enum or a variant. [`Api::definition`] finds it.
    Named {
        interface: String,
        name: String,
    },
}

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub docs: String,
    pub kind: Type,
}

impl Field {
    /// Whether a caller may leave it out. A flag that is left out is false.
    pub fn is_optional(&self) -> bool {
        matches!(self.kind, Type::Option(_) | Type::Bool)
    }

    pub fn is_sparse(&self) -> bool {
        self.docs.contains(SPARSE)
    }
}

pub struct Case {
    pub name: String,
    pub docs: String,
    /// The name of the record that it holds.
    pub payload: Option<String>,
}

impl Case {
    pub fn is_flag(&self) -> bool {
        self.docs.contains(FLAG)
    }
}

pub enum Shape {
    Record(Vec<Field>),
    Enum(Vec<String>),
    Variant(Vec<Case>),
}

pub struct Definition {
    pub interface: String,
    pub name: String,
    pub docs: String,
    pub shape: Shape,
}

pub struct Function {
    pub interface: String,
    pub name: String,
    pub docs: String,
    pub params: Vec<Field>,
    pub ok: Option<Type>,
    pub can_fail: bool,
}

/// The exports of one world. Each definition comes after those that it holds.
#[derive(Default)]
pub struct Api {
    pub definitions: Vec<Definition>,
    pub functions: Vec<Function>,
}

impl Api {
    pub fn definition(&self, name: &str) -> &Definition {
        self.definitions.iter().find(|definition| definition.name == name).expect("the WIT has resolved")
    }

    /// The fields of a record, and `None` for any other type.
    pub fn fields_of(&self, kind: &Type) -> Option<&[Field]> {
        let Type::Named { name, .. } = kind else { return None };
        match &self.definition(name).shape {
            Shape::Record(fields) => Some(fields),
            _ => None,
        }
    }

    pub fn payload_fields(&self, case: &Case) -> &[Field] {
        match case.payload.as_deref().map(|name| &self.definition(name).shape) {
            Some(Shape::Record(fields)) => fields,
            _ => &[],
        }
    }

    /// A variant as JSON has it: one object, which may hold the fields of any case, and the flags.
    pub fn flatten(&self, cases: &[Case]) -> Vec<Field> {
        let mut flat = Vec::<Field>::new();
        for case in cases {
            if case.is_flag() {
                flat.push(Field { name: case.name.clone(), docs: case.docs.clone(), kind: Type::Bool });
            }
            for field in self.payload_fields(case) {
                if flat.iter().all(|earlier| earlier.name != field.name) {
                    flat.push(field.clone());
                }
            }
        }
        flat
    }

    pub fn by_interface(&self) -> impl Iterator<Item = &[Function]> {
        self.functions.chunk_by(|a, b| a.interface == b.interface)
    }

    /// What the packages take for a parameter: the fields of a required record, or else the parameter itself.
    pub fn spread<'a>(&'a self, param: &'a Field) -> &'a [Field] {
        self.fields_of(&param.kind).unwrap_or(std::slice::from_ref(param))
    }
}

/// The text that `write` gives for each item, with `separator` between.
pub fn each<T>(items: impl IntoIterator<Item = T>, separator: &str, write: impl FnMut(T) -> String) -> String {
    items.into_iter().map(write).collect::<Vec<_>>().join(separator)
}
