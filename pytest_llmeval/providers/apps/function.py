"""Calls the user's function. This module also runs in xdist workers, so it imports nothing heavy."""

import asyncio
import importlib
import inspect
import json
import sys
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_llmeval.core.errors import is_a_services, with_place
from pytest_llmeval.core.threads import start_loop
from pytest_llmeval.model.function_call import FunctionCall, FunctionFailure, FunctionOutcome
from pytest_llmeval.providers.apps.returned import read_returned
from pytest_llmeval.providers.apps.watching import WATCHER

ARGUMENTS = ("question", "context", "history", "messages", "case", "session")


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
        value = awaited(function(**arguments))
        if call.judging and isinstance(value, Mapping) and "answer" not in value:
            value = json.dumps(dict(value))
        seconds = time.perf_counter() - started
        reply = read_returned(value, in_session)
        reply.seconds = seconds
        reply.file_uses = [list(use) for use in WATCHER.take_news()]
        return reply
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # pytest.skip and sys.exit among them
        return FunctionFailure(
            with_place(error, unless_in=__file__), isinstance(error, Exception) and not is_a_services(error)
        )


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
