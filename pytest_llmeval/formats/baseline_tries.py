"""Reads a case's line of a baseline. People edit and merge that file, so the type of every value is checked."""

from collections import Counter
from copy import copy
from random import Random

from pydantic import BaseModel, Field

from pytest_llmeval.formats.baseline_cases import Key
from pytest_llmeval.model.battle import Battle, Bout
from pytest_llmeval.model.provenance import Provenance
from pytest_llmeval.model.result import Outcome, Result
from pytest_llmeval.model.sample import Sample

_MOST_TRIES = 100_000


class _Checked(BaseModel, allow_inf_nan=False, defer_build=True):
    pass


class _Battle(_Checked):
    models: tuple[str, str]
    winner: str
    case: str
    question: str | None


class _Measures(_Checked):
    model: str = ""
    case: str = ""
    fingerprint: str = ""
    seconds: float | None = None
    first_token: float | None = None
    own_delay: float | None = None
    cost: float | None = None


class _OfTheCase(_Checked):
    critical: bool = False
    groups: dict[str, list[str]] | None = None
    ungrouped: bool = False
    best: dict[str, float] | None = None
    fingerprints: Provenance | None = None


class _Tries(_OfTheCase):
    count: int = Field(ge=1, le=_MOST_TRIES)
    outcome: Outcome
    scores: dict[str, float | None] | None = None
    battles: tuple[_Battle, ...] = ()
    answers: tuple[_Measures, ...] = ()
    due: tuple[str, ...] = ()
    timed_out: dict[str, float] | None = None
    judge_said: bool | None = None
    left_out: tuple[str, ...] = ()


class CaseLine(_OfTheCase):
    case: str = ""
    item: str = ""
    model: str = ""
    opponent: str | None = None
    prompt: str | None = None
    tries: list[_Tries] = Field(min_length=1)
    repeats: tuple[int, ...] = ()

    @property
    def key(self) -> Key:
        return Key(self.case, self.item, self.model, self.opponent, self.prompt)

    @property
    def places(self) -> list[int]:
        """For each single try, its place among `tries`."""
        places = []
        for place, tries in enumerate(self.tries):
            places += [place] * tries.count
        return places

    def seeded_order(self) -> list[int]:
        """For when the real one is lost. Sorted by score, the first round would be the worst."""
        order = self.places
        if len(self.tries) > 1:
            Random(self.key.id_of(0)).shuffle(order)
        return order

    def results(self, suite: str, order: list[int]) -> list[Result]:
        """Under public names, and with their answers missing."""
        repeats = self.repeats if len(self.repeats) == len(order) else range(len(order))
        return [self._result(suite, repeat, self.tries[place]) for repeat, place in zip(repeats, order, strict=True)]

    def _result(self, suite: str, repeat: int, tries: _Tries) -> Result:
        key = self.key
        result = Result(
            suite,
            key.id_of(repeat),
            key.subject,
            self.model,
            self.opponent,
            self.prompt,
            repeat,
            outcome=tries.outcome,
            critical=tries.critical or self.critical,
            scores=dict(tries.scores or {}),
            groups=tries.groups or self.groups or {},
            provenance=copy(tries.fingerprints or self.fingerprints) or Provenance(),
            judge_said=tries.judge_said,
            skipped_metrics=tries.due,
            timeouts=tries.timed_out,
            left_out=tries.left_out,
            bouts=tuple(Bout(Battle(*each.models, each.winner, each.question), each.case) for each in tries.battles),
            best_scores=tries.best or self.best,
            has_unknown_groups=tries.ungrouped or self.ungrouped,
        )
        if tries.answers:
            result.answers = _missing_answers(result, tries.answers)
        elif result.is_scored:
            result.answers = [Sample("", result.id, result.model, result.case, withheld="")]
        return result


def _missing_answers(result: Result, measured: tuple[_Measures, ...]) -> list[Sample]:
    answers = []
    turns: Counter[str] = Counter()
    for each in measured:
        name = f"{each.model}/{each.case}" if each.model else result.id  # battles share their answers
        turns[name] += 1
        answer = Sample(
            "",
            f"{name}/{turns[name]}",
            each.model or result.model,
            each.case or result.case,
            seconds=each.seconds,
            first_token=each.first_token,
            own_delay=each.own_delay,
            cost=each.cost,
            withheld=each.fingerprint,
        )
        answers.append(answer)
    return answers
