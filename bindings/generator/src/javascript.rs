//! The JavaScript package's types and methods, which take and give what the tools do.

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use crate::NOTICE;
use crate::api::{Api, Field, Function, Type, each, first_name};

/// As released: the key around a bare result, the results that say `success`, and a bare argument.
const RESULT_KEYS: [(&str, &str); 4] = [
    ("clear-room-messages", "clearedCount"),
    ("enter-room", "warning"),
    ("list-requests", "requests"),
    ("release", "released"),
];
const SAY_SUCCESS: [&str; 4] = ["clear-room-messages", "enter-room", "send-message", "send-messages"];
const POSITIONAL: [&str; 2] = ["extract-mentions", "get-message-count"];

/// `module` goes before the names that `types.ts` defines.
fn spell(kind: &Type, module: &str) -> String {
    match kind {
        Type::Bool => "boolean".into(),
        Type::U32 | Type::U64 | Type::F64 => "number".into(),
        Type::Text => "string".into(),
        Type::Bytes => "Uint8Array".into(),
        Type::Json => format!("{module}Metadata"),
        Type::Reference => format!("{module}MessageRef"),
        Type::List(item) => format!("{}[]", spell(item, module)),
        Type::Option(some) => spell(some, module),
        Type::Record { name, .. } => format!("{module}{}", first_name(name).to_upper_camel_case()),
    }
}

fn property(name: &str, kind: &Type, is_optional: bool, module: &str) -> String {
    format!("{}{}: {}", name.to_lower_camel_case(), if is_optional { "?" } else { "" }, spell(kind, module))
}

/// How `lower` is to convert a value.
fn shape(api: &Api, kind: &Type) -> String {
    match kind {
        Type::Bool => "c.flag".into(),
        Type::U32 => "c.whole".into(),
        Type::U64 => "c.big".into(),
        Type::Json => "c.json".into(),
        Type::Reference => "c.reference".into(),
        Type::F64 | Type::Text | Type::Bytes => "c.plain".into(),
        Type::List(item) => format!("c.list({})", shape(api, item)),
        Type::Option(some) => format!("c.option({})", shape(api, some)),
        Type::Record { name, .. } => record_shape(api, &api.record(name).fields),
    }
}

fn record_shape<'a>(api: &Api, fields: impl IntoIterator<Item = &'a Field>) -> String {
    format!(
        "c.record({{ {} }})",
        each(fields, ", ", |field| format!("{}: {}", field.name.to_lower_camel_case(), shape(api, &field.kind)))
    )
}

pub fn types(api: &Api) -> String {
    let interfaces = each(api.latest_records(), "\n", |record| {
        let fields = each(&record.fields, "", |Field { name, docs, kind }| {
            format!("  /** {docs} */\n  {};\n", property(name, kind, matches!(kind, Type::Option(_)), ""))
        });
        format!(
            "/** {} */\nexport interface {} {{\n{fields}}}\n",
            record.docs,
            first_name(&record.name).to_upper_camel_case()
        )
    });
    format!(
        "// {NOTICE}\n\n/** A message's `seq` or its `id`. */\nexport type MessageRef = number | string;\n\
         export type Metadata = Record<string, unknown>;\nexport type Success = {{ success: true }};\n\n{interfaces}"
    )
}

/// The type of what a method gives, and the expression that makes it of `result`.
fn outcome(name: &str, ok: Option<&Type>) -> (String, String) {
    let Some(ok) = ok else { return ("t.Success".into(), "{ success: true }".into()) };
    let (kind, value) = match RESULT_KEYS.iter().find(|(function, _)| *function == name) {
        Some((_, key)) => (
            format!("{{ {} }}", property(key, ok, matches!(ok, Type::Option(_)), "t.")),
            format!("{{ {key}: result }}"),
        ),
        None if matches!(ok, Type::Option(_)) => (format!("{} | undefined", spell(ok, "t.")), "result".into()),
        None => (spell(ok, "t."), "result".into()),
    };
    match SAY_SUCCESS.contains(&name) {
        true => (format!("t.Success & {kind}"), format!("{{ success: true, ...c.lift<{kind}>({value}) }}")),
        false => (kind, format!("c.lift({value})")),
    }
}

fn method(api: &Api, function: &Function) -> String {
    let (name, interface) = (first_name(&function.name), &function.interface);
    let fields: Vec<_> = function.params.iter().flat_map(|param| api.spread(param)).collect();
    let properties = each(&fields, ", ", |field| property(&field.name, &field.kind, field.is_optional(), "t."));
    let (params, given) = match () {
        () if fields.is_empty() => (String::new(), String::new()),
        () if POSITIONAL.contains(&name) => {
            (properties, format!("{{ {} }}", each(&fields, ", ", |field| field.name.to_lower_camel_case())))
        }
        () if fields.iter().all(|field| field.is_optional()) => {
            (format!("params: {{ {properties} }} = {{}}"), "params".into())
        }
        () => (format!("params: {{ {properties} }}"), "params".into()),
    };
    let lowering = if fields.is_empty() {
        given
    } else {
        format!("    const given = c.lower({given}, {});\n", record_shape(api, fields))
    };
    let arguments = each(&function.params, ", ", |param| match param.kind {
        Type::Record { .. } => "given as never".into(),
        _ => format!("given.{}", param.name.to_lower_camel_case()),
    });
    let (kind, value) = outcome(name, function.ok.as_ref());
    let (keyword, kind) = if function.can_fail { ("async ", format!("Promise<{kind}>")) } else { ("", kind) };
    format!(
        "  /** {} */\n  {keyword}{}({params}): {kind} {{\n{lowering}    {}this.instance.call((all) => all.{interface}.{}({arguments}));\n    \
         return {value};\n  }}\n",
        function.docs,
        name.to_lower_camel_case(),
        if function.ok.is_some() { "const result = " } else { "" },
        function.name.to_lower_camel_case(),
    )
}

pub fn operations(api: &Api) -> String {
    let latest = api
        .functions
        .iter()
        .filter(|function| api.twin(function).is_none() || first_name(&function.name) != function.name);
    format!(
        "// {NOTICE}\n\nimport * as c from './convert.js';\nimport type {{ Instance }} from './instance.js';\n\
         import type * as t from './types.js';\n\nexport class Operations {{\n  constructor(protected readonly instance: Instance) {{}}\n\n{}}}\n",
        each(latest, "\n", |function| method(api, function))
    )
}
