"""The record of one evaluated item: a line of results.jsonl."""

import sys
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from pytest_llmeval.model.sample import Sample

Outcome = Literal["good", "bad", "unscored", "skipped"]
_LONGEST_SENT, _LONGEST_SHARED = 600, 40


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
    data: dict[str, Any] = field(default_factory=dict)
    """Small values that the kind's summary needs."""
    evidence: dict[str, Any] = field(default_factory=dict)
    """Everything else a reader may want. It is kept on disk, not in memory."""
    case_version: str = ""
    judge_version: str = ""
    label: Literal["good", "bad", "stale"] | None = None
    """What a person said of this answer."""
    baseline: "Result | None" = None
    position: int = 0
    """Its place among the suite's items. Figures are worked out in this order, whatever order the items ran in."""
    cluster: str = ""
    """The same for cases that share a context, and so tend to fail together."""
    blame: str | None = None
    """Which part of the system a miss is due to, where the kind can tell."""
    later_baselines: list["Result"] = field(default_factory=list)
    """The baseline's results for the further rounds of `top_up`, whether or not this run needs those rounds."""

    @property
    def baselines(self) -> list["Result"]:
        return [self.baseline, *self.later_baselines] if self.baseline else self.later_baselines

    @property
    def is_edited(self) -> bool:
        return self.baseline is not None and self.baseline.case_version != self.case_version

    def involves(self, model: str) -> bool:
        return model in (self.model, self.opponent)

    @property
    def answer(self) -> str | None:
        """Where several models answered, the last answer of each."""
        latest = {each.model: each.text for each in self.answers}
        if len(latest) > 1:
            return "\n\n".join(f"{model}: {text}" for model, text in latest.items())
        return self.answers[-1 if self.answers[0].asked else 0].text if self.answers else None

    def decide(self, good: bool, reason: str) -> None:
        self.outcome = "good" if good else "bad"
        self.reason = reason

    def texts(self) -> dict[str, str]:
        """What a reader needs in order to check the verdict."""
        reference = self.evidence.get("reference", "")
        return {"question": self.question, "answer": self.answer or "", "reference": reference, "reason": self.reason}

    def is_judged_like(self, other: "Result") -> bool:
        """`data` may hold a version for each check that it made, and for each judge the one that was served."""
        shared = (
            (ours[name], theirs[name])
            for key in ("judges", "served")
            for ours, theirs in [(self.data.get(key, {}), other.data.get(key, {}))]
            for name in ours.keys() & theirs
        )
        is_checked_alike = all(self.data.get(key) == other.data.get(key) for key in ("checks", "relevance"))
        return (
            is_checked_alike and self.judge_version == other.judge_version and all(now == then for now, then in shared)
        )

    def slimmed(self) -> "Result":
        """Drop the evidence that only a reader of this one case needs."""
        evidence = self.evidence
        if self.outcome == "bad" and evidence.get("messages"):
            evidence = {**evidence, "sent": evidence["messages"][-1]["content"][:_LONGEST_SENT]}
        self.evidence = {name: evidence[name] for name in ("reference", "sent") if evidence.get(name)}
        return self

    def _compacted(self) -> "Result":
        """Read from its line, it has its own copy of every word that all results use."""
        for name in ("suite", "case", "prompt", "outcome", "judge_version"):
            setattr(self, name, _shared(getattr(self, name)))
        self.scores, self.data = _shared(self.scores), _shared(self.data)
        for answer in self.answers:
            answer.case, answer.finish, answer.source = map(_shared, (answer.case, answer.finish, answer.source))
        return self.slimmed()

    def to_dict(self) -> dict[str, Any]:
        record = {name: getattr(self, name) for name in _RESULT_FIELDS}
        record["answer"] = self.answer
        record["answers"] = [without_nulls(answer, but="transcript") for answer in self.answers]
        record["baseline"] = self.baseline and self.baseline.to_dict()
        if later := record.pop("later_baselines"):
            record["later_baselines"] = [each.to_dict() for each in later]
        return record

    @classmethod
    def from_dict(cls, record: dict[str, Any]) -> "Result":
        result = cls(**{name: record[name] for name in _RESULT_FIELDS if name in record})
        result.answers = [Sample(**answer) for answer in record.get("answers", ())]
        result.baseline = cls.from_dict(record["baseline"]) if record.get("baseline") else None
        result.later_baselines = [cls.from_dict(each) for each in record.get("later_baselines", ())]
        return result


_RESULT_FIELDS = [each.name for each in fields(Result)]


def _shared(value: Any) -> Any:
    if type(value) is dict:
        return {_shared(key): _shared(each) for key, each in value.items()}
    return sys.intern(value) if type(value) is str and len(value) <= _LONGEST_SHARED else value


def id_of_repeat(item: str, own: int, other: int) -> str:
    """From the id of an item's repeat `own`, that of its repeat `other`."""
    return (item.removesuffix(f"-r{own + 1}") if own else item) + f"-r{other + 1}" * bool(other)


def without_nulls(record: Any, but: str = "") -> dict[str, Any]:
    """The fields of a slotted dataclass that have a value."""
    return {name: value for name in record.__slots__ if name != but and (value := getattr(record, name)) is not None}
