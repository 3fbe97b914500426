"""`top_up`: further rounds of a suite while a rule is unsettled. They are no pytest items."""

from pytest_llmeval.core.text import plural
from pytest_llmeval.model.notice import Notice, note
from pytest_llmeval.run.run import Run
from pytest_llmeval.suite.suite import Suite


def top_up(run: Run) -> None:
    """Once every item has its result."""
    run.redo_if_stale()
    if run.stops_early:
        return
    for suite in run.plan.totals:
        if suite.config.top_up > 1:
            suite.notices.append(_top_up_suite(run, suite))


def _top_up_suite(run: Run, suite: Suite) -> Notice:
    if run.options.shard:
        return note("top-up", "A shard cannot top up, so there is one round.")
    calls_before, spent_before = _spending(run)
    rounds = 1
    # All cases go again: to ask only those that flipped would let most real drops pass.
    while rounds < suite.config.top_up and _needs_another_round(run, suite):
        run.ask_again(suite)
        rounds += 1

    calls, spent = _spending(run)
    text = f"Top-up: {rounds} of at most {suite.config.top_up} rounds"
    if rounds > 1:
        text += f", for {plural(calls - calls_before, 'more call')}"
    if spent > spent_before:
        text += f" and ${spent - spent_before:.4f}"
    return note("top-up", f"{text}.")


def _spending(run: Run) -> tuple[int, float]:
    """Calls and dollars so far."""
    usage = run.engine.broker.ledger.usage.values()
    return sum(row.fresh for row in usage), sum(row.spent for row in usage)


def _needs_another_round(run: Run, suite: Suite) -> bool:
    if not run.tally.is_complete or run.engine.broker.stop_reasons():
        return False
    if run.options.updating:  # the baseline holds every round that a later run may need
        return suite.is_compared
    verdict = run.verdict_so_far(suite)
    if verdict.status != "inconclusive" or verdict.problems:
        return False
    return any(rule.is_unsettled for rule in verdict.rules)
