//! The Python package's dataclasses and methods.

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::NOTICE;
use crate::api::{Api, Field, Function, Shape, Type, each};

fn class(record: &str) -> String {
    // What a wait ends with is called mail wherever a person reads about it.
    if record == "wait-result" { "Mail".into() } else { record.to_upper_camel_case() }
}

fn identifier(name: &str) -> String {
    if name == "for" { "for_".into() } else { name.to_snake_case() }
}

/// `module` goes before the names that `types.py` defines.
fn type_name(kind: &Type, module: &str) -> String {
    match kind {
        Type::Bool => "bool".into(),
        Type::U32 | Type::U64 => "int".into(),
        Type::F64 => "float".into(),
        Type::Text => "str".into(),
        Type::Bytes => "bytes".into(),
        Type::Json => format!("{module}Metadata"),
        Type::Reference => format!("{module}MessageRef"),
        Type::List(item) => format!("list[{}]", type_name(item, module)),
        Type::Option(some) => format!("{} | None", type_name(some, module)),
        Type::Named { name, .. } => format!("{module}{}", class(name)),
    }
}

pub fn types(api: &Api) -> String {
    let classes = each(&api.definitions, "\n\n", |definition| {
        let name = class(&definition.name);
        let docs = &definition.docs;
        let fields = match &definition.shape {
            Shape::Enum(words) => {
                return format!("#: {docs}\n{name} = Literal[{}]\n", each(words, ", ", |word| format!("{word:?}")));
            }
            Shape::Record(fields) => record_fields(fields),
            Shape::Variant(cases) => each(api.flatten(cases), "", |field| field_of_some_cases(&field)),
        };
        format!("@dataclass(frozen=True)\nclass {name}:\n    \"\"\"{docs}\"\"\"\n\n{fields}")
    });
    format!(
        "\"\"\"{NOTICE}\"\"\"\n\nfrom dataclasses import dataclass, field\nfrom typing import Any, Literal\n\n\
         Metadata = dict[str, Any]\n#: A message's `seq` or its `id`.\nMessageRef = int | str\n\n\n{classes}"
    )
}

/// Python allows a default only after the last field that has none.
fn record_fields(fields: &[Field]) -> String {
    let last_required = fields.iter().rposition(|field| !matches!(field.kind, Type::Option(_)));
    each(fields.iter().enumerate(), "", |(at, Field { name, docs, kind })| {
        let default = if Some(at) > last_required { " = None" } else { "" };
        format!("    #: {docs}\n    {}: {}{default}\n", identifier(name), type_name(kind, ""))
    })
}

/// A variant is one dataclass, as it is one object in JSON. The fields of the other cases are then empty.
fn field_of_some_cases(Field { name, docs, kind }: &Field) -> String {
    let default = match kind {
        Type::Bool => " = False",
        Type::U32 | Type::U64 => " = 0",
        Type::List(_) => " = field(default_factory=list)",
        Type::Option(_) => " = None",
        _ => " | None = None",
    };
    format!("    #: {docs}\n    {}: {}{default}\n", identifier(name), type_name(kind, ""))
}

fn method(api: &Api, function: &Function) -> String {
    let mut params: Vec<_> = function.params.iter().flat_map(|param| api.spread(param)).collect();
    params.sort_by_key(|param| param.is_optional());
    let params = each(params, "", |param| {
        let default = match param.kind {
            Type::Option(_) => " = None",
            Type::Bool => " = False",
            _ => "",
        };
        format!("        {}: {}{default},\n", identifier(&param.name), type_name(&param.kind, "t."))
    });
    let arguments = each(&function.params, "", |param| {
        let name = identifier(&param.name);
        let lowered = match &param.kind {
            kind if api.fields_of(kind).is_some() => {
                format!(
                    "record({})",
                    each(api.spread(param), ", ", |field| format!(
                        "{}={}",
                        identifier(&field.name),
                        checked(api, field)
                    ))
                )
            }
            Type::Reference => format!("str({name})"),
            Type::Option(some) if **some == Type::F64 => format!("None if {name} is None else float({name})"),
            _ => format!("lower({name:?}, {})", checked(api, param)),
        };
        format!("            {lowered},\n")
    });
    let ok = function.ok.as_ref().map_or("None".into(), |ok| type_name(ok, "t."));
    let (before, after) = match function.ok {
        Some(_) => ("result = ", format!("        return cast({ok:?}, lift({ok}, result))\n")),
        None => ("", String::new()),
    };
    format!(
        "    def {}(\n        self,\n{params}    ) -> {ok}:\n        \"\"\"{}\"\"\"\n        {before}self._instance.call(\n            \
         {:?},\n            {:?},\n{arguments}        )\n{after}",
        function.name.to_snake_case(),
        function.docs,
        function.interface,
        function.name,
    )
}

/// The expression for an argument. wasmtime does not say which words an enum has, so that is checked first.
fn checked(api: &Api, field: &Field) -> String {
    let name = identifier(&field.name);
    if let Type::Option(some) = &field.kind
        && let Type::Named { name: enum_name, .. } = &**some
        && let Shape::Enum(_) = api.definition(enum_name).shape
    {
        return format!("one_of({name:?}, {name}, t.{})", class(enum_name));
    }
    name
}

pub fn operations(api: &Api) -> String {
    format!(
        "\"\"\"{NOTICE}\"\"\"\n\nfrom typing import cast\n\nfrom . import types as t\n\
         from ._convert import lift, lower, one_of, record\nfrom ._instance import Instance\n\n\n\
         class Operations:\n    _instance: Instance\n\n{}",
        each(&api.functions, "\n", |function| method(api, function))
    )
}
