"""Prints the package's public names, one promise a line, for `.ci/surface`. It reads the source, and needs no build."""

import ast
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "python" / "statblock"
# Their members are listed under the class that extends them, since a method may move between the two.
HIDDEN_BASES = ("GeneratedRules", "GeneratedWorld", "_Handle", "_Report")


def parse(module: str) -> list[ast.stmt]:
    [path] = PACKAGE.glob(f"{module}.py*")
    source = path.read_text("utf-8")
    for prefix in ("_native.", "_records.", "_types."):
        source = source.replace(prefix, "")
    return ast.parse(source).body


def name_of(statement: ast.stmt) -> str:
    match statement:
        case ast.ClassDef(name=name) | ast.FunctionDef(name=name) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name
    return ""


def definitions(module: str) -> dict[str, ast.stmt]:
    return {name_of(statement): statement for statement in parse(module)}


def exported(module: str) -> list[str]:
    listed = definitions(module)["__all__"]
    assert isinstance(listed, ast.Assign)
    return list(ast.literal_eval(listed.value))


def function(definition: ast.FunctionDef) -> Iterator[str]:
    """Each keyword-only parameter has its own line, so that adding one is no break."""
    arguments = definition.args
    for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        yield f"{definition.name}(*, {ast.unparse(argument)}{f' = {ast.unparse(default)}' if default else ''})"
    positional = ast.arguments(
        arguments.posonlyargs, arguments.args, arguments.vararg, [], [], arguments.kwarg, arguments.defaults
    )
    marks = "".join(f"@{ast.unparse(decorator)} " for decorator in definition.decorator_list)
    result = ast.unparse(definition.returns) if definition.returns else "None"
    yield f"{marks}{definition.name}({ast.unparse(positional)}) -> {result}"


def members(definition: ast.ClassDef, hidden: dict[str, ast.stmt]) -> Iterator[str]:
    own = {name_of(member) for member in definition.body}
    statements = list(definition.body)
    for base in map(ast.unparse, definition.bases):
        if isinstance(parent := hidden.get(base), ast.ClassDef):
            statements += [member for member in parent.body if name_of(member) not in own]
            yield from (f"extends {ast.unparse(grandparent)}" for grandparent in parent.bases)
        else:
            yield f"extends {base}"
    for member in statements:
        name = name_of(member)
        if name.startswith("_") and name != "__init__":
            continue
        if isinstance(member, ast.FunctionDef) and not any(it.arg.startswith("_") for it in member.args.args):
            yield from function(member)
        elif isinstance(member, ast.AnnAssign):
            yield f"{name}: {ast.unparse(member.annotation)}"
        elif isinstance(member, ast.Assign):
            yield ast.unparse(member)


def lines(name: str, definition: ast.stmt, hidden: dict[str, ast.stmt]) -> Iterator[str]:
    match definition:
        case ast.ClassDef():
            yield f"class {name}"
            yield from (f"{name}: {line}" for line in members(definition, hidden))
        case ast.FunctionDef():
            yield from (f"def {line}" for line in function(definition))
        case ast.AnnAssign(value=ast.Subscript(value=ast.Name(id="Literal"), slice=ast.Tuple(elts=words))):
            yield from (f"type {name} = {ast.unparse(word)}" for word in words)
        case ast.AnnAssign(value=ast.expr() as value):
            yield f"type {name} = {ast.unparse(value)}"
        case _:
            raise TypeError(f"`{name}` is of a kind that cannot be listed")


def listing() -> Iterator[str]:
    bases = definitions("_methods") | definitions("_native") | definitions("_reports")
    hidden = {name: bases[name] for name in HIDDEN_BASES}
    for statement in parse("__init__"):
        if isinstance(statement, ast.ImportFrom) and statement.module:
            names = [alias.name for alias in statement.names]
            defined = definitions(statement.module)
            for name in exported(statement.module) if names == ["*"] else names:
                yield from lines(name, defined[name], hidden)
    events = definitions("events")
    for name in exported("events"):
        yield from lines(f"events.{name}", events[name], hidden)


if __name__ == "__main__":
    print(*sorted(set(listing())), sep="\n")
