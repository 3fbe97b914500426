"""What a provider is: implement `call`, and register the class under the `llmeval.providers` entry point."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import Field

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.reasoning import USUAL_TAGS, Reasoning
from pytest_llmeval.files.text import read_text
from pytest_llmeval.model.calls import Json, Reply, Request
from pytest_llmeval.model.notice import Notice
from pytest_llmeval.model.strict import OneOrMore
from pytest_llmeval.providers.service import Service, ServiceOptions


class ProviderOptions(ServiceOptions):
    """Subclass this to give a provider options of its own."""

    system: str | None = None
    system_file: str | None = None
    reasoning_tags: OneOrMore[Annotated[str, Field(min_length=2)]] = Field(
        list(USUAL_TAGS), description="Tags around what is thought, not said."
    )
    was: str | None = Field(None, description="Its label in the baseline, if it has been renamed.")


Options = TypeVar("Options", bound=ProviderOptions)


class Provider(Service[Options]):
    options_type: ClassVar[type[ProviderOptions]] = ProviderOptions
    takes_prompts: ClassVar[bool] = True
    """False for an application or saved answers, which have prompts of their own."""
    roles: ClassVar[frozenset[str] | None] = None
    """The only roles that it can play ("answer", "judge", or one of a judge's roles), if it cannot play all."""

    @cached_property
    def reasoning(self) -> Reasoning:
        return Reasoning(self.options.reasoning_tags)

    @cached_property
    def system(self) -> str | None:
        if self.options.system_file is None:
            return self.options.system
        place = self.place / "system_file"
        if self.options.system is not None:
            raise ConfigError(f"{place}: give `system` or `system_file`, not both.")
        return read_text(place.path(self.options.system_file), str(place)).strip()

    @property
    def takes_context(self) -> bool:
        """False if it should be asked as a user would ask it, without the passage that it is meant to find."""
        return True

    @property
    def is_given_context(self) -> bool:
        return True

    @property
    def reads_case(self) -> bool:
        """Whether it receives the case's other columns, so that any of them may change its answer."""
        return False

    @property
    def columns_named(self) -> set[str]:
        """Those that it is known to read."""
        return set()

    @property
    def inputs_taken(self) -> set[str] | None:
        """Which of a request's inputs an application takes. None for any other provider, or if that is not known."""
        return None

    def arguments_for(self, request: Request) -> Json:
        """What an application gets of a request."""
        return {}

    def require_columns(self, cases: Sequence[Json]) -> None:
        """Raise ConfigError if its settings name a column that none of a suite's cases has."""

    def notices(self) -> list[Notice]:
        return []

    def settings(self) -> Any:
        # The system prompt is in the messages already.
        return self.options.model_dump(exclude=set(ProviderOptions.model_fields), exclude_defaults=True)


class Application(Provider[Options]):
    """The user's own system, which can change behind an unchanged request."""

    takes_prompts = False

    def list_price(self, reply: Reply) -> float | None:
        """What it said that the answer cost."""
        return reply.list_price

    @property
    def reusable(self) -> bool:
        return self.options.version is not None or bool(self.options.depends_on)
