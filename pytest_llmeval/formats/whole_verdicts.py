"""Verdicts that release 0.1.0 stored under requests which are no longer sent. They still answer their suites.

One sort is an NLI judge's whole verdict. The other is a local model's likelihood for each label of a full prompt.
"""

import json
from collections.abc import Sequence

from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.model.notice import Notice, note

_RATINGS = tuple(str(rating) for rating in range(1, 11))


def whole_verdicts_notice(judge: str) -> Notice:
    return note(
        "whole-verdicts",
        f"Some verdicts of '{judge}' were stored by an earlier release, which judged less carefully. "
        "Judge them again with --llmeval-refresh=all.",
    )


def for_likelihoods(request: Request, field: str, labels: Sequence[str]) -> Request:
    """`request` asks for that one field. The reply was begun up to its value, and each way to go on was scored."""
    begun = f'{{"{field}": "' if labels else f'{{"{field}": '
    messages = [*request.messages, {"role": "assistant", "content": begun}]
    return Request(messages, choices=tuple(labels or _RATINGS), judging=True, edition=request.edition)


def as_written(likelihoods: Reply, field: str, labels: Sequence[str]) -> Reply:
    scores = json.loads(likelihoods.text)
    likeliest = (labels or _RATINGS)[scores.index(max(scores))]
    return Reply(json.dumps({"reason": "Picked by likelihood.", field: likeliest}))
