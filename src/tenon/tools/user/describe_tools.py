"""Finds the tools in Python sources, without running them.

Reads a JSON list of texts. Prints a list with, for each, its `tools`, its `settings` and its
`problems`. This is compiled into tenon, and runs on Python 3.9 or later.
"""

from __future__ import annotations

import ast
import json
import re
import sys
from typing import Any

SCALARS = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "None": "null"}
SETTINGS = {"EFFECTS": "effects", "ENV": "env", "TIMEOUT": "timeout", "TOOL_ALIASES": "aliases"}
ARGUMENTS = "Args|Arguments|Parameters|参数"
SECTION = re.compile(
    rf"(?im)^({ARGUMENTS}|Returns?|Raises|Yields|Examples?|Notes?|返回|返回值)\s*[:：] *"
)
ENTRY = re.compile(r"\s*(?:- )?(\w+)\s*(?:[(（].*?[)）])?\s*[:：]\s*(.*)")


class Problem(Exception):
    def __init__(self, node: ast.AST, message: str) -> None:
        self.report = {"line": getattr(node, "lineno", 1), "message": message}


def constant(node: ast.expr) -> Any:
    try:
        return json.loads(json.dumps(ast.literal_eval(node), allow_nan=False))
    except (ValueError, TypeError):
        raise Problem(node, f"Write {ast.unparse(node)} as a plain value.") from None


def type_of(value: Any) -> dict[str, Any]:
    return schema_of(ast.parse("None" if value is None else type(value).__name__, mode="eval").body)


def union(schemas: list[dict[str, Any]]) -> dict[str, Any]:
    return {"anyOf": [part for schema in schemas for part in schema.get("anyOf", [schema])]}


def schema_of(hint: ast.expr) -> dict[str, Any]:
    if isinstance(hint, ast.Constant) and isinstance(hint.value, str):
        return schema_of(
            ast.increment_lineno(ast.parse(hint.value, mode="eval").body, hint.lineno - 1)
        )
    if isinstance(hint, ast.BinOp):
        return union([schema_of(hint.left), schema_of(hint.right)])
    inner: list[ast.expr] = []
    if isinstance(hint, ast.Subscript):
        inner = hint.slice.elts if isinstance(hint.slice, ast.Tuple) else [hint.slice]
    name = ast.unparse(hint).partition("[")[0].rpartition(".")[2]
    if name in SCALARS:
        return {"type": SCALARS[name]}
    if name == "Path":
        return {"type": "string"}
    if name in ("Any", "object"):
        return {}
    if name in ("list", "List", "Sequence"):
        return {"type": "array", "items": schema_of(inner[0]) if inner else {}}
    if name in ("dict", "Dict", "Mapping"):
        if inner and schema_of(inner[0]).get("type", "string") != "string":
            raise Problem(hint, "The keys of a dict must be strings, as they are in JSON.")
        return {"type": "object", "additionalProperties": schema_of(inner[-1]) if inner else {}}
    if inner and name in ("Optional", "Union"):
        return union([*map(schema_of, inner), *([{"type": "null"}] if name == "Optional" else [])])
    if inner and name == "Annotated":
        notes = [n.value for n in inner if isinstance(n, ast.Constant) and isinstance(n.value, str)]
        return {**schema_of(inner[0]), **({"description": notes[-1]} if notes else {})}
    if inner and name == "Literal":
        values = list(map(constant, inner))
        same_type = len(set(map(type, values))) == 1
        return {**(type_of(values[0]) if same_type else {}), "enum": values}
    raise Problem(
        hint,
        f"The type {ast.unparse(hint)} has no form in JSON. "
        "Use str, int, float, bool, list, dict, Literal or an optional one.",
    )


def property_of(argument: ast.arg, default: ast.expr | None) -> tuple[dict[str, Any], bool]:
    """The schema, and whether the argument is required."""
    try:
        value = None if default is None else constant(default)
    except Problem:  # Only the model does not learn what it is.
        value = None
    if argument.annotation is None and value is None:
        raise Problem(argument, f"The argument {argument.arg} needs a type hint.")
    schema = schema_of(argument.annotation) if argument.annotation else type_of(value)
    parts = schema.get("anyOf", [schema])
    others = [part for part in parts if part.get("type") != "null"] or parts
    kept = others if value is None else parts  # Null is needed only to override a default.
    schema = kept[0] if len(kept) == 1 else {"anyOf": kept}
    if value is not None:
        schema["default"] = value
    return schema, default is None and others == parts


