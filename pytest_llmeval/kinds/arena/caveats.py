"""What weakens a run's ratings: a judge that goes by the seat, and battles that were never decided."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from pytest_llmeval.core.text import plural
from pytest_llmeval.metrics.battles import valid_bouts
from pytest_llmeval.model.battle import Bout
from pytest_llmeval.model.estimate import Estimate
from pytest_llmeval.model.findings import Findings
from pytest_llmeval.model.notice import note
from pytest_llmeval.model.result import Result
from pytest_llmeval.stats import intervals

_OTHER_SEAT = {"A": "B", "B": "A"}
_MOST_PAIRS_LISTED = 5


def add_seat_bias(findings: Findings, results: Sequence[Result]) -> None:
    bouts = []
    for result in results:
        bouts += [bout for bout in valid_bouts(result) if not bout.is_unseated]

    bias = _first_seat_rate(bouts)
    findings.details["seat_bias"] = asdict(bias)
    if bias.n:
        text = f"The judge picked the first seat in {_figure(bias)} decisive verdicts (0.50 is no seat bias)."
        findings.notes.append(note("seat-bias", text))

    consistency = _order_consistency(bouts)
    findings.details["order_consistency"] = asdict(consistency)
    if consistency.n:
        text = f"The judge was consistent across both orders in {_figure(consistency)} battles."
        findings.notes.append(note("order-consistency", text))


def _first_seat_rate(bouts: Sequence[Bout]) -> Estimate:
    picked_first = []
    cases = []
    for bout in bouts:
        for seat in bout.seats:
            if seat in ("A", "B"):
                picked_first.append(1.0 if seat == "A" else 0.0)
                cases.append(bout.case)
    return intervals.rate(picked_first, cases)


def _order_consistency(bouts: Sequence[Bout]) -> Estimate:
    """When the answers change seats, a consistent judge picks the other seat, or calls the same tie."""
    agreed = []
    cases = []
    for bout in bouts:
        if len(bout.seats) == 2:
            first, second = bout.seats
            agreed.append(1.0 if second == _OTHER_SEAT.get(first, first) else 0.0)
            cases.append(bout.case)
    return intervals.rate(agreed, cases)


def _figure(rate: Estimate) -> str:
    return f"{rate.value:.2f} [{rate.low:.2f}, {rate.high:.2f}] of {rate.n:,}"


def add_shortfall(findings: Findings, results: Sequence[Result]) -> None:
    """For each pair, the slots that ended without a winner."""
    short = Counter(f"{result.model} vs {result.opponent}" for result in results if _is_undecided(result))
    findings.details["shortfall"] = dict(short)
    if short:
        listed = ", ".join(f"{pair} ({count})" for pair, count in short.most_common(_MOST_PAIRS_LISTED))
        findings.notes.append(note("shortfall", f"Shortfall of {plural(short.total(), 'decisive battle')}: {listed}."))


def _is_undecided(result: Result) -> bool:
    if result.bouts:
        return not result.bouts[-1].battle.is_decisive
    return not result.is_scored  # a slot that the log fills is scored, and has no bout
