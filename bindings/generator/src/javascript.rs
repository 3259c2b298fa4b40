//! The JavaScript package's types and methods, which take and give what the tools do.

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use crate::NOTICE;
use crate::api::{Api, Field, Function, Shape, Type, each};

/// Functions whose tool wraps the result in an object, and the key under which it does so.
const RESULT_KEYS: [(&str, &str); 4] = [
    ("clear-room-messages", "clearedCount"),
    ("enter-room", "warning"),
    ("list-requests", "requests"),
    ("release", "released"),
];
/// Functions whose tool adds `success: true` to the result.
const SAY_SUCCESS: [&str; 4] = ["clear-room-messages", "enter-room", "send-message", "send-messages"];
/// Functions that take their one argument directly, and not in an object.
const POSITIONAL: [&str; 2] = ["extract-mentions", "get-message-count"];

/// These change a plan, so they refuse a field that they do not have, as the tools do.
const STRICT: [&str; 2] = ["add-tasks", "update-task"];

/// `module` goes before the names that `types.ts` defines.
fn type_name(kind: &Type, module: &str) -> String {
    match kind {
        Type::Bool => "boolean".into(),
        Type::U32 | Type::U64 | Type::F64 => "number".into(),
        Type::Text => "string".into(),
        Type::Bytes => "Uint8Array".into(),
        Type::Json => format!("{module}Metadata"),
        Type::Reference => format!("{module}MessageRef"),
        Type::List(item) => format!("{}[]", type_name(item, module)),
        Type::Option(some) => type_name(some, module),
        Type::Named { name, .. } => format!("{module}{}", name.to_upper_camel_case()),
    }
}

fn property(name: &str, kind: &Type, is_optional: bool, module: &str) -> String {
    format!("{}{}: {}", name.to_lower_camel_case(), if is_optional { "?" } else { "" }, type_name(kind, module))
}

/// The function of `convert.ts` that converts an argument of this type.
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
        Type::Named { name, .. } => match &api.definition(name).shape {
            Shape::Record(fields) => record_shape(api, fields),
            Shape::Enum(words) => format!("c.oneOf({words:?})"),
            Shape::Variant(_) => unimplemented!("no function takes a variant"),
        },
    }
}

fn record_shape<'a>(api: &Api, fields: impl IntoIterator<Item = &'a Field>) -> String {
    format!(
        "c.record({{ {} }})",
        each(fields, ", ", |field| format!("{}: {}", field.name.to_lower_camel_case(), shape(api, &field.kind)))
    )
}

pub fn types(api: &Api) -> String {
    let types = each(&api.definitions, "\n", |definition| {
        let name = definition.name.to_upper_camel_case();
        let declare = |field: &Field, is_optional| {
            format!("  /** {} */\n  {};\n", field.docs, property(&field.name, &field.kind, is_optional, ""))
        };
        let may_be_absent = |field: &Field| field.is_sparse() || matches!(field.kind, Type::Option(_));
        let declaration = match &definition.shape {
            Shape::Enum(words) => format!("type {name} = {};", each(words, " | ", |word| format!("'{word}'"))),
            Shape::Record(fields) => {
                format!("interface {name} {{\n{}}}", each(fields, "", |field| declare(field, may_be_absent(field))))
            }
            Shape::Variant(cases) => {
                format!("interface {name} {{\n{}}}", each(api.flatten(cases), "", |field| declare(&field, true)))
            }
        };
        format!("/** {} */\nexport {declaration}\n", definition.docs)
    });
    format!(
        "// {NOTICE}\n\n/** A message's `seq` or its `id`. */\nexport type MessageRef = number | string;\n\
         export type Metadata = Record<string, unknown>;\nexport type Success = {{ success: true }};\n\n{types}"
    )
}

/// The function of `results.ts` that converts a result of this type.
fn lifter(api: &Api, kind: &Type) -> String {
    match kind {
        Type::U64 => "r.big".into(),
        Type::Json => "r.json".into(),
        Type::List(item) => format!("r.list({})", lifter(api, item)),
        Type::Option(some) => format!("r.option({})", lifter(api, some)),
        Type::Named { name, .. } if !matches!(api.definition(name).shape, Shape::Enum(_)) => {
            format!("lift{}", name.to_upper_camel_case())
        }
        _ => "r.plain".into(),
    }
}

