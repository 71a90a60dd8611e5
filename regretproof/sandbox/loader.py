"""Runs the student's modules in the learner's process, a statement at a time.

So a plot, a prompt or a demonstration that fails hides no class. Whatever went wrong is reported as a setback.
"""

from __future__ import annotations
import __future__

import ast
import builtins
import contextlib
import importlib
import importlib.util
import inspect
import linecache
import os
import random
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

import numpy as np

from regretproof.sandbox import hooks
from regretproof.sandbox.calls import LearnerFailure, failure_of
from regretproof.sandbox.seeds import Seeds
from regretproof.sandbox.setbacks import MISMATCH, SKIPPED, Interrupted, cause_of
from regretproof.sandbox.shell import Shell

LIBRARY = "library"  # the kind of a note that names an imported library
_LOADING = "loading the file"


@dataclass
class _CompiledStatement:
    code: CodeType | Exception  # or why it does not compile
    imports: bool
    too_slow: bool = False


class Loader:
    """`root` holds the student's files. `note` is given the kind, the message and the traceback of each setback."""

    def __init__(
        self, root: Path, main: str, folder: str, statement_seconds: float, note: Callable[[str, str, str], None]
    ) -> None:
        self.seeds = Seeds(self._is_of_a_library)
        self._root, self._main, self._folder = root, root / main, root / folder
        self._statement_seconds, self._note = statement_seconds, note
        self._libraries = list(sys.path)
        self._folders = [parent for parent, _, _ in os.walk(root)]
        self._own: set[str] = set()  # the names of the student's modules that have been imported
        self._compiled: dict[tuple[Path, str], list[_CompiledStatement]] = {}
        self._guarded: set[str] = set()  # names that the script has when it is run, and lacks here
        self._noted: set[tuple[str, str]] = set()  # the kinds of setback that have been reported, and the libraries
        self._first_failure: LearnerFailure | None = None
        shell = Shell(self.run_file)
        vars(builtins).update({hooks.CAUGHT: self._caught, hooks.IMPORTED: self._imported})
        vars(builtins).update({hooks.SEEDING: self.seeds.varied, hooks.CLOCK: self.seeds.shifted})
        vars(builtins).update({"get_ipython": lambda: shell, "display": _display})
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def load(self, class_name: str, seed: int) -> Any:
        """Run the student's files afresh, and give the class."""
        self.seeds.begin_run(seed)
        random.seed(seed)
        np.random.seed(seed)
        self._first_failure = None
        while self._own:
            sys.modules.pop(self._own.pop(), None)
        above = [folder for folder in self._main.parents if folder.is_relative_to(self._root.parent)]
        sys.path[:] = [*map(str, above), *self._libraries]
        sys.argv[:] = [self._main.name]
        try:
            os.chdir(self._folder)
            self.module = self._run_main()
        except BaseException as error:
            raise self._first_failure or failure_of(error, _LOADING, "load") from None
        names = vars(self.module)
        if callable(names.get(class_name)):
            return names[class_name]
        classes = [name for name, value in names.items() if isinstance(value, type)]
        others = f"; it has {', '.join(classes)}" if classes else ""
        raise self._first_failure or LearnerFailure("load", f"the file defines no class {class_name}{others}")

    def failure(self, error: BaseException, call: str) -> LearnerFailure:
        """For an error that left a call of the learner."""
        is_guarded = isinstance(error, NameError) and error.name in self._guarded
        self._report(MISMATCH if is_guarded else cause_of(error), error, call)
        return failure_of(error, call)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        """As Python finds it, except that a file named random.py hides no module of the standard library."""
        spec = PathFinder.find_spec(name, self._libraries if name in sys.stdlib_module_names else path)
        if spec is None and path is None:
            # An editor may have put a folder on the student's own path.
            specs = [spec for folder in self._folders if (spec := PathFinder.find_spec(name, [folder]))]
            spec = specs[0] if len(specs) == 1 else None
        place = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
        if spec and place and Path(os.path.abspath(place)).is_relative_to(self._root.parent):
            self._own.add(name)
            if isinstance(spec.loader, SourceFileLoader):
                spec.loader = _ModuleLoader(name, place, self.run_file)
        return spec

    def run_file(self, path: Path, names: dict[str, Any]) -> None:
        for statement in self._statements(Path(os.path.abspath(path))):
            if statement.too_slow:
                continue
            try:
                if isinstance(statement.code, Exception):
                    raise statement.code
                with _time_limit(0 if statement.imports else self._statement_seconds):
                    coroutine = eval(statement.code, names)
                    if inspect.iscoroutine(coroutine):  # `await` at the top; there is no event loop to wait in
                        for _ in coroutine.__await__():
                            pass
            except BaseException as error:
                statement.too_slow = isinstance(error, Interrupted)
                self._first_failure = self._first_failure or failure_of(error, _LOADING, "load")
                self._report(cause_of(error) or SKIPPED, error, _LOADING)
                # Another status comes from a parser of arguments that the script did not get.
                if isinstance(error, SystemExit) and not error.code:
                    break

    def _run_main(self) -> ModuleType:
        name = self._main_name()
        if package := name.rpartition(".")[0]:
            importlib.import_module(package)
        if name not in self._own:  # unless its package has imported it
            loader = _ModuleLoader(name, str(self._main), self.run_file)
            spec = importlib.util.spec_from_file_location(name, self._main, loader=loader)
            if spec is None:
                raise ImportError(f"{self._main.name} cannot be loaded")
            self._own.add(name)
            # A pickle that the script wrote knows its classes by the name `__main__`.
            sys.modules[name] = sys.modules["__main__"] = importlib.util.module_from_spec(spec)
            loader.exec_module(sys.modules[name])
        return sys.modules[name]

    def _main_name(self) -> str:
        """Its own name where a helper could import it by that, and in its package if it has relative imports."""
        stem, tree = self._main.stem, ast.parse(self._main.read_bytes(), self._shown(self._main))
        depth = max((node.level for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)), default=0)
        is_own = self._main.suffix == ".py" and stem.isidentifier()
        if not depth and stem != "__init__":
            is_free = stem not in sys.stdlib_module_names and stem not in sys.modules
            return stem if is_own and is_free else "__submission__"
        packages = [folder for folder in self._main.parents if folder.is_relative_to(self._root)]
        while depth < len(packages) and (packages[depth] / "__init__.py").exists():
            depth += 1
        package = ".".join(folder.name for folder in reversed(packages[:depth]))
        return package if stem == "__init__" else f"{package}.{stem if is_own else '__submission__'}"

    def _statements(self, path: Path) -> list[_CompiledStatement]:
        source, shown = importlib.util.decode_source(path.read_bytes()), self._shown(path)
        if (path, source) not in self._compiled:
            linecache.cache[shown] = (len(source), None, [f"{line}\n" for line in source.split("\n")], shown)
            tree = ast.parse(source, shown)
            self._guarded.update(_guarded_names(tree))
            self._compiled[path, source] = list(_compile(tree, shown))
        return self._compiled[path, source]

    def _shown(self, path: Path) -> str:
        """Its name in a traceback, which does not tell where the sandbox lies."""
        return path.relative_to(self._root).as_posix() if path.is_relative_to(self._root) else path.name

    def _is_of_a_library(self, function: object) -> bool:
        module = getattr(function, "__module__", None) or type(getattr(function, "__self__", None)).__module__
        return module in sys.modules and module not in self._own and module not in ("builtins", "__main__")

    def _caught(self) -> None:
        if error := sys.exception():
            self._report(cause_of(error), error, "the code")

    def _imported(self, name: str) -> None:
        if (LIBRARY, name) not in self._noted and name not in self._own and name not in sys.stdlib_module_names:
            self._noted.add((LIBRARY, name))
            self._note(LIBRARY, name, "")

    def _report(self, kind: str | None, error: BaseException, call: str) -> None:
        if kind and (kind, "") not in self._noted:
            self._noted.add((kind, ""))
            failure = failure_of(error, call)
            self._note(kind, failure.message, failure.trace)


