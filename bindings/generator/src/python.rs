//! The Python package's dataclasses and methods.

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::NOTICE;
use crate::api::{Api, Field, Function, Type, each, first_name};

fn class(record: &str) -> String {
    // The package had this class before the WIT had the record.
    if record == "wait-result" { "Mail".into() } else { first_name(record).to_upper_camel_case() }
}

fn identifier(name: &str) -> String {
    if name == "for" { "for_".into() } else { name.to_snake_case() }
}

/// `module` goes before the names that `types.py` defines.
fn spell(kind: &Type, module: &str) -> String {
    match kind {
        Type::Bool => "bool".into(),
        Type::U32 | Type::U64 => "int".into(),
        Type::F64 => "float".into(),
        Type::Text => "str".into(),
        Type::Bytes => "bytes".into(),
        Type::Json => format!("{module}Metadata"),
        Type::Reference => format!("{module}MessageRef"),
        Type::List(item) => format!("list[{}]", spell(item, module)),
        Type::Option(some) => format!("{} | None", spell(some, module)),
        Type::Record { name, .. } => format!("{module}{}", class(name)),
    }
}

pub fn types(api: &Api) -> String {
    let classes = each(api.latest_records(), "\n\n", |record| {
        let required = record.fields.iter().rposition(|field| !matches!(field.kind, Type::Option(_)));
        let fields = each(record.fields.iter().enumerate(), "", |(at, Field { name, docs, kind })| {
            let default = if Some(at) > required { " = None" } else { "" };
            format!("    #: {docs}\n    {}: {}{default}\n", identifier(name), spell(kind, ""))
        });
        format!("@dataclass(frozen=True)\nclass {}:\n    \"\"\"{}\"\"\"\n\n{fields}", class(&record.name), record.docs)
    });
    format!(
        "\"\"\"{NOTICE}\"\"\"\n\nfrom dataclasses import dataclass\nfrom typing import Any\n\nMetadata = dict[str, Any]\n\
         #: A message's `seq` or its `id`.\nMessageRef = int | str\n\n\n{classes}"
    )
}

fn method(api: &Api, function: &Function, name: &str) -> String {
    let mut params: Vec<_> = function.params.iter().flat_map(|param| api.spread(param)).collect();
    params.sort_by_key(|param| param.is_optional());
    let params = each(params, "", |param| {
        let default = match param.kind {
            Type::Option(_) => " = None",
            Type::Bool => " = False",
            _ => "",
        };
        format!("        {}: {}{default},\n", identifier(&param.name), spell(&param.kind, "t."))
    });
    let arguments = each(&function.params, "", |param| {
        let name = identifier(&param.name);
        let lowered = match &param.kind {
            Type::Record { .. } => {
                format!(
                    "record({})",
                    each(api.spread(param), ", ", |field| format!("{0}={0}", identifier(&field.name)))
                )
            }
            Type::Reference => format!("str({name})"),
            Type::Option(some) if **some == Type::F64 => format!("None if {name} is None else float({name})"),
            _ => format!("lower({name:?}, {name})"),
        };
        format!("            {lowered},\n")
    });
    let ok = function.ok.as_ref().map_or("None".into(), |ok| spell(ok, "t."));
    let [before, after] = match function.ok {
        Some(_) => ["result = ".into(), format!("        return cast({ok:?}, lift({ok}, result))\n")],
        None => [String::new(), String::new()],
    };
    format!(
        "    def {}(\n        self,\n{params}    ) -> {ok}:\n        \"\"\"{}\"\"\"\n        {before}self._instance.call(\n            \
         {:?},\n            {:?},\n{arguments}        )\n{after}",
        name.to_snake_case(),
        function.docs,
        function.interface,
        function.name,
    )
}

pub fn operations(api: &Api) -> String {
    let result = |function: &Function| function.ok.as_ref().map(|ok| spell(ok, ""));
    let methods = api.functions.iter().filter_map(|function| match api.twin(function) {
        // A successor takes over the first name only if its callers get the same class.
        Some(twin) if result(twin) == result(function) => {
            (first_name(&function.name) != function.name).then(|| method(api, function, first_name(&function.name)))
        }
        _ => Some(method(api, function, &function.name)),
    });
    format!(
        "\"\"\"{NOTICE}\"\"\"\n\nfrom typing import cast\n\nfrom . import types as t\nfrom ._convert import lift, lower, record\n\
         from ._instance import Instance\n\n\nclass Operations:\n    _instance: Instance\n\n{}",
        each(methods, "\n", |method| method)
    )
}
