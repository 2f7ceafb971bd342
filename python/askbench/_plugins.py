"""Runs plugin files, and finds the code that they are made of.

A plugin's hash covers every module that it can import, in a method too, unless that is installed.
Each is read once, as the plugin loads, and later imports are served those very bytes.
"""

import ast
import contextlib
import inspect
import sys
import sysconfig
import types
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import resolve_name
from pathlib import Path


def _own_file(spec: ModuleSpec) -> Path | None:
    """A module's file, unless it is part of Python, of askbench or of an installed package."""
    if spec.origin is None or spec.name.partition(".")[0] == "askbench":
        return None
    file = Path(spec.origin)
    installed = {"site-packages", "dist-packages"} & set(file.parts)
    return None if installed or file.is_relative_to(sysconfig.get_path("stdlib")) else file


def _imported_names(source: bytes, package: str) -> Iterator[str]:
    """All that its import statements could name. A faulty one is reported when it is run."""
    with contextlib.suppress(SyntaxError, ImportError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (each.name for each in node.names)
            elif isinstance(node, ast.ImportFrom) and (package or not node.level):
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{each.name}" for each in node.names)


class _HeldSourceLoader(SourceFileLoader):
    def __init__(self, name: str, file: Path, source: bytes) -> None:
        super().__init__(name, str(file))
        self._source = source

    def get_code(self, fullname: str) -> types.CodeType:
        return compile(self._source, self.path, "exec")


class _Plugin:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = str(path.parent.resolve())
        self.sources = {path: path.read_bytes()}
        self.packages = {path: ""}
        self.loading = True

    def find(self, name: str, within: Sequence[str] | None) -> ModuleSpec | None:
        """Where a module is. One of the plugin's own is held from here on."""
        spec = PathFinder.find_spec(name, [self.folder, *sys.path] if within is None else within)
        if spec is None or (file := _own_file(spec)) is None:
            return spec
        if file not in self.sources:
            if not self.loading:
                raise ImportError(
                    f"{self.path.name} imports {file} by a computed name, so its results could "
                    f"not follow edits to that file; add `import {name}` to it"
                )
            self.sources[file], self.packages[file] = file.read_bytes(), spec.parent or ""
        if file.suffix == ".py":
            spec.loader = _HeldSourceLoader(name, file, self.sources[file])
        return spec

    def hold_imports(self) -> None:
        """Finds, without running any, the modules that its import statements lead to."""
        scanned: set[Path] = set()
        while unscanned := [f for f in self.sources if f not in scanned and f.suffix == ".py"]:
            scanned.update(unscanned)
            for file in unscanned:
                for name in _imported_names(self.sources[file], self.packages[file]):
                    self._hold(name)

    def _hold(self, dotted: str) -> None:
        name, within = "", None
        for part in dotted.split("."):
            name = f"{name}.{part}" if name else part
            try:
                spec = self.find(name, within)
                within = list(spec.submodule_search_locations or []) if spec else []
            except KeyError:  # Python finds a folder within a package only once that is imported.
                spec, within = None, [str(Path(each) / part) for each in within or []]
            if spec is not None and spec.origin is not None:
                if _own_file(spec) is None:
                    return
                # A copy that the calling program imported may be older than the file.
                copy = getattr(sys.modules.get(name), "__spec__", None)
                if copy and copy.origin == spec.origin and not _is_held(sys.modules[name]):
                    del sys.modules[name]


class _Finder:
    """Passes to each plugin the imports that its code makes."""

    plugins: dict[Path, _Plugin] = {}  # The one that was loaded last comes last.

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__", "").startswith("importlib"):
            frame = frame.f_back
        for plugin in reversed(cls.plugins.values()):
            if plugin.loading or Path(frame.f_code.co_filename) in plugin.sources:
                spec = plugin.find(name, path)
                return spec if spec and (spec.origin is None or _own_file(spec)) else None
        return None


def _is_held(module: object) -> bool:
    return isinstance(getattr(module, "__dict__", {}).get("__loader__"), _HeldSourceLoader)


def load_plugin(path: Path) -> tuple[list[type], list[Path]]:
    """Runs a file afresh. Returns the classes that it defines, and the files that it is made of."""
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder)
    for name in [name for name, each in sys.modules.items() if _is_held(each)]:
        del sys.modules[name]
    PathFinder.invalidate_caches()
    _Finder.plugins.pop(path, None)
    plugin = _Finder.plugins[path] = _Plugin(path)
    module = types.ModuleType(f"askbench_plugin_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        plugin.hold_imports()
        exec(compile(plugin.sources[path], path, "exec"), vars(module))
        plugin.hold_imports()  # It may have added to sys.path.
    finally:
        plugin.loading = False
    classes = [
        each
        for each in vars(module).values()
        if inspect.isclass(each)
        and each.__module__ == module.__name__
        and hasattr(each, "family")
        and not inspect.isabstract(each)
        and not each.__name__.startswith("_")
    ]
    return list(dict.fromkeys(classes)), [path, *sorted(plugin.sources.keys() - {path})]
