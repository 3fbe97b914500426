"""The misses that a reader should see first, and why cases went unscored."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from pytest_llmeval.core.text import shorten
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Result
from pytest_llmeval.run.movement import Move

_MOST_MISSES, _MOST_CAUSES = 10, 5
_LONGEST_TEXT = 600
# Ids, times and counts differ from one failure to the next. An HTTP status tells causes apart.
_PARTICULARS = re.compile(r"(?<![\w.-])(?![45]\d\d(?![\w-]))(?=[\w-]*\d|[\w-]{20})[\w-]+")


def worst_misses(results: Sequence[Result], moves: Mapping[str, Move], first_metric: str) -> list[Json]:
    """One for each case: those that got worse, then the critical ones, then the lowest scores."""
    worse = {name: move for name, move in moves.items() if move.way < 0}
    found = [result for result in results if result.outcome == "bad" or result.id in worse]
    found.sort(
        key=lambda each: (
            each.id not in worse,
            each.outcome != "bad",
            not each.critical,
            each.scores.get(first_metric) or 0,
        )
    )
    of_each_case: dict[str, Result] = {}
    for result in found:
        of_each_case.setdefault(result.case, result)
    return [_miss(result, worse.get(result.id)) for result in list(of_each_case.values())[:_MOST_MISSES]]


def _miss(result: Result, move: Move | None) -> Json:
    retrieved = [passage for answer in result.answers for passage in answer.context or ()]
    sent = result.evidence.get("sent", "").strip()
    texts = {
        **result.texts(),
        "context": " … ".join(retrieved) or ("" if sent == result.question.strip() else sent),
        "before": (move and move.earlier.answer) or "",
    }
    return {
        "id": result.id,
        "worse": bool(move),
        **{name: shorten(text, _LONGEST_TEXT) for name, text in texts.items()},
    }


def causes_of(results: Sequence[Result], labels: Collection[str]) -> dict[str, int]:
    """Each cause in the words of its first case. The counts add up to all that are unscored."""
    wordings: dict[object, str] = {}
    counts = Counter[str]()
    for reason in (shorten(each.reason, _LONGEST_TEXT) for each in results if each.outcome == "unscored"):
        cause = _PARTICULARS.sub("", reason), *(label for label in labels if f"'{label}'" in reason)
        counts[wordings.setdefault(cause, reason)] += 1
    commonest = dict(counts.most_common(_MOST_CAUSES))
    rest = counts.total() - sum(commonest.values())
    return commonest | ({"other causes, which are in the list of cases": rest} if rest else {})
