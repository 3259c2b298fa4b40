//! The WIT, reduced to the shapes that it uses.

use std::path::Path;

use anyhow::{Result, bail};
use wit_parser::{Docs, Resolve, TypeDefKind, TypeOwner};

/// A released function or record never changes, so its successor has this after its name.
const SUCCESSOR: &str = "-v2";

#[derive(Clone, PartialEq)]
pub enum Type {
    Bool,
    U32,
    U64,
    F64,
    Text,
    Bytes,
    /// `json-object` and `message-ref`: text to the component, and more to the packages.
    Json,
    Reference,
    List(Box<Type>),
    Option(Box<Type>),
    Record {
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

pub struct Record {
    pub interface: String,
    pub name: String,
    pub docs: String,
    pub fields: Vec<Field>,
}

pub struct Function {
    pub interface: String,
    pub name: String,
    pub docs: String,
    pub params: Vec<Field>,
    pub ok: Option<Type>,
    pub can_fail: bool,
}

/// Each record comes after those that it holds.
#[derive(Default)]
pub struct Api {
    pub records: Vec<Record>,
    pub functions: Vec<Function>,
}

/// The packages offer a successor under the first name.
pub fn first_name(name: &str) -> &str {
    name.strip_suffix(SUCCESSOR).unwrap_or(name)
}

impl Field {
    /// A flag that is left out is false.
    pub fn is_optional(&self) -> bool {
        matches!(self.kind, Type::Option(_) | Type::Bool)
    }
}

impl Api {
    pub fn record(&self, name: &str) -> &Record {
        self.records.iter().find(|record| record.name == name).expect("the WIT has resolved")
    }

    /// Without those that have a successor, which holds all their fields.
    pub fn latest_records(&self) -> impl Iterator<Item = &Record> {
        let has_successor = |name: &str| self.records.iter().any(|other| other.name == format!("{name}{SUCCESSOR}"));
        self.records.iter().filter(move |record| !has_successor(&record.name))
    }

    /// The function that it succeeds, or that succeeds it.
    pub fn twin(&self, function: &Function) -> Option<&Function> {
        self.functions
            .iter()
            .find(|other| other.name != function.name && first_name(&other.name) == first_name(&function.name))
    }

    pub fn by_interface(&self) -> impl Iterator<Item = &[Function]> {
        self.functions.chunk_by(|a, b| a.interface == b.interface)
    }

    /// What the packages take for a parameter: the fields of a required record, or else itself.
    pub fn spread<'a>(&'a self, param: &'a Field) -> &'a [Field] {
        match &param.kind {
            Type::Record { name, .. } => &self.record(name).fields,
            _ => std::slice::from_ref(param),
        }
    }
}

pub fn read(dir: &Path) -> Result<Api> {
    let (mut resolve, mut api) = (Resolve::new(), Api::default());
    resolve.push_dir(dir)?;
    let field = |name: &str, text: &Docs, kind| {
        Ok(Field { name: name.into(), docs: docs(text), kind: convert(&resolve, kind)? })
    };
    for (_, interface) in resolve.interfaces.iter() {
        let within = interface.name.clone().unwrap_or_default();
        for (name, id) in interface.types.iter().filter(|(name, _)| *name != "error") {
            if let TypeDefKind::Record(record) = &resolve.types[*id].kind {
                let fields =
                    record.fields.iter().map(|one| field(&one.name, &one.docs, one.ty)).collect::<Result<_>>()?;
                let docs = docs(&resolve.types[*id].docs);
                api.records.push(Record { interface: within.clone(), name: name.clone(), docs, fields });
            }
        }
        for (name, function) in &interface.functions {
            let (ok, can_fail) = match function.result {
                Some(wit_parser::Type::Id(id)) if let TypeDefKind::Result(result) = &resolve.types[id].kind => {
                    (result.ok, true)
                }
                plain => (plain, false),
            };
            api.functions.push(Function {
                interface: within.clone(),
                name: name.clone(),
                docs: docs(&function.docs),
                params: function
                    .params
                    .iter()
                    .map(|one| field(&one.name, &Docs::default(), one.ty))
                    .collect::<Result<_>>()?,
                ok: ok.map(|ok| convert(&resolve, ok)).transpose()?,
                can_fail,
            });
        }
    }
    Ok(api)
}

/// The first paragraph, on one line.
fn docs(docs: &Docs) -> String {
    let lines = docs.contents.iter().flat_map(|text| text.lines()).map(str::trim);
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

fn convert(resolve: &Resolve, kind: wit_parser::Type) -> Result<Type> {
    use wit_parser::Type as Wit;
    let defined = match kind {
        Wit::Bool => return Ok(Type::Bool),
        Wit::U32 => return Ok(Type::U32),
        Wit::U64 => return Ok(Type::U64),
        Wit::F64 => return Ok(Type::F64),
        Wit::String => return Ok(Type::Text),
        Wit::Id(id) => &resolve.types[id],
        other => bail!("the generator does not know {other:?}"),
    };
    Ok(match (defined.name.as_deref(), &defined.kind, defined.owner) {
        (Some("json-object"), ..) => Type::Json,
        (Some("message-ref"), ..) => Type::Reference,
        (_, TypeDefKind::Type(alias), _) => convert(resolve, *alias)?,
        (_, TypeDefKind::List(Wit::U8), _) => Type::Bytes,
        (_, TypeDefKind::List(item), _) => Type::List(convert(resolve, *item)?.into()),
        (_, TypeDefKind::Option(some), _) => Type::Option(convert(resolve, *some)?.into()),
        (Some(name), TypeDefKind::Record(_), TypeOwner::Interface(owner)) => {
            Type::Record { interface: resolve.interfaces[owner].name.clone().unwrap_or_default(), name: name.into() }
        }
        (_, other, _) => bail!("the generator does not know {other:?}"),
    })
}

/// The text that `write` gives for each item, with `separator` between.
pub fn each<T>(items: impl IntoIterator<Item = T>, separator: &str, write: impl FnMut(T) -> String) -> String {
    items.into_iter().map(write).collect::<Vec<_>>().join(separator)
}
