"""The misses that a reader should see first, and why cases went unscored."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from pytest_llmeval.baseline.moves import Direction, Move
from pytest_llmeval.core.text import shorten
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.report import Miss
from pytest_llmeval.model.result import Result

_MOST_MISSES = 10
_MOST_CAUSES = 5
_LONGEST_TEXT = 600
# Ids, times and counts differ from one failure to the next. An HTTP status tells causes apart.
_PARTICULARS = re.compile(r"(?<![\w.-])(?![45]\d\d(?![\w-]))(?=[\w-]*\d|[\w-]{20})[\w-]+")


def worst_misses(
    pairs: Sequence[Pair], moves: Mapping[str, Move], broken: Collection[str], first_metric: str
) -> list[Miss]:
    """One for each case: the broken ones, those that got worse, the critical ones, and then the lowest scores."""
    earlier = {name: move.before for name, move in moves.items() if move.direction is Direction.WORSE}
    broken = set(broken)
    for pair in pairs:
        if pair.now.id in broken:
            earlier.setdefault(pair.now.id, max(pair.earlier, key=lambda was: was.outcome == "good"))

    def urgency(result: Result) -> tuple[bool, bool, bool, bool, float]:
        return (
            result.id not in broken,
            result.id not in earlier,
            result.outcome != "bad",
            not result.critical,
            result.scores.get(first_metric) or 0,
        )

    missed = [pair.now for pair in pairs if pair.now.outcome == "bad" or pair.now.id in earlier]
    by_case: dict[str, Result] = {}
    for result in sorted(missed, key=urgency):
        by_case.setdefault(result.case, result)
    shown = list(by_case.values())[:_MOST_MISSES]
    return [_miss(result, earlier.get(result.id), result.id in broken) for result in shown]


def _miss(result: Result, before: Result | None, is_broken: bool) -> Miss:
    return Miss(
        id=result.id,
        worse=before is not None,
        broken=is_broken,
        question=_short(result.question),
        answer=_short(result.answer),
        reference=_short(result.reference),
        reason=_short(result.reason),
        context=_short(_context_of(result)),
        before=_short(before.answer) if before else "",
    )


def _short(text: str | None) -> str:
    return shorten(text or "", _LONGEST_TEXT)


def _context_of(result: Result) -> str:
    """What it retrieved, or else what it was sent, if that was more than the question."""
    retrieved = []
    for answer in result.answers:
        retrieved += answer.context or []
    if any(retrieved):
        return " … ".join(retrieved)
    sent: str = result.evidence.get("sent", "").strip()
    return "" if sent == result.question.strip() else sent


def causes_of(results: Sequence[Result], labels: Collection[str]) -> dict[str, int]:
    """Each cause in the words of its first case. The counts add up to all that are unscored."""
    first_wording: dict[tuple[str, ...], str] = {}
    counts: Counter[str] = Counter()
    for result in results:
        if result.outcome == "unscored":
            reason = _short(result.reason)
            # A label such as `gpt-4` looks like a particular, yet tells causes apart.
            named = [label for label in labels if f"'{label}'" in reason]
            counts[first_wording.setdefault((_PARTICULARS.sub("", reason), *named), reason)] += 1
    causes = dict(counts.most_common(_MOST_CAUSES))
    if others := counts.total() - sum(causes.values()):
        causes["other causes, which are in the list of cases"] = others
    return causes


def stopped_among(causes: Collection[str], stop_messages: Mapping[str, str]) -> dict[str, str]:
    """The causes that only say why a service was stopped, each with its label."""
    return {_short(message): label for message, label in stop_messages.items() if _short(message) in causes}
