"""What a reader should know of how a suite's figures came about, and of what an update did."""

from collections.abc import Iterator, Mapping
from statistics import median

from pytest_llmeval.baseline.battles import changed_rivals
from pytest_llmeval.baseline.drift import Shift
from pytest_llmeval.baseline.moves import Direction
from pytest_llmeval.baseline.update import Update
from pytest_llmeval.core.text import number, plural
from pytest_llmeval.files.disk import shown
from pytest_llmeval.kinds.own_tests import KIND as OWN_TESTS
from pytest_llmeval.metrics.observe import answers_of
from pytest_llmeval.model.notice import Notice, note, warning
from pytest_llmeval.model.report import ModelFigures
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.report.losses import ACCEPT

_FEW_DELAYED = 0.1


def notes_on_answers(run: SuiteRun, models: Mapping[str, ModelFigures]) -> Iterator[Notice]:
    if batched := [label for label, model in models.items() if model.batched]:
        yield note("batched", f"Times for {', '.join(batched)} come from batches, and are longer than a lone reply's.")
    for label, model in models.items():
        yield from _notes_on_delays(run, label, model.answers.total)
    if truncated := [f"{model.truncated} of {label}" for label, model in models.items() if model.truncated]:
        yield note("truncated", f"Answers truncated by `max_tokens`: {', '.join(truncated)}.")
    if stale := sum(model.stale_labels for model in models.values()):
        text = f"Ignored {plural(stale, 'stale label')}: the answer has changed since it was labelled."
        yield note("stale-labels", text)


def _notes_on_delays(run: SuiteRun, label: str, timed: int) -> Iterator[Notice]:
    delays = [answer.own_delay for answer, _ in answers_of(run.results, label) if answer.own_delay]
    if len(delays) > max(_FEW_DELAYED * timed, 2):
        yield warning(
            "too-busy",
            f"this process was too busy to time {len(delays):,} of {label}'s {timed:,} answers exactly. "
            f"Their times may be about {median(delays) * 1000:,.0f} ms too long. Lower --llmeval-concurrency.",
        )


def notes_on_baseline(run: SuiteRun, is_updated: bool) -> Iterator[Notice]:
    rivals = sorted(changed_rivals(run.pairs)) if run.tournament else []
    if rivals:
        text = (
            f"Most answers of {', '.join(rivals)} have changed, so unchanged models are not compared by those battles."
        )
        yield note("rivals-changed", text)
    if not is_updated and _has_one_try_a_case(run):
        text = "The baseline has one try of each case. After an update, a single broken case is told from a flaky one"
        yield note("one-try-baseline", f"{text}, and fewer runs are inconclusive.")
    again = [pair.before for pair in run.pairs if pair.before and pair.before.is_scored_again]
    if again and run.info.kind != OWN_TESTS:  # a test cannot be run on old answers
        verb = "was" if len(again) == 1 else "were"
        text = f"The judge or the checks have changed, so {plural(len(again), 'baseline answer')} {verb} judged again"
        yield note("judged-again", f"{text}.")


def _has_one_try_a_case(run: SuiteRun) -> bool:
    is_compared = run.policy.baseline_rules or run.info.checks
    if not (run.info.has_baseline and is_compared) or run.info.most_rounds == 1:
        return False
    paired = [pair for pair in run.pairs if pair.before]
    return run.policy.repeats == 1 and bool(paired) and not any(pair.later_tries for pair in paired)


def notes_on_update(update: Update) -> Iterator[Notice]:
    path = shown(update.path)
    if not update.measured:
        yield note("baseline-kept", f"Nothing was scored, so {path} was left as it is.")
        return
    counts = {"added": update.added, "edited": update.edited, "removed": update.removed, "unscored": update.unscored}
    listed = ", ".join(f"{count:,} {state}" for state, count in counts.items() if count)
    recorded = f"Recorded {plural(update.measured, 'result')} in {path}"
    yield note("baseline-recorded", f"{recorded} ({listed})." if listed else f"{recorded}.")
    for shift in update.shifts:
        yield note("accepted", _shift_in_words(shift))
    if update.has_nothing_to_accept:
        text = "Nothing was lost since this baseline. To accept what CI sees, add --llmeval-baseline=DIR"
        yield note("nothing-to-accept", f"{text}, with a checkout of the base branch in DIR.")
    if update.unaccepted or (not update.acceptance and any(shift.drift for shift in update.shifts)):
        text = f"A plain update accepts no loss against the base branch. If that stands in the way, run {ACCEPT}."
        yield note("not-accepted", text)


def _shift_in_words(shift: Shift) -> str:
    model, prompt, metric = shift.measure
    system = f"{model} ({prompt})" if prompt else model
    counts = f"{len(shift.that_went(Direction.WORSE))} worse, {len(shift.that_went(Direction.BETTER))} better"
    text = f"Recorded for {system}: {metric} {number(shift.before)} to {number(shift.now)} ({counts})."
    if not shift.drift:
        return text
    best = shift.now + shift.metric.sign * shift.drift
    return f"{text} Since the best accepted run ({number(best)}) it has drifted by {number(shift.now - best, '+')}."
