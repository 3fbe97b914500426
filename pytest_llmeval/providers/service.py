"""The one interface behind which the engine caches, limits, retries and prices every outside call."""

import hashlib
import re
import time
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

from pydantic import BeforeValidator, Field

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.records import find_files
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Json, Makeup, ModelInput, Reply, Request
from pytest_llmeval.model.notice import Notify
from pytest_llmeval.model.strict import OneOrMore, Strict
from pytest_llmeval.providers.model_queue import ModelQueue
from pytest_llmeval.providers.spec import SHORT_FORM, Spec
from pytest_llmeval.providers.worker_calls import WorkerCalls


class Price(Strict):
    input: float = Field(0, ge=0, description="US dollars for a million input tokens.")
    output: float = Field(0, ge=0, description="US dollars for a million output tokens.")
    cached_input: float | None = Field(None, ge=0, description="The same for input that the service had cached.")
    cache_write: float | None = Field(None, ge=0, description="The same for input that it wrote to its cache.")
    call: float = Field(0, ge=0, description="US dollars for one call.")


_DURATION = re.compile(r"(\d*\.?\d+) ?([smhdw]|(?:sec|second|min|minute|hour|day|week)s?)")
_DAYS_IN = {"s": 1 / 86_400, "m": 1 / 1440, "h": 1 / 24, "d": 1, "w": 7}


def _in_days(value: Any) -> Any:
    """A time such as `12h`, as a number of days. Anything else is left for the field to check."""
    found = _DURATION.fullmatch(value) if isinstance(value, str) else None
    if found is None:
        return value
    amount, unit = found.groups()
    return float(amount) * _DAYS_IN[unit[0]]


class ServiceOptions(Strict):
    version: str | None = Field(None, description="Change it when the service changes behind the same request.")
    depends_on: OneOrMore[str] = Field([], description="Files or globs whose content the replies depend on.")
    max_age: Annotated[float | None, BeforeValidator(_in_days, json_schema_input_type=float | str | None)] = Field(
        None, ge=0, description="Days after which a stored reply is asked for again, or a time such as `12h`."
    )
    timeout: float = Field(120, gt=0, description="Seconds for one attempt.")
    max_retries: int = Field(6, ge=0, le=100)
    concurrency: int | None = Field(None, ge=1, description="A lower limit than the run's, for this endpoint.")
    rpm: float | None = Field(None, gt=0, description="Requests a minute, for the whole run.")
    tpm: float | None = Field(None, gt=0, description="Tokens a minute, for the whole run.")
    price: Price | None = None
    note: str | None = Field(None, description="Shown in the report of every run that uses it.")


@dataclass
class Resources:
    """What a run offers its services."""

    notify: Notify
    folder: Path
    """Where a service may keep files between runs."""
    worker_calls: WorkerCalls = field(default_factory=WorkerCalls)
    model_queue: ModelQueue = field(default_factory=ModelQueue)


Options = TypeVar("Options", bound=ServiceOptions)


