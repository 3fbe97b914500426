"""Which models judge what, and with which prompts."""

from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from pytest_llmeval.core.text import digest
from pytest_llmeval.judge import editions
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.nli.thresholds import fitted_for
from pytest_llmeval.judge.versions import method_suffix
from pytest_llmeval.model.notice import Notice, note, warning
from pytest_llmeval.model.provenance import AS_STORED, without_method
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.providers.local.hf import HuggingFace
from pytest_llmeval.providers.local.nli import Entailment


@dataclass(frozen=True)
class Panels:
    panels: dict[str, list[Provider[Any]]]
    """By role."""
    prompts: dict[str, str]
    """From `judge_prompts`, by the name of the judgement."""
    version: str
    """Changes with the judges or their prompts, which makes earlier verdicts incomparable."""
    asked: tuple[str, ...] = ()
    """The names of the judgements that they were seated for."""
    edition: int = field(default_factory=editions.latest)
    """Of the built-in prompts."""
    code: dict[str, str] = field(default_factory=dict)
    """By name, the fingerprint of each that is the user's own function, and so reports no version."""
    cheap: dict[str, Provider[Any]] = field(default_factory=dict)
    """By role, the first judge of a cascade. The panel gets what that is not sure of."""

    def scoring_with(self, search_identity: object, own_keys: object) -> "Panels":
        """Other evidence, or a kind's other method, makes earlier verdicts as incomparable as another judge does."""
        judges = self.version.removesuffix(self.method_suffix)
        return replace(self, version=digest(judges, search_identity, own_keys, length=10) + self.method_suffix)

    def panel(self, judgement: Judgement) -> list[Provider[Any]]:
        return self.panels[judgement.role]

    @property
    def members(self) -> list[Provider[Any]]:
        return list(dict.fromkeys(chain(*self.panels.values(), self.cheap.values())))

    def infers(self, role: str) -> bool:
        """Whether an NLI model sits on the role's panel."""
        return any(isinstance(member, Entailment) for member in self.panels.get(role, ()))

    @property
    def method_suffix(self) -> str:
        """The end of the version, if any judge runs in this process."""
        return method_suffix(self.members)

    @property
    def version_of_stored_verdicts(self) -> str:
        """The version that release 0.1.0 gave a local writer was of prompts that are gone, and cannot be worked out."""
        has_a_writer = any(isinstance(member, HuggingFace) for member in self.members)
        return AS_STORED if has_a_writer else without_method(self.version)

    def notices(self) -> list[Notice]:
        """What a reader must know of how an NLI judge came to its verdicts."""
        nli_judges = [member for member in self.members if isinstance(member, Entailment)]
        notices = []
        methods = self._nli_methods() if nli_judges else []
        if methods:
            notices.append(note("nli-method", " ".join(["The judge is an NLI model.", *methods])))
        if self.prompts and any(map(self.infers, self.panels)):
            text = "an NLI judge reads no prompt, so `judge_prompts` does not apply to it."
            notices.append(warning("nli-ignores-prompts", text))
        for judge in nli_judges:
            if not fitted_for(judge.name):
                text = f"No thresholds were fitted for {judge.name}, so it has the defaults."
                notices.append(note("nli-default-thresholds", f"{text} Measure it with `llmeval calibrate`."))
        return notices

    def _nli_methods(self) -> list[str]:
        from pytest_llmeval.judge.nli.roles import ROLES

        played = [role for role in self.panels if self.infers(role)]
        if "faithful" in self.asked and self.infers("support"):
            played.append("faithful")
        return [ROLES[role].method for role in played if ROLES[role].method]
