"""What has changed since the baseline: the models, the prompts, the judge and the cases."""

from collections.abc import Iterator, Sequence

from pytest_llmeval.baseline.moves import Move, moves
from pytest_llmeval.baseline.pair import cases_that
from pytest_llmeval.core.text import plural, shorten
from pytest_llmeval.model.names import hashed
from pytest_llmeval.model.pair import Match, Pair
from pytest_llmeval.model.report import Change, MetricInfo, SinceBaseline, SuiteReport
from pytest_llmeval.model.setup import Aspect, Setup, changed_parts
from pytest_llmeval.model.suite_run import SuiteRun

_SHORT = 60
_NAMES = {
    Aspect.PROMPT: "prompt {}",
    Aspect.MODEL: "model {}",
    Aspect.SYSTEM_PROMPT: "system prompt of {}",
    Aspect.VERSION: "version of {}",
    Aspect.FILES: "files of {}",
    Aspect.SETTINGS: "settings of {}",
    Aspect.JUDGE: "judge",
    Aspect.JUDGING: "way of judging",
}


def moves_in(pairs: Sequence[Pair], metrics: Sequence[MetricInfo], watched: Sequence[str]) -> dict[str, Move]:
    """By the id of the try that shows each."""
    found = moves(pairs, {metric.name: metric.lower_is_better for metric in metrics}, watched)
    return {move.now.id: move for move in found}


def changes_between(before: Setup, now: Setup) -> list[Change]:
    changes = []
    for part in changed_parts(before, now):
        what = _NAMES[part.aspect].format(part.name)
        if part.aspect.is_hashed or hashed(before[part]) == before[part]:
            changes.append(Change(what, None, None))
        else:
            changes.append(Change(what, before[part], now[part], part.aspect.is_prompt))
    if before:
        added = [part for part in now if part not in before and part.aspect is Aspect.PROMPT]
        changes += [Change(_NAMES[part.aspect].format(part.name), "", now[part], is_prompt=True) for part in added]
    return changes


def since_baseline(run: SuiteRun) -> SinceBaseline | None:
    info = run.info
    if not info.has_baseline:
        return None
    ran = {result.case for result in run.results if result.outcome != "skipped"}
    paired = {pair.now.case for pair in run.pairs if pair.match is not Match.NEW}
    edited = cases_that(Match.EDITED, run.pairs)
    counts = {
        "added": len(ran - paired),
        "edited": len(edited),
        "scored differently": len(cases_that(Match.SCORED_DIFFERENTLY, run.pairs) - edited),
        "removed": len(info.removed_cases),
    }
    return SinceBaseline(
        commit=info.recorded.commit,
        date=info.recorded.date,
        changes=changes_between(info.recorded.setup, info.setup) if info.recorded.setup else None,
        of_battles=any(result.opponent for result in run.results),
        has_comparable=bool(cases_that(Match.SAME, run.pairs)),
        cases={state: count for state, count in counts.items() if count},
    )


def is_long(change: Change) -> bool:
    """Then it is a text, whose difference the page marks."""
    texts = [text for text in (change.before, change.after) if text]
    return any(change.is_prompt or text != shorten(text, _SHORT) for text in texts)


def change_in_words(change: Change) -> str:
    if change.before is None or is_long(change):
        return f"the {change.what} changed"
    return f"the {change.what} went from {change.before or 'none'} to {change.after or 'none'}"


def baseline_in_words(since: SinceBaseline) -> str:
    name = since.run or "the baseline"
    if since.date and not since.run:
        name += f" of {since.date}"
    return f"{name} (commit {since.commit})" if since.commit else name


def all_in_words(since: SinceBaseline) -> Iterator[str]:
    for change in since.changes or ():
        yield change_in_words(change)
    if since.cases:
        yield "cases: " + ", ".join(f"{count:,} {state}" for state, count in since.cases.items())
    if since.changes is None:
        yield "it does not say what it was made with"
    elif not since.changes:
        yield "the models' settings, the prompts and the judge are the same"


def counts_moves(suite: SuiteReport) -> bool:
    """A count of none would mislead where nothing compares, and for battles, which move only for a challenger."""
    since = suite.since_baseline
    if suite.worse or suite.better or since is None:
        return True
    return since.has_comparable and not since.of_battles


def told_apart(suite: SuiteReport) -> str:
    """Such as `2 broken, 5 flaky`."""
    counts = {"broken": len(suite.broken), "fixed": len(suite.fixed), "flaky": len(suite.flaky)}
    return ", ".join(f"{count:,} {state}" for state, count in counts.items() if count)


def clauses(suite: SuiteReport) -> list[str]:
    """Of the one sentence that says it all, to be joined by semicolons. None where there is no baseline."""
    if suite.since_baseline is None:
        return []
    parts = list(all_in_words(suite.since_baseline))
    if told := told_apart(suite):
        parts.insert(0, told)
    if counts_moves(suite):
        parts.insert(0, f"{plural(suite.worse, 'case')} worse and {suite.better:,} better")
    parts[0] = f"Since {baseline_in_words(suite.since_baseline)}: {parts[0]}"
    parts[-1] += "."
    return parts