class _ModuleLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, run_file: Callable[[Path, dict[str, Any]], None]) -> None:
        super().__init__(name, path)
        self._run_file = run_file

    def exec_module(self, module: ModuleType) -> None:
        self._run_file(Path(self.path), vars(module))


def _guarded_names(tree: ast.Module) -> Iterator[str]:
    """What is bound under `if __name__ == "__main__":`."""
    for statement in tree.body:
        match statement:
            case ast.If(ast.Compare(ast.Name("__name__"))):
                for node in ast.walk(statement):
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                        yield node.id
                    elif isinstance(node, ast.alias):
                        yield node.asname or node.name.partition(".")[0]
                    elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                        yield node.name


def _compile(tree: ast.Module, file: str) -> Iterator[_CompiledStatement]:
    """As in IPython, `await` may stand at the top, and a `__future__` import holds from wherever it stands."""
    flags, aliases = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, set[str]()
    for statement in tree.body:
        imports = any(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.walk(statement))
        try:
            code = compile(hooks.hooked(statement, aliases), file, "exec", flags, dont_inherit=True)
        except (SyntaxError, RecursionError) as error:
            yield _CompiledStatement(error, imports)
        else:
            flags |= code.co_flags & __future__.annotations.compiler_flag
            yield _CompiledStatement(code, imports)


@contextlib.contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Interrupt after this much CPU time, and again if the code swallows that. Windows has no such timer."""

    def interrupt(*_: object) -> NoReturn:
        raise Interrupted(f"a statement was stopped after {seconds:g} seconds")

    if sys.platform == "win32" or not seconds or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGPROF, interrupt)
    outer = signal.setitimer(signal.ITIMER_PROF, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, *outer)


def _display(*shown: object, **options: object) -> None:
    """A notebook has this without an import."""
