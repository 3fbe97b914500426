"""Calls the user's function. This module also runs in xdist workers, so it imports nothing heavy."""

import asyncio
import importlib
import inspect
import json
import re
import sys
import threading
import time
import uuid
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_llmeval.core.errors import is_a_services, with_place
from pytest_llmeval.core.signals import interrupted_after
from pytest_llmeval.core.threads import start_loop
from pytest_llmeval.model.function_call import FunctionCall, FunctionFailure, FunctionOutcome
from pytest_llmeval.providers.apps.frameworks.langchain_witness import witnessing
from pytest_llmeval.providers.apps.frameworks.said import classes_of
from pytest_llmeval.providers.apps.returned import Streamed, read_returned
from pytest_llmeval.providers.apps.watching import WATCHER

ARGUMENTS = ("question", "context", "history", "messages", "case", "session")
_OF_ANOTHER_LOOP = re.compile("different (event )?loop|Event loop is closed")
_STALE_CONNECTIONS = 3


def import_function(target: str | Callable[..., Any], folder: str) -> Callable[..., Any]:
    """Import as the user's tests would, with the folder of llmeval.yaml as a last resort."""
    if callable(target):
        return target
    module, _, name = target.partition(":")
    home = Path(folder).resolve()
    for root in (home, Path.cwd(), home / "src"):
        if str(root) not in sys.path:
            sys.path.append(str(root))
    function: Any = importlib.import_module(module)
    _require_unshadowed(module, function, home)
    for attribute in name.split("."):
        function = getattr(function, attribute)
    if not callable(function):
        raise TypeError(f"{name} is not a function")
    return function  # type: ignore[no-any-return]


def _require_unshadowed(name: str, module: ModuleType, home: Path) -> None:
    """Two folders may each have an `app.py`, and a process can import only one."""
    imported = Path(getattr(module, "__file__", None) or "").resolve()
    if "site-packages" in imported.parts:
        return
    meant = _module_in(home, name)
    if meant and meant != imported:
        raise ImportError(f"'{name}' is {imported} in this run, not {meant}. Rename one of them")


def _module_in(folder: Path, name: str) -> Path | None:
    stem = name.replace(".", "/")
    for file in (folder / stem / "__init__.py", folder / f"{stem}.py"):
        if file.is_file():
            return file.resolve()
    return None


def accepted_arguments(function: Callable[..., Any], in_session: bool = False) -> list[str]:
    """Those of ARGUMENTS that it takes. Raises TypeError if it needs any other."""
    accepted: set[str] = set()
    needs_session = False
    for parameter in inspect.signature(function).parameters.values():
        _require_givable(parameter)
        if parameter.kind is parameter.VAR_KEYWORD:
            accepted.update(ARGUMENTS)
        accepted.add(parameter.name)
        if parameter.name == "session" and parameter.default is parameter.empty:
            needs_session = True
    # Outside a conversation, a `session` that it can do without is something else of its own.
    if not in_session and not needs_session:
        accepted.discard("session")
    if isinstance(function, partial):
        accepted.difference_update(function.keywords)
    return [name for name in ARGUMENTS if name in accepted]


def _require_givable(parameter: inspect.Parameter) -> None:
    if parameter.default is not parameter.empty or parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
        return
    if parameter.name not in ARGUMENTS or parameter.kind is parameter.POSITIONAL_ONLY:
        raise TypeError(f"it needs '{parameter.name}', but can be given only these keywords: {', '.join(ARGUMENTS)}")


_starting = threading.Lock()
_spare_loops: list[asyncio.AbstractEventLoop] = []
"""They stay open, since a client that has connected under one can use it again."""


@cache
def _application_loop() -> asyncio.AbstractEventLoop:
    """A loop of the application's own, so that code which blocks it cannot stall the engine or skew its times."""
    return start_loop("llmeval-application")


def call_function(call: FunctionCall) -> FunctionOutcome:
    WATCHER.watch(Path(call.folder))
    try:
        function = import_function(call.function, call.folder)
        in_session = bool(call.session)
        inputs = {**call.inputs, "session": call.session or uuid.uuid4().hex}
        arguments = {name: deepcopy(inputs.get(name)) for name in accepted_arguments(function, in_session)}
        started = time.perf_counter()
        with interrupted_after(call.interrupt_after), _with_an_event_loop(), witnessing():
            keeps_state = "session" in arguments
            value = _result_of(partial(function, **arguments), may_repeat=not keeps_state)
            if call.judging and isinstance(value, Mapping) and "answer" not in value:
                value = json.dumps(dict(value))
            reply = read_returned(value, in_session)  # which may read a framework's stream
        reply.seconds = time.perf_counter() - started
        reply.file_uses = [list(use) for use in WATCHER.take_news()]
        return reply
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # pytest.skip and sys.exit among them
        return FunctionFailure(
            with_place(error, unless_in=__file__), isinstance(error, Exception) and not is_a_services(error)
        )


@contextmanager
def _with_an_event_loop() -> Iterator[None]:
    """Synchronous code may ask for its thread's loop, which only the main thread is given by itself."""
    if threading.current_thread() is threading.main_thread():
        yield
        return
    with _starting:
        loop = _spare_loops.pop() if _spare_loops else asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    try:
        yield
    finally:
        asyncio.set_event_loop(None)
        if not loop.is_closed():
            _spare_loops.append(loop)


def _result_of(call: Callable[[], Any], may_repeat: bool) -> Any:
    """A client that was used under another loop, as in a notebook, fails once for each connection that it kept."""
    for _ in range(_STALE_CONNECTIONS if may_repeat else 0):
        try:
            return _drained(awaited(call()))
        except RuntimeError as error:
            if not _OF_ANOTHER_LOOP.search(str(error)):
                raise
    return _drained(awaited(call()))


def _drained(value: Any) -> Any:
    # A run that has been gone through has nothing more to give.
    if classes_of(getattr(value, "result", None), "pydantic_ai"):
        return value
    if isinstance(value, Iterator):
        return Streamed(value)
    return awaited(_all_of(value)) if isinstance(value, AsyncIterator) else value


async def _all_of(events: AsyncIterator[Any]) -> Streamed:
    return Streamed([event async for event in events])


def awaited(value: Any) -> Any:
    """The value itself, or its result if it is awaitable."""
    if not inspect.isawaitable(value):
        return value
    with _starting:  # the first calls come at once, and must all get the same loop
        loop = _application_loop()
    return asyncio.run_coroutine_threadsafe(_await_without_exit(value), loop).result()


async def _await_without_exit(value: Any) -> Any:
    try:
        return await value
    except SystemExit as error:  # it would end the loop that every other call shares
        raise RuntimeError(f"it exited with {error.code}") from None
