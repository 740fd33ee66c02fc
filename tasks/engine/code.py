"""The code and libraries that a stage runs, found by following its imports without running them."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

ROOT = Path(__file__).parents[2]
_OURS = ("tasks", "storage", "yingping")
# These modules only pass values to a stage. The values are in its key, so their code is not.
_NOT_KEYED = (
    "tasks.engine", "storage.settings", "storage.workspace", "storage.models", "storage.reviews",
    "storage.artifacts", "storage.atomic", "yingping.core.errors", "yingping.core.progress",
    "yingping.core.settings", "yingping.core.threads",
)  # fmt: skip
# These matter only if a setting selects them, and then a source's digest has their versions.
_OPTIONAL = {"ltp", "huggingface_hub", "transformers"}


def code_and_libraries(module: str) -> tuple[dict[str, str], dict[str, str]]:
    """A digest for each of our modules that `module` can reach, and each library's version."""
    code: dict[str, str] = {}
    # Python's minor version fixes its Unicode tables.
    libraries = {"python": f"{sys.version_info.major}.{sys.version_info.minor}"}
    waiting, met = [module], {module}
    while waiting:
        name = waiting.pop()
        package = name.partition(".")[0]
        if package not in _OURS:
            if package not in sys.stdlib_module_names and package not in _OPTIONAL:
                libraries[package] = version(package)
        elif not name.startswith(_NOT_KEYED) and (path := _source(name)):
            code[name], imports = _read(path, path.stat().st_mtime_ns)
            waiting += set(imports) - met
            met.update(imports)
    return code, libraries


@cache
def version(package: str) -> str:
    """Look up a library's version by its import name, which may not be its distribution's."""
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        owners = metadata.packages_distributions().get(package, [])
        return " ".join(map(metadata.version, owners)) or "absent"


def _source(module: str) -> Path | None:
    path = ROOT.joinpath(*module.split("."))
    # A top-level `__init__.py` only re-exports names, so it is skipped.
    candidates = [path.with_suffix(".py"), path / "__init__.py"] if "." in module else []
    return next((each for each in candidates if each.is_file()), None)


@cache
def _read(path: Path, modified: int) -> tuple[str, list[str]]:
    """Give a module's digest, which ignores comments and layout, and what it imports."""
    # The loader takes the bytecode that Python has cached, which is what would run.
    meaning = repr(_stripped(SourceFileLoader(path.stem, str(path)).get_code(path.stem)))
    imports = list(_imports(ast.parse(path.read_bytes())))
    return hashlib.sha256(meaning.encode()).hexdigest()[:16], imports


def _stripped(value: object) -> object:
    """Strip compiled code of its line numbers. It is far quicker to walk than a syntax tree."""
    if isinstance(value, CodeType):
        parts = value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames
        return parts, list(map(_stripped, value.co_consts))
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


def _imports(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module:
        yield node.module
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for block in ("body", "orelse", "handlers", "finalbody", "cases"):
            for statement in getattr(node, block, ()):
                yield from _imports(statement)
