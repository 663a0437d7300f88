"""This module reads Python source without importing it, to find what an entry point can run.

An entry point is the dotted name of one of our modules, or of a function in one. From there every
name is followed to the top-level statement that defines it, in whichever of our modules that is.
No module is exempt. A class counts with all its methods, and a module with all its constants.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from tuneworth.core.errors import UserError
from tuneworth.core.extensions import PACKAGE


@dataclass(frozen=True, eq=False)
class Statement:
    """This is a top-level statement of one of our modules."""

    module: "Module"
    node: ast.stmt

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.node))

    @cached_property
    def imports(self) -> list[str]:
        """Return the dotted names that the statement imports, even inside a function's body."""
        return [name for node in self.nodes for name in _imported_names(node)]

    @cached_property
    def used_names(self) -> set[str]:
        return {node.id for node in self.nodes if isinstance(node, ast.Name)}

    @cached_property
    def dependencies(self) -> list["Statement"]:
        """Return the statements that define what this one imports or uses from its module."""
        dependencies = list(self.module.run_on_import)
        for name in self.used_names:
            dependencies += self.module.definitions.get(name, [])
        for name in self.imports:
            dependencies += _statements_named(name)
        return dependencies

    @cached_property
    def data_files(self) -> set[Path]:
        """Return the data files beside its module that the statement names, such as YAML.

        The end of a name is enough, so `f"{kind}.tsv"` and `"*.tsv"` name every TSV file there.
        """
        constants = [node.value for node in self.nodes if isinstance(node, ast.Constant)]
        endings = [text.rpartition("*")[2] for text in constants if isinstance(text, str)]
        return {
            file
            for file in _data_files_in(self.module.file.parent)
            for ending in endings
            if ending.endswith(file.suffix) and file.as_posix().endswith(ending)
        }


@dataclass(frozen=True, eq=False)
class Module:
    """This is one of our modules, divided into its top-level statements."""

    name: str
    file: Path

    @cached_property
    def statements(self) -> list[Statement]:
        nodes = [part for node in parse_source(self.file).body for part in _split_import(node)]
        return [Statement(self, node) for node in nodes]

    @cached_property
    def definitions(self) -> dict[str, list[Statement]]:
        """Return the statements that define each of the module's global names."""
        definitions = defaultdict(list)
        for statement in self.statements:
            for name in _defined_names(statement.node):
                definitions[name].append(statement)
        return dict(definitions)

    @cached_property
    def run_on_import(self) -> list[Statement]:
        """Return the statements that count as soon as anything in the module does.

        These are all that can have an effect when the module is imported: assignments, calls,
        conditions, and the definitions under a decorator of ours, which may register them.
        """
        return [statement for statement in self.statements if self._may_have_effect(statement)]

    def _may_have_effect(self, statement: Statement) -> bool:
        node = statement.node
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            return any(map(self._is_own_decorator, node.decorator_list))
        if isinstance(node, ast.Import | ast.ImportFrom):
            # A module of ours that is imported and never used is imported for its effect.
            imports_module = any(name in _our_modules() for name in statement.imports)
            return imports_module and not any(
                other.used_names.intersection(_defined_names(node)) for other in self.statements
            )
        return True

    def _is_own_decorator(self, decorator: ast.expr) -> bool:
        name = ast.unparse(decorator).partition("(")[0].partition(".")[0]
        return any(
            not isinstance(definition.node, ast.Import | ast.ImportFrom)
            or definition.imports[0].startswith(f"{PACKAGE.name}.")
            for definition in self.definitions.get(name, [])
        )


@cache
def reachable_statements(entry_point: str) -> frozenset[Statement]:
    """Return every top-level statement of ours on which the entry point depends."""
    pending = _statements_named(entry_point)
    defined = {name for statement in pending for name in _defined_names(statement.node)}
    if entry_point not in _our_modules() and entry_point.rpartition(".")[2] not in defined:
        raise LookupError(f"the entry point {entry_point} does not exist")
    reached: set[Statement] = set()
    while pending:
        statement = pending.pop()
        if statement not in reached:
            reached.add(statement)
            pending += statement.dependencies
    return frozenset(reached)


def _statements_named(dotted_name: str) -> list[Statement]:
    """Return all of a module, or the definition of one name in it. A library's name has none."""
    if module := _our_modules().get(dotted_name):
        return list(module.statements)
    module_name, _, name = dotted_name.rpartition(".")
    module = _our_modules().get(module_name)
    return [*module.definitions.get(name, []), *module.run_on_import] if module else []


def parse_source(path: Path) -> ast.Module:
    """Return a file's syntax tree, which has no comments, layout or docstrings."""
    status = path.stat()
    return _parse_source(path, (status.st_ctime_ns, status.st_size))


@cache
def _parse_source(path: Path, version: tuple[int, int]) -> ast.Module:
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{path} is not valid Python: {error}") from error
    _remove_docstrings(tree)
    return tree


def imported_names(file: Path) -> list[str]:
    """Return the dotted names that a file imports, except by relative imports."""
    return [name for node in ast.walk(parse_source(file)) for name in _imported_names(node)]


def _remove_docstrings(node: ast.AST) -> None:
    if (
        isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        and ast.get_docstring(node, clean=False) is not None
    ):
        del node.body[0]
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            _remove_docstrings(child)


def _imported_names(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and not node.level:
        return [f"{node.module}.{alias.name}" for alias in node.names]
    return []


def _split_import(node: ast.stmt) -> Iterator[ast.stmt]:
    """Turn `from module import a, b` into two statements, since code may use only one of them."""
    if isinstance(node, ast.ImportFrom):
        yield from (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
    else:
        yield node


def _defined_names(node: ast.stmt) -> list[str]:
    """Return the names that a definition, an import or a simple assignment binds."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name.partition(".")[0] for alias in aliases]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
    return []


@cache
def _data_files_in(folder: Path) -> list[Path]:
    return [file for file in folder.glob("[!.]*.*") if file.suffix != ".py" and file.is_file()]


@cache
def _our_modules() -> dict[str, Module]:
    modules = {}
    for file in PACKAGE.rglob("*.py"):
        parts = file.relative_to(PACKAGE.parent).with_suffix("").parts
        name = ".".join(parts).removesuffix(".__init__")
        modules[name] = Module(name, file)
    return modules
