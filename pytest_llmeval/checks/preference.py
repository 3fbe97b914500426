"""Is one answer better than another?"""

from pytest_llmeval.checks.base import CaseFields, Score, check
from pytest_llmeval.judge.judge import settle_all
from pytest_llmeval.judge.judging import Judging
from pytest_llmeval.judge.prompts.battles import BATTLE, DEFAULT_CRITERIA
from pytest_llmeval.model.sample import Sample


@check(BATTLE)
async def better(sample: Sample, case: CaseFields, judge: Judging) -> Score:
    """Against the text `than`, in both seat orders unless `swaps` names one. A disagreement is a tie."""
    answers, swaps = (sample.text, case["than"]), case.get("swaps", (False, True))
    asked = {
        "criteria": case.get("criteria") or DEFAULT_CRITERIA,
        "question": case.get("question", ""),
        "reference": case.get("reference", ""),
    }
    rulings = await settle_all(
        judge.ask(BATTLE, **asked, answer_a=answers[swap], answer_b=answers[not swap]) for swap in swaps
    )
    winners = [
        ruling.value if ruling.value not in "AB" else "model_a" if (ruling.value == "A") != swap else "model_b"
        for ruling, swap in zip(rulings, swaps, strict=True)
    ]
    judge.evidence["verdicts"] = [
        {**ruling.evidence(BATTLE), "swapped": swap, "winner": winner}
        for ruling, swap, winner in zip(rulings, swaps, winners, strict=True)
    ]
    if len(set(winners)) > 1:
        return Score(False, "tie", "The two seat orders disagree.")
    label = {"model_a": "better", "model_b": "worse"}.get(winners[0], winners[0])
    return Score(label == "better", label, rulings[0].reason)
