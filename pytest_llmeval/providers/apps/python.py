"""A function of the user's, sync or async."""

import asyncio
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from pytest_llmeval.core.errors import ApplicationRaised, CallError, ConfigError
from pytest_llmeval.core.secrets import redact_error
from pytest_llmeval.core.threads import start_call
from pytest_llmeval.files.cells import typed
from pytest_llmeval.files.disk import shown
from pytest_llmeval.model.calls import FunctionInput, Json, Makeup, Reply, Request
from pytest_llmeval.model.function_call import FileUse, FunctionCall, FunctionFailure
from pytest_llmeval.providers.apps.function import accepted_arguments, call_function, import_function
from pytest_llmeval.providers.apps.sources import Sources
from pytest_llmeval.providers.apps.watching import WATCHER
from pytest_llmeval.providers.base import Application, ProviderOptions
from pytest_llmeval.providers.service import Resources

_HIDDEN = re.compile(r"(^|/)\.[^./]")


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
        self._recorded_arguments: list[str] = []
        self._homes: dict[Path, str] = {}
        self._sources = Sources(
            self.name.partition(":")[0],
            self.place.folder,
            is_passed_in=callable(self.options.function),
            is_declared=bool(self.options.depends_on),
        )

    def home(self, cache: Path) -> str:
        if cache not in self._homes:
            self._homes[cache] = Path(os.path.relpath(self.place.folder.resolve(), cache.resolve())).as_posix()
        return self._homes[cache]

    def origin(self, cache: Path, was_watched: bool = True) -> Json:
        """Of a call that nobody watched, the files that its source names stand for those that it read."""
        assumed = self._sources.awaited() | ({} if was_watched else self._sources.named)
        return {"home": self.home(cache), "files": assumed | self._sources.so_far(), "is_watched": True}

    def is_unchanged_since(self, origin: Json) -> bool:
        return all(self._sources.today(name) == old_hash for name, old_hash in origin["files"].items())

    def files_read(self) -> list[Path]:
        return [*super().files_read(), *self._sources.files()]

    def makeup(self) -> Makeup:
        # A file such as `.env` differs from one machine to the next, and even its hash should not be committed.
        files = self._sources.so_far()
        return Makeup(self._arguments, {name: files[name] for name in files if not _HIDDEN.search(name)})

    def has_makeup(self, recorded: Makeup) -> bool:
        """A replay needs no application, so a file that is not here tells nothing."""
        own_arguments = self._own_arguments  # which imports it, so that its modules can be found
        if own_arguments is not None and own_arguments != recorded.arguments:
            return False
        if not self._sources.modules().keys() <= recorded.files.keys():
            return False
        return all(self._sources.today(name) in (old_hash, None) for name, old_hash in recorded.files.items())

    def assume(self, recorded: Makeup) -> None:
        self._recorded_arguments = recorded.arguments

    def content_version(self) -> Any:
        if not self.options.depends_on:
            return super().content_version()
        self.check()
        return self._sources.on_import()

    def check(self) -> None:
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
        if not self.reusable:
            return
        if edited := self._sources.edited_since_import():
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
    def _function(self) -> Callable[..., Any] | None:
        with suppress(Exception):  # `check` reports it, and a replay needs no application
            return import_function(self.options.function, str(self.place.folder))
        return None

    @cached_property
    def _own_arguments(self) -> list[str] | None:
        with suppress(TypeError, ValueError):  # `check` reports it
            return accepted_arguments(self._function) if self._function else None
        return None

    @property
    def _arguments(self) -> list[str]:
        return self._recorded_arguments if self._own_arguments is None else self._own_arguments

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
        """The question is always there, so that a function which takes nothing is still asked for each case."""
        inputs = {**request.inputs, "messages": request.messages}
        names = {"question", *self._arguments} - {"session"}
        received = {name: inputs.get(name) for name in sorted(names)}
        if request.judging:
            received["messages"] = request.messages
        return FunctionInput(received)

    async def start(self, resources: Resources) -> None:
        self._worker_calls = resources.worker_calls

    async def call(self, request: Request) -> Reply:
        inputs = typed(request.inputs) | {"messages": request.messages}
        function = self.options.function if self.queues else self._function or self.options.function
        call = FunctionCall(function, str(self.place.folder), inputs, request.session, request.judging)
        if self.queues:
            timeout = self.options.timeout
            outcome = await self._worker_calls.run(call._replace(interrupt_after=2 * timeout), timeout)
        else:
            running = start_call(partial(call_function, call))
            try:
                outcome = await asyncio.wrap_future(running)
            except asyncio.CancelledError:
                self.abandoned.append(running)
                raise
        if isinstance(outcome, FunctionFailure):
            raise ApplicationRaised(outcome.reason) if outcome.is_its_own else CallError(outcome.reason)
        if self.queues:
            for fields in outcome.file_uses or ():
                WATCHER.add(FileUse(*fields))
        outcome.file_uses = None
        return outcome


PROVIDER = PythonFunction