def split_docstring(text: str, names: list[str]) -> tuple[str, dict[str, str]]:
    """The description of the tool, and of each argument."""
    description, *sections = SECTION.split(text)
    described: dict[str, str] = {}
    for title, body in zip(sections[::2], sections[1::2]):
        if not re.fullmatch(ARGUMENTS, title, re.IGNORECASE):
            description = f"{description.rstrip()}\n{title}: {' '.join(body.split())}"
            continue
        name = ""
        for line in body.splitlines():
            entry = ENTRY.match(line)
            if entry and entry[1] in names and entry[1] not in described:
                name, line = entry.groups()
            elif not line.strip():
                name = ""
            described[name] = f"{described.get(name, '')} {line.strip()}".strip()
    return description.strip(), described


def tool_of(function: ast.FunctionDef | ast.AsyncFunctionDef, docstring: str) -> dict[str, Any]:
    given = function.args
    positional = [*given.posonlyargs, *given.args]
    no_defaults: list[ast.expr | None] = [None] * (len(positional) - len(given.defaults))
    defaults = [*no_defaults, *given.defaults, *given.kw_defaults]
    arguments = [*positional, *given.kwonlyargs]
    description, described = split_docstring(docstring, [argument.arg for argument in arguments])
    parameters: dict[str, Any] = {"type": "object", "properties": {}}
    for index, argument in enumerate(arguments):
        schema, is_required = property_of(argument, defaults[index])
        if described.get(argument.arg):
            schema["description"] = described[argument.arg]
        parameters["properties"][argument.arg] = schema
        if is_required:
            parameters.setdefault("required", []).append(argument.arg)
    about = {"name": function.name, "line": function.lineno, "description": description}
    return {**about, "parameters": parameters}


def settings_of(module: ast.Module) -> dict[str, Any]:
    settings = {}
    for node in module.body:
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
            name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            if name in SETTINGS:
                settings[SETTINGS[name]] = {"value": constant(node.value), "line": node.lineno}
    return settings


def inline_aliases(module: ast.Module) -> None:
    """Puts `Literal["a"]` in the place of the hint `Choice`, after `Choice = Literal["a"]`."""
    aliases: dict[str, ast.expr] = {}

    class Inliner(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return aliases.get(node.id, node)

    for node in module.body:
        if isinstance(node, ast.Assign) and isinstance(node.value, (ast.Subscript, ast.BinOp)):
            aliases[ast.unparse(node.targets[0])] = Inliner().visit(node.value)
        for argument in ast.walk(node):
            if isinstance(argument, ast.arg) and argument.annotation:
                argument.annotation = Inliner().visit(argument.annotation)


def describe(source: str) -> dict[str, Any]:
    try:
        module = ast.parse(source)
        settings = settings_of(module)
        inline_aliases(module)
    except Problem as problem:
        return {"problems": [problem.report]}
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        message = f"This is not Python {sys.version.split()[0]}: {getattr(error, 'msg', error)}."
        return {"problems": [{"line": getattr(error, "lineno", 1) or 1, "message": message}]}
    tools, problems = [], []
    for node in module.body:
        if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) or node.name[0] == "_":
            continue
        try:
            if docstring := ast.get_docstring(node):
                tools.append(tool_of(node, docstring))
        except Problem as problem:
            problems.append(problem.report)
        except SyntaxError:
            problems.append(Problem(node, "A type hint in quotes is not a type.").report)
    if not tools and not problems:
        message = "It has no public function with a docstring. A helper's name starts with `_`."
        problems.append({"line": 1, "message": message})
    return {"tools": tools, "settings": settings, "problems": problems}


if __name__ == "__main__":
    json.dump([describe(source) for source in json.load(sys.stdin.buffer)], sys.stdout)
