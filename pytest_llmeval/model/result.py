"""What became of one item: a case, put to one model under one prompt."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from pytest_llmeval.model.battle import Bout
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.metric import PASS_RATE
from pytest_llmeval.model.provenance import Provenance
from pytest_llmeval.model.sample import Sample

Outcome = Literal["good", "bad", "unscored", "skipped"]
_LONGEST_SENT = 600


class Alias(NamedTuple):
    """What stored runs and labels may know an item as, though its case is the same."""

    id: str
    case: str
    version: str


@dataclass(slots=True)
class Result:
    suite: str
    id: str
    case: str
    model: str
    opponent: str | None = None
    prompt: str | None = None
    repeat: int = 0
    question: str = ""
    outcome: Outcome = "unscored"
    reason: str = ""
    critical: bool = False
    scores: dict[str, float | None] = field(default_factory=dict)
    """One entry for each metric that applies to this item; None until it has been measured."""
    groups: dict[str, list[str]] = field(default_factory=dict)
    """What breakdowns and gate rules select by, such as tags or the domain."""
    answers: list[Sample] = field(default_factory=list)
    provenance: Provenance = field(default_factory=Provenance)
    evidence: Json = field(default_factory=dict)
    """What a reader of this one case may want. It decides nothing, and is kept on disk, not in memory."""
    data: Json = field(default_factory=dict)
    """Small values of the kind's own, which are stored with it. Nothing else reads them."""
    position: int = 0
    """Its place among the suite's items. Figures are worked out in this order, whatever order the items ran in."""
    cluster: str = ""
    """The same for cases that share a context, and so tend to fail together."""
    blame: str | None = None
    """Which part of the system a miss is due to, where the kind can tell: `retrieval` or `generation`."""
    label: Literal["good", "bad", "stale"] | None = None
    """What a person said of this answer."""
    judge_said: bool | None = None
    """Whether the judge accepted the answer, where a reviewer has overruled that."""
    overruled_verdicts: dict[str, bool] | None = None
    """The same by metric, in a suite that has judged checks."""
    check_labels: dict[str, bool] | None = None
    """Whether each judged check should have passed, by the labels of a random sample."""
    is_unfinished: bool = False
    """Its conversation ran out of steps or turns, which no label can mend."""
    is_failed_only_by_judges: bool = False
    """Of a user's own test that has just run. Then a label can turn it."""
    grades: dict[str, float] | None = None
    """Of the passages that it should have retrieved, by id. They are not stored."""
    skipped_metrics: tuple[str, ...] = ()
    """Those that would have applied, had it not been skipped."""
    timeouts: dict[str, float] | None = None
    """By model, the seconds that it was given and did not answer in."""
    has_raised: bool = False
    """It is unscored since the user's own code raised, and not for want of a service."""
    left_out: tuple[str, ...] = ()
    """The checks' metrics that have no score, since the reply states nothing where it should have."""
    lacks_paths: tuple[str, ...] = ()
    """The checks whose `path` leads nowhere in the answer."""
    bouts: tuple[Bout, ...] = ()
    is_scored_again: bool = False
    """Of a baseline's result: today's judge and checks scored its old answers."""
    least_scores: dict[str, float] | None = None
    """Of a baseline's result: the least that it may be worth to today's judge, where that is below its score."""
    best_scores: dict[str, float] | None = None
    """Of a baseline's result: its case's mean scores before they fell, until that is accepted. Its tries share them."""
    has_unknown_groups: bool = False
    """Of a baseline's result: it was stored without them."""
    alias: Alias | None = None

    @property
    def is_scored(self) -> bool:
        return self.outcome in ("good", "bad")

    @property
    def lacks_its_answers(self) -> bool:
        """Of a baseline's result: it had answers, which its files do not hold."""
        return bool(self.answers) and all(map(_is_missing, self.answers))

    @property
    def answer(self) -> str | None:
        """Of a conversation, its last reply. Where several models answered, the last answer of each."""
        if not self.answers or self.lacks_its_answers:
            return None
        latest = {answer.model: answer.text for answer in self.answers}
        if len(latest) > 1:
            return "\n\n".join(f"{model}: {text}" for model, text in latest.items())
        is_conversation = bool(self.answers[0].asked)
        return self.answers[-1].text if is_conversation else self.answers[0].text

    @property
    def reference(self) -> str:
        reference: str = self.evidence.get("reference", "")
        return reference

    @property
    def has_its_answers(self) -> bool:
        """A baseline's result may lack them, or have them masked."""
        return bool(self.answers) and all(answer.withheld is None for answer in self.answers)

    def as_passing_its_checks(self) -> "Result":
        return replace(self, scores=self.scores | {PASS_RATE: 1.0}, outcome="good")

    def under_its_alias(self) -> "Result":
        if self.alias is None:
            return self
        provenance = replace(self.provenance, case=self.alias.version)
        return replace(self, id=self.alias.id, case=self.alias.case, provenance=provenance, alias=None)

    def involves(self, model: str) -> bool:
        return model in (self.model, self.opponent)

    def name_groups(self, names: dict[str, str]) -> None:
        """`names` go by the hashes that a baseline holds in their place."""
        groups = {}
        for key, values in self.groups.items():
            groups[key] = [names.get(value, value) for value in values]
        self.groups = groups

    def decide(self, good: bool, reason: str) -> None:
        self.outcome = "good" if good else "bad"
        self.reason = reason

    def end_as(self, outcome: Outcome, reason: str) -> None:
        """A skipped item is in no figure, yet the gate must know which figures lack it."""
        self.outcome = outcome
        self.reason = reason
        if outcome == "skipped" and self.scores:
            self.skipped_metrics = tuple(self.scores)
            self.scores = {}

    def drop_evidence(self) -> None:
        """Keeps only what a summary shows: the reference, and of a miss, the start of what was last sent."""
        kept = {name: self.evidence[name] for name in ("reference", "sent") if self.evidence.get(name)}
        messages = self.evidence.get("messages")
        if self.outcome == "bad" and messages:
            kept["sent"] = messages[-1]["content"][:_LONGEST_SENT]
        self.evidence = kept
        self.grades = None


def place_of(result: Result) -> tuple[str, str, str]:
    """The same for every try of one case, by one model under one prompt."""
    return result.model, result.prompt or "", result.case


def _is_missing(answer: Sample) -> bool:
    return answer.withheld is not None and not (answer.text or answer.steps or answer.context or answer.asked)


def id_of_repeat(item: str, repeat: int, wanted: int) -> str:
    """From the id of one repeat of an item, that of another. They count from 0, and the first has no suffix."""
    stem = item.removesuffix(f"-r{repeat + 1}") if repeat else item
    return f"{stem}-r{wanted + 1}" if wanted else stem
