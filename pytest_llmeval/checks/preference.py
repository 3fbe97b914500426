"""Is one answer better than another?"""

from pytest_llmeval.checks.base import CaseFields, Score, check
from pytest_llmeval.judge.judge import settle_all
from pytest_llmeval.judge.judgement import Ruling
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.battles import BATTLE, DEFAULT_CRITERIA
from pytest_llmeval.model.sample import Sample

_LABELS = {"model_a": "better", "model_b": "worse"}


@check(BATTLE)
async def better(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """Against the text `than`, in both seat orders unless `swaps` names one. A disagreement is a tie."""
    swaps = case.get("swaps", (False, True))
    rulings = await settle_all(_ask(sample, case, judge, is_swapped) for is_swapped in swaps)
    winners = []
    verdicts = []
    for ruling, is_swapped in zip(rulings, swaps, strict=True):
        winner = _winner(ruling, is_swapped)
        winners.append(winner)
        verdicts.append({**ruling.evidence(BATTLE), "swapped": is_swapped, "winner": winner})
    judge.evidence["verdicts"] = verdicts
    if len(set(winners)) > 1:
        return Score(False, "tie", "The two seat orders disagree.")
    label = _LABELS.get(winners[0], winners[0])
    return Score(label == "better", label, rulings[0].reason)


async def _ask(sample: Sample, case: CaseFields, judge: Judging, is_swapped: bool) -> Ruling:
    return await judge.ask(
        BATTLE,
        criteria=case.get("criteria") or DEFAULT_CRITERIA,
        question=case.get("question", ""),
        reference=case.get("reference", ""),
        answer_a=case["than"] if is_swapped else sample.text,
        answer_b=sample.text if is_swapped else case["than"],
    )


def _winner(ruling: Ruling, is_swapped: bool) -> str:
    """The judge names a seat. `model_a` is the sample, wherever it sat."""
    if ruling.value == "A":
        return "model_b" if is_swapped else "model_a"
    if ruling.value == "B":
        return "model_a" if is_swapped else "model_b"
    return str(ruling.value)
