"""The key that a reply is kept under, in the cache and in recordings."""

from collections.abc import Callable
from functools import cached_property, partial

from pytest_llmeval.core.text import digest
from pytest_llmeval.model.calls import FunctionInput, Json, ModelInput, Request

_LENGTH = 32


class Key:
    def __init__(self, present: str, make_released: Callable[[], str]) -> None:
        self.present = present
        self._make_released = make_released

    @cached_property
    def released(self) -> str:
        """What formats 1 and 2 kept the same reply under. It is worked out only after a miss."""
        return self._make_released()

    def in_folder(self, home: str) -> "Key":
        """For an application whose key one in another folder has taken."""
        present = digest({"key": self.present, "home": home}, length=_LENGTH)
        return Key(present, lambda: digest(self.released, home, length=_LENGTH))


def service_digest(identity: object) -> str:
    """A service's part of every key, which need be hashed only once."""
    return digest(identity, length=_LENGTH)


def key_for(service: str, received: object, request: Request) -> Key:
    """`service` is its digest, and `received` is the part of the request that reaches it."""
    return Key(_present_key(service, received, request), partial(_released_key, service, received, request))


def _present_key(service: str, received: object, request: Request) -> str:
    """What is not set is left out, so that a new field changes no key that does without it."""
    if isinstance(received, ModelInput):
        received = _by_name(received)
    elif isinstance(received, FunctionInput):
        received = received.arguments
    parts = {"service": service, "received": received, "repeat": request.repeat}
    if request.conversation:
        parts["conversation"] = request.conversation
        parts["turn"] = request.turn
    return digest(parts, length=_LENGTH)


def _by_name(received: ModelInput) -> Json:
    named: Json = {"messages": received.messages}
    if received.schema is not None:
        named["schema"] = received.schema
    if received.choices:
        named["choices"] = received.choices
    if received.tools:
        named["tools"] = received.tools
    return named


def _released_key(service: str, received: object, request: Request) -> str:
    """Stored replies depend on every detail of this, so it never changes."""
    if isinstance(received, ModelInput):
        received = _by_position(received)
    elif isinstance(received, FunctionInput):
        inputs = request.inputs
        if request.case_alias and inputs.get("case"):
            inputs = inputs | {"case": inputs["case"] | {"id": request.case_alias}}
        received = [request.messages, inputs]
    parts = [service, received, 0 if request.judging else request.repeat]
    if request.conversation:
        parts += [request.conversation, request.turn]
    return digest(*parts, length=_LENGTH)


def _by_position(received: ModelInput) -> list[object]:
    parts: list[object] = [received.messages, received.schema, received.choices, None, None]
    if received.tools:
        parts.append(received.tools)
    return parts
