"""A function of the user's, sync or async."""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from pytest_llmeval.core.errors import CallError, ConfigError
from pytest_llmeval.core.secrets import redact_error
from pytest_llmeval.core.threads import in_thread
from pytest_llmeval.files.disk import shown
from pytest_llmeval.model.calls import Json, Reply, Request
from pytest_llmeval.model.function_call import FunctionCall, FunctionFailure
from pytest_llmeval.providers.apps.function import accepted_arguments, call_function, import_function, module_in
from pytest_llmeval.providers.apps.imports import edited_since_import, imported_files, loaded_files
from pytest_llmeval.providers.base import Application, ProviderOptions
from pytest_llmeval.providers.service import Resources


class PythonOptions(ProviderOptions):
    function: str | SkipJsonSchema[Callable[..., Any]] = Field(description="`package.module:name`.")
    run_in: Literal["engine", "worker"] = Field("engine", description="`worker`: one call at a time in each process.")
    max_retries: int = Field(0, ge=0, le=100, description="Only timeouts are tried again.")


class PythonFunction(Application[PythonOptions]):
    options_type = PythonOptions
    short_form = "function"
    starts_at_once = True
    is_remote = False

    def configure(self) -> None:
        self._loaded_before = set(sys.modules)
        self._modules_seen = 0
        self._hashes: dict[str, str | None] = {}
        self._files: dict[str, str | None] = {}

    def home(self, cache: Path) -> str:
        return _relative(self.place.folder.resolve(), cache)

    def has_namesake_at(self, home: str, start: Path) -> bool:
        """`start` may have moved since, so the folders around this application are tried in its place."""
        if callable(self.options.function):
            return False
        module = self.options.function.partition(":")[0]
        folder = self.place.folder.resolve()
        own = module_in(folder, module)
        if own is None:
            return False
        there = {module_in(Path(os.path.normpath(base / home)), module) for base in (start, folder, *folder.parents)}
        return bool(there - {own, None})

    def origin(self, cache: Path) -> Json:
        return {"home": self.home(cache), "files": self._modules() if self.options.depends_on else {}}

    def is_unchanged_since(self, origin: Json) -> bool:
        return all(self._hash(name) == old_hash for name, old_hash in origin["files"].items())

    def content_version(self) -> Any:
        if not self.options.depends_on:
            return super().content_version()
        self.check()
        return self._modules()

    def _modules(self) -> dict[str, str | None]:
        """The hash of each of the project's files that it imports, or that was loaded while it ran."""
        if self._modules_seen == len(sys.modules):
            return self._files
        files = set() if self._modules_seen else self._imported_files()
        loaded = set(sys.modules)
        files |= loaded_files(loaded - self._loaded_before)
        self._loaded_before = loaded
        self._modules_seen = len(loaded)
        hashes = dict(self._files)  # a copy, since callers keep what they were given
        for file in files:
            name = _relative(file, self.place.folder)
            hashes[name] = self._hash(name)
        self._files = hashes
        return hashes

    def _imported_files(self) -> set[Path]:
        return imported_files(self.name.partition(":")[0])

    def _hash(self, name: str) -> str | None:
        if name not in self._hashes:
            path = self.place.folder / name
            self._hashes[name] = hashlib.sha256(path.read_bytes()).hexdigest()[:16] if path.is_file() else None
        return self._hashes[name]

    def check(self) -> None:
        self._loaded_before = set(sys.modules)  # by now pytest has loaded the tests, which are no part of it
        target = self.options.function
        place = self.place / "function"
        if isinstance(target, str) and ":" not in target:
            raise ConfigError(f"{place}: '{target}' names no function. Write it as package.module:name.")
        try:
            accepted_arguments(import_function(target, str(self.place.folder)))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            cause = redact_error(f"{type(error).__name__}: {error}")
            raise ConfigError(
                f"{place}: {self.name} cannot be used ({cause}). Check its name, its arguments and PYTHONPATH."
            ) from None
        if not self.options.depends_on:
            return
        if edited := edited_since_import(self._imported_files()):
            raise ConfigError(
                f"{place}: {shown(edited)} has changed since this process imported it, so the old code would answer. "
                "Reload it, or restart."
            )

    @property
    def name(self) -> str:
        """A function that its name does not lead back to, such as a lambda, is told from others by its place."""
        function = self.options.function
        if isinstance(function, str):
            return function
        module = getattr(function, "__module__", "")
        name = getattr(function, "__qualname__", type(function).__name__)
        if getattr(sys.modules.get(module), name, None) is function:
            return f"{module}:{name}"
        distinct_keys = dict.fromkeys(map(str, (self.label, *self.place.keys)))
        return f"{module}:{name} ({' '.join(distinct_keys)})"

    @property
    def queues(self) -> bool:
        return self.options.run_in == "worker"

    @cached_property
    def _arguments(self) -> list[str]:
        with suppress(Exception):  # `check` reports it, and a replay needs no application
            return accepted_arguments(import_function(self.options.function, str(self.place.folder)))
        return []

    @property
    def takes_context(self) -> bool:
        return "context" in self._arguments or "messages" not in self._arguments

    @property
    def is_given_context(self) -> bool:
        return not self._arguments or "context" in self._arguments or "case" in self._arguments

    @property
    def reads_case(self) -> bool:
        return "case" in self._arguments

    @property
    def inputs_taken(self) -> set[str] | None:
        """Not cached: a suite asks while it loads, when the import path may still be incomplete."""
        with suppress(Exception, SystemExit):  # `check` reports it
            return set(accepted_arguments(import_function(self.options.function, str(self.place.folder))))
        return None

    def arguments_for(self, request: Request) -> Json:
        return {name: request.inputs.get(name, request.session) for name in self._arguments}

    def settings(self) -> Any:
        return self.name

    def asked(self, request: Request) -> Any:
        return [request.messages, request.inputs]

    async def start(self, resources: Resources) -> None:
        self._worker_calls = resources.worker_calls

    async def call(self, request: Request) -> Reply:
        inputs = {**request.inputs, "messages": request.messages}
        call = FunctionCall(self.options.function, str(self.place.folder), inputs, request.session, request.judging)
        if self.queues:
            outcome = await self._worker_calls.run(call, self.options.timeout)
        else:
            outcome = await in_thread(partial(call_function, call))
        if isinstance(outcome, FunctionFailure):
            raise CallError(outcome.reason)
        return outcome


def _relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder.resolve())).as_posix()


PROVIDER = PythonFunction
