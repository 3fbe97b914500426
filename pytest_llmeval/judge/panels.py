"""Which models judge what, and with which prompts."""

from dataclasses import astuple, dataclass, field, replace
from typing import Any

from pytest_llmeval.core.text import digest
from pytest_llmeval.judge import editions
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.nli.roles import ROLES
from pytest_llmeval.judge.nli.thresholds import fitted_for, thresholds_of
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.providers.local.nli import Entailment

_NLI_METHOD = 2
"""Raised when a change in judge/nli can change a verdict, so that baselines are judged again."""


@dataclass(frozen=True)
class Panels:
    panels: dict[str, list[Provider[Any]]]
    prompts: dict[str, str]
    version: str
    """Changes with the judges or their prompts, which makes earlier verdicts incomparable."""
    asked: tuple[str, ...] = ()
    """The names of the judgements that they were seated for."""
    edition: int = field(default_factory=editions.latest)
    """Of the built-in prompts."""

    def scoring_with(self, search_identity: object, own_keys: object) -> "Panels":
        """Other evidence, or a kind's other method, makes earlier verdicts as incomparable as another judge does."""
        judges = self.version.removesuffix(self.method)
        return replace(self, version=digest(judges, search_identity, own_keys, length=10) + self.method)

    def panel(self, judgement: Judgement) -> list[Provider[Any]]:
        return self.panels[judgement.role]

    @property
    def members(self) -> list[Provider[Any]]:
        return list(dict.fromkeys(member for panel in self.panels.values() for member in panel))

    def infers(self, role: str) -> bool:
        return any(isinstance(member, Entailment) for member in self.panels.get(role, ()))

    @property
    def method(self) -> str:
        """A suffix for the version: how NLI judges turn chances into verdicts, which is in none of their prompts."""
        limits = [astuple(thresholds_of(member)) for member in self.members if isinstance(member, Entailment)]
        return f"+{digest(_NLI_METHOD, limits, length=6)}" if limits else ""

    def notices(self) -> list[str]:
        """What a reader must know of how an NLI judge came to its verdicts."""
        methods = [ROLES[role].method for role in self.panels if self.infers(role) and ROLES[role].method]
        methods += [ROLES["faithful"].method] * ("faithful" in self.asked and self.infers("support"))
        notices = [" ".join(["The judge is an NLI model.", *methods])] if methods else []
        if self.prompts and self.method:
            notices.append("Warning: an NLI judge reads no prompt, so `judge_prompts` does not apply to it.")
        return notices + [
            f"No thresholds were fitted for {member.name}, so it has the defaults. Measure it with `llmeval calibrate`."
            for member in self.members
            if isinstance(member, Entailment) and not fitted_for(member.name)
        ]
