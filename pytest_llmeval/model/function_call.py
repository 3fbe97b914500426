"""A call to a function of the user's. It may cross to another process, and so may what comes of it."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from pytest_llmeval.model.calls import Json, Reply


class FunctionCall(NamedTuple):
    function: str | Callable[..., Any]
    """`package.module:name`, or the function itself."""
    folder: str
    """That of llmeval.yaml, where the module is looked for last."""
    inputs: Json
    """All that it may take, by the name of the argument."""
    session: str = ""
    """Empty outside a conversation."""
    judging: bool = False
    interrupt_after: float | None = None
    """Seconds. It is set where the call takes the main thread, without which the run could not end."""


How = Literal["read", "write", "list", "import", "connect", "cached"]
"""`connect` is for a file that a database or another program may read or write, unseen. One that is `cached` is read,
and is no part of the application."""


class FileUse(NamedTuple):
    user: str
    """The source file of the code that used it."""
    path: str
    how: How
    hash: str | None
    """Of its content at the time."""
    importing: str
    """The source file of the module that was being imported, if one was."""
    in_call: bool


class FunctionFailure(NamedTuple):
    reason: str
    is_its_own: bool = False
    """The function raised, and not for want of a service."""


FunctionOutcome = Reply | FunctionFailure
