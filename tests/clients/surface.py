"""Prints what a component imports, and the full type of each function that it exports."""

import sys

from wasmtime import Engine
from wasmtime import component as c


def type_name(kind):
    if isinstance(kind, c.RecordType):
        return "{" + ", ".join(f"{name}: {type_name(field)}" for name, field in kind.fields) + "}"
    if isinstance(kind, c.ListType):
        return f"list<{type_name(kind.element)}>"
    if isinstance(kind, c.OptionType):
        return f"option<{type_name(kind.payload)}>"
    if isinstance(kind, c.ResultType):
        return f"result<{type_name(kind.ok)}, {type_name(kind.err)}>"
    if isinstance(kind, c.VariantType):
        return " | ".join(f"{name}({type_name(payload)})" for name, payload in kind.cases)
    if isinstance(kind, c.EnumType):
        return " | ".join(kind.names)
    return "_" if kind is None else type(kind).__name__.lower()


def items(externs):
    return sorted((name, getattr(extern, "ty", extern)) for name, extern in externs.items())


engine = Engine()
surface = c.Component.from_file(engine, sys.argv[1]).type
for name, _ in items(surface.imports(engine)):
    # Hosts take any 0.2 version of WASI for any other.
    print("import", name.rsplit(".", 1)[0])
for interface, instance in items(surface.exports(engine)):
    for name, function in items(instance.exports(engine)):
        if isinstance(function, c.FuncType):
            parameters = ", ".join(f"{parameter}: {type_name(kind)}" for parameter, kind in function.params)
            print(f"export {interface}#{name}({parameters}) -> {type_name(function.result)}")
