"""A small Node project, and the work that a scripted team does on it."""

from __future__ import annotations

import json


def module(name: str, body: str, needs: str | None = None) -> str:
    imports = f'const {{ {needs} }} = require("./{"greeting" if needs in ("greet", "hello") else needs}.js");\n'
    return f"{imports if needs else ''}exports.{name} = (name) => {body};\n"


def test(file: str, name: str, expected: object) -> str:
    call = f'require("./{file}.js").{name}("you")'
    return f'require("node:test")("{name}", () => require("node:assert").equal({call}, {json.dumps(expected)}));\n'


FILES = {
    "package.json": json.dumps({"name": "greeter", "version": "1.0.0", "scripts": {"test": "node --test"}}),
    ".gitignore": "node_modules\n",
    "greeting.js": module("greet", "`Hello, ${name}`"),
    "greeting.test.js": test("greeting", "greet", "Hello, you"),
    "README.md": "It greets.\n",
}

FIRST_JOB = [
    {"id": "rename", "for": "ann", "text": "Rename greet to hello"},
    {"id": "shout", "for": "bob", "text": "Add shout"},
    {"id": "hello-docs", "for": "ann", "text": "Describe hello", "needs": ["shout"]},
    {"id": "shout-docs", "for": "bob", "text": "Describe shout", "needs": ["shout"]},
    {"id": "twice", "for": "ann", "text": "Shout twice", "needs": ["shout"]},
    {"id": "count", "for": "bob", "text": "Count the letters of a name"},
]
SECOND_JOB = [{"id": "licence", "text": "Add a licence"}]

#: The first two pass alone and fail together. The other two conflict.
PAIRS = [("rename", "shout"), ("hello-docs", "shout-docs")]

FIRST_TRIES = {
    "rename": {
        "greeting.js": module("hello", "`Hello, ${name}`"),
        "greeting.test.js": test("greeting", "hello", "Hello, you"),
    },
    "shout": {
        "shout.js": module("shout", "greet(name).toUpperCase()", "greet"),
        "shout.test.js": test("shout", "shout", "HELLO, YOU"),
    },
    "hello-docs": {"README.md": "hello greets.\n"},
    "shout-docs": {"README.md": "shout greets loudly.\n"},
    "twice": {
        "twice.js": "// TODO: a space between them\n" + module("twice", "shout(name) + shout(name)", "shout"),
        "twice.test.js": test("twice", "twice", "HELLO, YOUHELLO, YOU"),
    },
    "count": {"count.js": module("count", "name.length"), "count.test.js": test("count", "count", 3)},
    "licence": {"LICENSE": "For anyone to use.\n"},
}

RESOLVED_README = "hello greets.\nshout greets loudly.\n"
#: For a red merge, a conflict and a rejection.
CORRECTIONS = {
    "shout": {"shout.js": module("shout", "hello(name).toUpperCase()", "hello")},
    "shout-docs": {"README.md": RESOLVED_README},
    "twice": {
        "twice.js": module("twice", "`${shout(name)} ${shout(name)}`", "shout"),
        "twice.test.js": test("twice", "twice", "HELLO, YOU HELLO, YOU"),
    },
}