class Service(Generic[Options]):
    options_type: ClassVar[type[ServiceOptions]] = ServiceOptions
    short_form: ClassVar[str] = "model"
    """The option that `provider:VALUE` sets."""
    free: ClassVar[bool] = False
    """Nobody is billed: it runs in this process."""
    takes_turns: ClassVar[bool] = False
    """It holds a model in this process's memory, so all its work is queued at once."""
    stored: ClassVar[bool] = True
    """Its replies are cached and recorded. False for what is only a look-up in a file."""
    starts_at_once: ClassVar[bool] = False
    """After `preload`, its start is too quick to show in another call's time."""
    is_remote: ClassVar[bool] = True
    """False for what runs in this process."""

    def __init__(self, label: str, provider: str, options: Options, place: Place) -> None:
        self.label = label
        self.provider = provider
        self.options = options
        self.place = place
        self.abandoned: list[Future[Any]] = []
        """Calls that have timed out and cannot be ended, until the sender has taken note of them."""
        self._dependencies = self._hash_dependencies()
        self.configure()

    @classmethod
    def from_spec(cls, spec: Spec) -> Self:
        return cls(spec.label, spec.provider, cls.read_options(spec), spec.place)

    @classmethod
    def read_options(cls, spec: Spec) -> Any:
        options = {}
        for key, value in spec.options.items():
            name = cls.short_form if key == SHORT_FORM else key
            options[name] = value
        return validate(cls.options_type, options, spec.place)

    def __repr__(self) -> str:
        return f"<{self.provider} {self.label}>"

    def configure(self) -> None:
        """Work out what the options imply. Keep it quick: it also runs when every reply is stored."""

    def check(self) -> None:
        """Raise ConfigError for anything that would stop every call. Not called for a replay."""

    async def preload(self) -> None:
        """Imports what its calls need."""

    async def start(self, resources: Resources) -> None:
        """Slow set-up, done once, untimed, and only if a call has to be made."""

    async def call(self, request: Request) -> Reply:
        raise NotImplementedError

    async def close(self) -> None:
        """Release what `start` took."""

    @property
    def name(self) -> str:
        """What reports show beside the label."""
        return str(getattr(self.options, self.short_form, None) or self.provider)

    @property
    def endpoint(self) -> str:
        """Services with one endpoint share a concurrency limit."""
        return f"{self.provider}:{self.name}"

    @property
    def queues(self) -> bool:
        """It keeps a queue of its own, and so applies the timeout and measures the time itself."""
        return self.takes_turns

    @property
    def reusable(self) -> bool:
        """Whether a reply may be served again in a later run."""
        return True

    def list_price(self, reply: Reply) -> float | None:
        return None

    def settings(self) -> Any:
        """The options that change replies. Never a secret, a label or a limit."""
        return self.options.model_dump(exclude=set(ServiceOptions.model_fields), exclude_defaults=True)

    def asked(self, request: Request) -> Any:
        """The part of a request that changes the reply."""
        return ModelInput(request.messages, request.schema, request.choices, request.tools)

    @property
    def revision(self) -> tuple[str | None, list[str]]:
        """What the user has said of its version: `version`, and the hashes of `depends_on`."""
        return self.options.version, self._dependencies

    def identity(self) -> Any:
        """Its part of every cache key. The methods that follow tell apart systems that share one."""
        return [self.provider, self.settings(), *self.revision]

    def home(self, cache: Path) -> str | None:
        """Where it lives, if the same options could name another system elsewhere."""
        return None

    def model_identity(self) -> Any:
        """The same for all services that reach one model, so that a reply to any tells which version is served."""
        return self.identity()

    def makeup(self) -> Makeup | None:
        """What a recording knows it by, if the same options could name another system."""
        return None

    def has_makeup(self, recorded: Makeup) -> bool:
        return True

    def assume(self, recorded: Makeup) -> None:
        """In a replay, what it cannot find out about itself here is as it was recorded."""

    def origin(self, cache: Path, was_watched: bool = True) -> Json | None:
        """What is stored beside a reply, for `is_unchanged_since` to check. It may be known only after the call.

        `was_watched` is false for an older reply, during whose call nobody noted which files were opened.
        """
        return None

    def is_unchanged_since(self, origin: Json) -> bool:
        return True

    def content_version(self) -> Any:
        """What it is made of, beyond its identity, for what is kept outside the cache."""
        return None if self.reusable else time.time_ns()  # which nothing stored will ever match

    def files_read(self) -> list[Path]:
        """Those that its replies are known to draw on, so far."""
        return [file for file, _ in self._declared_files()]

    def _hash_dependencies(self) -> list[str]:
        return sorted({_name_and_hash(file, place) for file, place in self._declared_files()})

    def _declared_files(self) -> Iterator[tuple[Path, Place]]:
        for position, pattern in enumerate(self.options.depends_on):
            place = self.place / "depends_on" / position
            files = f"{pattern}/**/*" if place.path(pattern).is_dir() else pattern
            for file in find_files(files, place):
                if "__pycache__" not in file.parts:
                    yield file, place


def _name_and_hash(file: Path, place: Place) -> str:
    name = file.relative_to(place.folder) if file.is_relative_to(place.folder) else file
    try:
        with file.open("rb") as content:
            return f"{name.as_posix()}:{hashlib.file_digest(content, 'sha256').hexdigest()}"
    except OSError as error:
        raise ConfigError(f"{place}: {name} cannot be read: {error.strerror}.") from None
