//! Reading the WIT.

use std::path::Path;

use anyhow::{Result, bail};
use wit_parser::{Docs, Resolve, TypeDefKind, TypeId, TypeOwner, WorldItem};

use crate::api::{Api, Case, Definition, Field, Function, Shape, Type};

pub fn read(dir: &Path, world: &str) -> Result<Api> {
    let mut resolve = Resolve::new();
    let (package, _) = resolve.push_dir(dir)?;
    let exports = &resolve.worlds[resolve.select_world(&[package], Some(world))?].exports;

    let mut api = Api::default();
    for (id, interface) in resolve.interfaces.iter() {
        let is_this = |item: &WorldItem| matches!(item, WorldItem::Interface { id: exported, .. } if *exported == id);
        if !exports.values().any(is_this) {
            continue;
        }
        let interface_name = interface.name.clone().unwrap_or_default();
        for (name, id) in &interface.types {
            // Every language turns errors into its own kind of failure.
            let is_about_errors = name.starts_with("error");
            if !is_about_errors && let Some(shape) = shape(&resolve, *id)? {
                let docs = docs(&resolve.types[*id].docs);
                api.definitions.push(Definition { interface: interface_name.clone(), name: name.clone(), docs, shape });
            }
        }
        for found in interface.functions.values() {
            api.functions.push(function(&resolve, &interface_name, found)?);
        }
    }
    Ok(api)
}

/// `None` for an alias.
fn shape(resolve: &Resolve, id: TypeId) -> Result<Option<Shape>> {
    Ok(Some(match &resolve.types[id].kind {
        TypeDefKind::Record(record) => {
            let fields = record.fields.iter().map(|one| field(resolve, &one.name, &one.docs, one.ty));
            Shape::Record(fields.collect::<Result<_>>()?)
        }
        TypeDefKind::Enum(choice) => Shape::Enum(choice.cases.iter().map(|case| case.name.clone()).collect()),
        TypeDefKind::Variant(variant) => {
            Shape::Variant(variant.cases.iter().map(|one| case(resolve, one)).collect::<Result<_>>()?)
        }
        _ => return Ok(None),
    }))
}

fn field(resolve: &Resolve, name: &str, comment: &Docs, kind: wit_parser::Type) -> Result<Field> {
    Ok(Field { name: name.into(), docs: docs(comment), kind: convert(resolve, kind)? })
}

fn case(resolve: &Resolve, case: &wit_parser::Case) -> Result<Case> {
    let payload = match convert_optional(resolve, case.ty)? {
        None => None,
        Some(Type::Named { name, .. }) => Some(name),
        Some(_) => bail!("the case {} must hold a record or nothing, since its fields become JSON's keys", case.name),
    };
    Ok(Case { name: case.name.clone(), docs: docs(&case.docs), payload })
}

fn function(resolve: &Resolve, interface: &str, function: &wit_parser::Function) -> Result<Function> {
    let (ok, can_fail) = match function.result {
        Some(wit_parser::Type::Id(id)) if let TypeDefKind::Result(result) = &resolve.types[id].kind => {
            (result.ok, true)
        }
        plain => (plain, false),
    };
    let params = function.params.iter().map(|one| field(resolve, &one.name, &Docs::default(), one.ty));
    Ok(Function {
        interface: interface.into(),
        name: function.name.clone(),
        docs: docs(&function.docs),
        params: params.collect::<Result<_>>()?,
        ok: convert_optional(resolve, ok)?,
        can_fail,
    })
}

/// The first paragraph, on one line.
fn docs(docs: &Docs) -> String {
    let lines = docs.contents.iter().flat_map(|text| text.lines()).map(str::trim);
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

fn convert_optional(resolve: &Resolve, kind: Option<wit_parser::Type>) -> Result<Option<Type>> {
    match kind {
        Some(kind) => Ok(Some(convert(resolve, kind)?)),
        None => Ok(None),
    }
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
        (
            Some(name),
            TypeDefKind::Record(_) | TypeDefKind::Enum(_) | TypeDefKind::Variant(_),
            TypeOwner::Interface(owner),
        ) => Type::Named { interface: resolve.interfaces[owner].name.clone().unwrap_or_default(), name: name.into() },
        (_, other, _) => bail!("the generator does not know {other:?}"),
    })
}
