"""Updates a baseline, and says what that accepts."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from statistics import fmean
from typing import Any

from pytest_llmeval.core.text import number, plural
from pytest_llmeval.files.disk import shown
from pytest_llmeval.gate.decision import SuiteRun
from pytest_llmeval.run.baseline_file import (
    Baseline,
    Entries,
    is_same_but_for,
    let_git_merge,
    read_baseline,
    write_baseline,
)
from pytest_llmeval.run.renames import renamed
from pytest_llmeval.run.setup import commit_at
from pytest_llmeval.suite.suite import Suite


def update_baseline(suite: Suite, run: SuiteRun, keeps_other_models: bool) -> Iterator[str]:
    """Writes what was measured, and keeps the rest unless the suite no longer has it. Yields notices."""
    path = suite.baseline_path
    stored = read_baseline(path) if path.exists() else Baseline(suite.name, {}, {})
    earlier = renamed(stored.entries, suite)
    scored = [each for each in run.results if each.outcome in ("good", "bad") and (each.answers or each.scores)]
    measured = {
        each.id: each
        for each in scored
        if None not in each.scores.values() or each.id not in earlier or earlier[each.id].outcome == "unscored"
    }
    if not measured:
        yield f"Nothing was scored, so {shown(path)} was left as it is."
        return
    is_whole = sum(result.outcome != "unscored" for result in run.results) == run.total and not keeps_other_models
    present = {result.id for result in run.results}
    entries = {name: entry for name, entry in earlier.items() if name in present or not is_whole}
    unscored = [
        each for each in run.results if each.outcome == "unscored" and each.id not in earlier and each.case_version
    ]
    entries |= {each.id: replace(each, answers=[], data={}, scores=dict.fromkeys(each.scores)) for each in unscored}
    entries |= {name: replace(each, data=dict(each.data)) for name, each in measured.items()}
    accepted = list(_accepted(run, earlier, entries))
    # Times differ on every call, so they are rewritten only where a rule reads them.
    compared = {run.kind.all_metrics[name].of_answers for name in suite.config.baseline_rules}
    compared |= {"own_delay"} if compared & {"seconds", "first_token"} else set()
    for name in measured.keys() & earlier:
        if is_same_but_for({"seconds", "first_token", "own_delay", "cost"} - compared, earlier[name], entries[name]):
            entries[name] = earlier[name]
    setup = ({} if is_whole else stored.recorded.get("setup", {})) | run.setup
    recorded = {"date": datetime.now(UTC).date().isoformat(), "commit": commit_at(path.parent), "setup": setup}
    # Branches that only add or edit cases leave this line alone, and so do not conflict over it.
    is_as_it_was = setup == stored.recorded.get("setup") and not any(
        entries[name] is not earlier[name] and entries[name].case_version == earlier[name].case_version
        for name in measured.keys() & earlier
    )
    write_baseline(path, suite.name, entries, stored.recorded if is_as_it_was else recorded)
    edited = [
        each for name, each in measured.items() if name in earlier and earlier[name].case_version != each.case_version
    ]
    groups = {
        "added": [measured[name] for name in measured.keys() - earlier] if earlier else [],
        "edited": edited,
        "removed": [earlier[name] for name in earlier.keys() - entries],
        "unscored": unscored,
    }
    counts = ", ".join(f"{len(own):,} {state}" for state, own in groups.items() if own)
    yield f"Recorded {plural(len(measured), 'result')} in {shown(path)}{f' ({counts})' if counts else ''}."
    yield from accepted
    if attributes := let_git_merge(path):
        yield f"Commit {shown(attributes)} too: it lets branches that add different cases merge."


def _accepted(run: SuiteRun, earlier: Entries, entries: Entries) -> Iterator[str]:
    """Small steps add up, so a case that differs from the best accepted run keeps its score from then, as `best`."""
    systems: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    for name in sorted(entries.keys() & earlier):
        then, now = earlier[name], entries[name]
        if then.case_version == now.case_version and now.is_judged_like(then):
            systems[now.model, now.prompt].append(name)
    for (model, prompt), names in systems.items():
        best_scores = {name: dict(earlier[name].data.get("best", {})) for name in names}
        for metric in run.kind._scored_metrics:
            key, sign = metric.name, -1 if metric.lower_is_better else 1
            rows: list[tuple[Any, ...]] = [
                (name, best_scores[name].pop(key, then_score), then_score, now_score)
                for name in names
                if (then_score := earlier[name].scores.get(key)) is not None
                and (now_score := entries[name].scores.get(key)) is not None
            ]
            if not rows:
                continue
            best, before, after = (fmean(row[at] for row in rows) for at in (1, 2, 3))
            has_drifted = sign * (best - after) > 1e-9
            for name, at_best, _, score in rows if has_drifted else ():
                best_scores[name] |= {key: at_best} if at_best != score else {}
            worse, better = (sum(way * sign * (row[3] - row[2]) > 1e-9 for row in rows) for way in (-1, 1))
            if (worse or better or has_drifted) and (
                key in (run.kind.config.gate or ()) or metric in run.kind.metrics()[: run.kind.headline]
            ):
                drift = (
                    f" Since the best accepted run ({number(best)}) it has drifted by {number(after - best, '+')}."
                    * has_drifted
                )
                system = " ".join(filter(None, (model, prompt and f"({prompt})")))
                moved = f"{number(before)} to {number(after)} ({worse} worse, {better} better)"
                yield f"Accepted for {system}: {key} {moved}.{drift}"
        for name in names:
            data = {key: value for key, value in entries[name].data.items() if key != "best"}
            entries[name] = replace(
                entries[name], data=data | ({"best": best_scores[name]} if best_scores[name] else {})
            )