/// A converter for each record and variant.
fn lifters(api: &Api) -> String {
    each(&api.definitions, "", |definition| {
        let (combinator, parts) = match &definition.shape {
            Shape::Enum(_) => return String::new(),
            Shape::Record(fields) => {
                let parts = each(fields, ", ", |field| {
                    let lift = lifter(api, &field.kind);
                    let lift = if field.is_sparse() { format!("r.unlessEmpty({lift})") } else { lift };
                    format!("{}: {lift}", field.name.to_lower_camel_case())
                });
                ("record", parts)
            }
            Shape::Variant(cases) => {
                let parts = each(cases, ", ", |case| {
                    let payload = case.payload.as_ref().map(|name| format!("lift{}", name.to_upper_camel_case()));
                    let lift = payload.unwrap_or("r.record({})".into());
                    let flag = case.name.to_lower_camel_case();
                    let lift = if case.is_flag() { format!("r.flagged('{flag}', {lift})") } else { lift };
                    format!("'{}': {lift}", case.name)
                });
                ("variant", parts)
            }
        };
        format!("export const lift{} = r.{combinator}({{ {parts} }});\n", definition.name.to_upper_camel_case())
    })
}

/// The type of what a method gives, and the expression that makes it of `result`.
fn outcome(api: &Api, name: &str, ok: Option<&Type>) -> (String, String) {
    let Some(ok) = ok else { return ("t.Success".into(), "{ success: true }".into()) };
    let is_optional = matches!(ok, Type::Option(_));
    let (kind, value) = match RESULT_KEYS.iter().find(|(function, _)| *function == name) {
        Some((_, key)) => (
            format!("{{ {} }}", property(key, ok, is_optional, "t.")),
            format!("r.record({{ {key}: {} }})({{ {key}: result }})", lifter(api, ok)),
        ),
        None if is_optional => (format!("{} | undefined", type_name(ok, "t.")), format!("{}(result)", lifter(api, ok))),
        None => (type_name(ok, "t."), format!("{}(result)", lifter(api, ok))),
    };
    if SAY_SUCCESS.contains(&name) {
        return (format!("t.Success & {kind}"), format!("{{ success: true, ...({value} as {kind}) }}"));
    }
    let value = format!("{value} as {kind}");
    (kind, value)
}

fn method(api: &Api, function: &Function) -> String {
    let name = function.name.as_str();
    let interface = &function.interface;
    let fields: Vec<_> = function.params.iter().flat_map(|param| api.spread(param)).collect();
    let properties = each(&fields, ", ", |field| property(&field.name, &field.kind, field.is_optional(), "t."));
    let (params, given) = if fields.is_empty() {
        (String::new(), String::new())
    } else if POSITIONAL.contains(&name) {
        (properties, format!("{{ {} }}", each(&fields, ", ", |field| field.name.to_lower_camel_case())))
    } else if fields.iter().all(|field| field.is_optional()) {
        (format!("params: {{ {properties} }} = {{}}"), "params".into())
    } else {
        (format!("params: {{ {properties} }}"), "params".into())
    };
    let lowering = if fields.is_empty() {
        given
    } else {
        let mut shape = record_shape(api, fields);
        if STRICT.contains(&function.name.as_str()) {
            shape = shape.replace("c.record(", "c.strictRecord(");
        }
        format!("    const given = c.lower({given}, {shape});\n")
    };
    let arguments = each(&function.params, ", ", |param| match api.fields_of(&param.kind) {
        Some(_) => "given as never".into(),
        None => format!("given.{}", param.name.to_lower_camel_case()),
    });
    let (kind, value) = outcome(api, name, function.ok.as_ref());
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
    format!(
        "// {NOTICE}\n\nimport * as c from './convert.js';\nimport type {{ Instance }} from './instance.js';\n\
         import * as r from './results.js';\nimport type * as t from './types.js';\n\n{}\n\
         export class Operations {{\n  constructor(protected readonly instance: Instance) {{}}\n\n{}}}\n",
        lifters(api),
        each(&api.functions, "\n", |function| method(api, function))
    )
}
