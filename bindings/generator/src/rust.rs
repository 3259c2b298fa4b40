//! The guest's exports, and the host's methods and types.

use heck::{ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};

use crate::NOTICE;
use crate::api::{Api, Case, Field, Function, Shape, Type, each};

fn owned(kind: &Type) -> String {
    match kind {
        Type::Bool => "bool".into(),
        Type::U32 => "u32".into(),
        Type::U64 => "u64".into(),
        Type::F64 => "f64".into(),
        Type::Text | Type::Json | Type::Reference => "String".into(),
        Type::Bytes => "Vec<u8>".into(),
        Type::List(item) => format!("Vec<{}>", owned(item)),
        Type::Option(some) => format!("Option<{}>", owned(some)),
        Type::Named { interface, name } => format!("wit::{interface}::{}", name.to_upper_camel_case()),
    }
}

fn borrowed(api: &Api, kind: &Type) -> String {
    match kind {
        Type::Text | Type::Json | Type::Reference => "&str".into(),
        Type::Bytes => "&[u8]".into(),
        Type::List(item) => format!("&[{}]", owned(item)),
        Type::Option(some) => format!("Option<{}>", borrowed(api, some)),
        Type::Named { name, .. } if !matches!(api.definition(name).shape, Shape::Enum(_)) => {
            format!("&{}", owned(kind))
        }
        _ => owned(kind),
    }
}

/// A function's name, parameters, arguments and successful result, as Rust source.
fn signature(function: &Function, type_name: impl Fn(&Type) -> String) -> [String; 4] {
    [
        function.name.to_snake_case(),
        each(&function.params, ", ", |param| format!("{}: {}", param.name.to_snake_case(), type_name(&param.kind))),
        each(&function.params, ", ", |param| param.name.to_snake_case()),
        function.ok.as_ref().map_or("()".into(), owned),
    ]
}

pub fn guest(api: &Api) -> String {
    let forward = |function: &Function| {
        let [name, params, arguments, ok] = signature(function, owned);
        let rule = format!("rules::{}", function.interface);
        let in_context = format!("cx, {arguments}");
        let (result, body) = match function.can_fail {
            true if arguments.is_empty() => (format!("Result<{ok}, Error>"), format!("with_context({rule}::{name})")),
            true => (format!("Result<{ok}, Error>"), format!("with_context(|cx| {rule}::{name}({in_context}))")),
            false => (ok, format!("{rule}::{name}({arguments})")),
        };
        format!("    fn {name}({params}) -> {result} {{\n        {body}\n    }}\n")
    };
    let blocks = each(api.by_interface(), "\n", |functions| {
        format!("impl wit::{}::Guest for Component {{\n{}}}\n", functions[0].interface, each(functions, "\n", forward))
    });
    format!(
        "//! {NOTICE}\n\nuse super::{{Component, with_context}};\nuse crate::types::Error;\nuse crate::{{rules, wit}};\n\n{blocks}"
    )
}

pub fn host(api: &Api) -> String {
    let methods = each(&api.functions, "\n", |function| {
        let Function { interface, docs, .. } = function;
        let [name, params, arguments, ok] = signature(function, |kind| borrowed(api, kind));
        let receiver = format!("&self, {params}");
        let call = format!("agent_rooms_messaging_{interface}.call_{name}({arguments})");
        // wasmtime takes an alias of `string` as a `&String`.
        let aliases = function.params.iter().filter(|param| param.kind == Type::Reference);
        let copies =
            each(aliases, "", |param| format!("        let {0} = &{0}.to_owned();\n", param.name.to_snake_case()));
        format!(
            "    /// {docs}\n    pub async fn {name}({}) -> Result<{ok}> {{\n{copies}        {}!(self, {call})\n    }}\n",
            receiver.trim_end_matches(", "),
            if function.can_fail { "call_to_end" } else { "call" },
        )
    });
    format!(
        "//! {NOTICE}\n\nuse super::Rooms;\nuse super::calling::{{call, call_to_end}};\nuse crate::Result;\n\
         use crate::bindings::exports::agent_rooms::messaging as wit;\n\nimpl Rooms {{\n{methods}}}\n"
    )
}

pub fn records(api: &Api) -> String {
    let uses = each(&api.definitions, "", |definition| {
        format!("pub use wit::{}::{};\n", definition.interface, definition.name.to_upper_camel_case())
    });
    format!("//! {NOTICE}\n\nuse crate::bindings::exports::agent_rooms::messaging as wit;\n\n{uses}")
}

/// How the host's types become JSON, and how its enums are spelled.
pub fn serialize(api: &Api) -> String {
    let calls = each(&api.definitions, "", |definition| {
        let name = definition.name.to_upper_camel_case();
        match &definition.shape {
            Shape::Record(fields) => format!("record!({name} {{ {} }});\n", each(fields, ", ", record_field)),
            Shape::Variant(cases) => format!("variant!({name} {{ {} }});\n", each(cases, ", ", variant_case)),
            Shape::Enum(words) => {
                let cases = each(words, ", ", |word| format!("{} = {word:?}", word.to_upper_camel_case()));
                format!("words!({name} {{ {cases} }});\n")
            }
        }
    });
    format!("//! {NOTICE}\n\nuse super::json::{{record, variant, words}};\nuse super::records::*;\n\n{calls}")
}

fn record_field(field: &Field) -> String {
    let name = if field.name == "for" { "for_".into() } else { field.name.to_snake_case() };
    let is_left_out = field.is_sparse() || matches!(field.kind, Type::Option(_));
    format!("{name}: {:?} {}", field.name.to_lower_camel_case(), if is_left_out { "unless_empty" } else { "always" })
}

fn variant_case(case: &Case) -> String {
    let payload = if case.payload.is_some() { "(fields)" } else { "" };
    let flag = if case.is_flag() { format!(" = {:?}", case.name.to_lower_camel_case()) } else { String::new() };
    format!("{}{payload}{flag}", case.name.to_upper_camel_case())
}
