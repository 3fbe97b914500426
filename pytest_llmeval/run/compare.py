"""The gate between stored runs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.gate.decision import SuiteRun
from pytest_llmeval.gate.gate import Conditions
from pytest_llmeval.kinds.config import Rule
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.result import Result
from pytest_llmeval.run.absent import removed_cases
from pytest_llmeval.run.baselines import baseline_in
from pytest_llmeval.run.setup import differences
from pytest_llmeval.run.store import StoredRun
from pytest_llmeval.run.summarise import build_report, restore_suites


@dataclass
class Compared:
    runs: Sequence[StoredRun]
    names: Sequence[str]
    report: Json
    results: list[Result]
    """The last run's, each with its baseline from the run before."""

    def history(self) -> list[Json]:
        """Each run, with what changed since the one before."""
        setups = [{suite["name"]: suite.get("setup", {}) for suite in run.report["suites"]} for run in self.runs]
        return [
            {
                "name": name,
                **{key: run.report.get(key) for key in ("created", "commit", "status")},
                "changes": [
                    {**change, "suite": suite}
                    for suite, setup in now.items()
                    for change in differences(then.get(suite, {}), setup)
                ],
            }
            for name, run, then, now in zip(self.names, self.runs, [{}, *setups], setups, strict=False)
        ]


def compare(runs: Sequence[StoredRun], names: Sequence[str]) -> Compared:
    report, suites = _gate_between(*runs[-2:])
    if not suites:
        raise ConfigError(
            f"{runs[-2].folder} and {runs[-1].folder} have no suite in common. Compare runs of the same suites."
        )
    if len(runs) > 2:
        _add_drift(report, _gate_between(runs[0], runs[-1])[0], names[0])
    present = [{suite["name"] for suite in run.report["suites"]} for run in runs]
    for suite in sorted(set.union(*present) - set.intersection(*present)):
        lacking = ", ".join(name for name, own in zip(names, present, strict=True) if suite not in own)
        compared = "" if suite in present[-1] & present[-2] else ", and so is not compared"
        report["reach"].insert(0, f"{suite} is not in {lacking}{compared}.")
    for each in report["suites"]:
        each["since_baseline"]["run"] = names[-2]
    return Compared(runs, names, report, [result for suite in suites for result in suite.results])


def _add_drift(report: Json, since_first: Json, first: str) -> None:
    """Small steps add up. Only a failure counts, since an old run may differ in ways that settle nothing."""
    suites = {suite["name"]: suite for suite in report["suites"]}
    for drift in (each for each in since_first["suites"] if each["name"] in suites):
        suite = suites[drift["name"]]
        already = {gate["id"] for gate in suite["gates"] if gate["status"] == "failed"}
        for gate in drift["gates"]:
            if gate["status"] == "failed" and gate["id"] not in already:
                suite["gates"].append(gate := {**gate, "id": f"{gate['id']}-since-{first}", "since_first": True})
                suite["status"] = report["status"] = "failed"
                report["reasons"].insert(0, f"{suite['name']}: {gate['id']} failed: {gate['reason']}.")
            else:
                suite["notes"].append(f"Against {first}, {gate['id']} is {gate['status']}: {gate['reason']}.")
        if not drift["gates"]:
            suite["notes"].append(f"It cannot be compared with {first}, which had another judge.")


def _gate_between(earlier: StoredRun, later: StoredRun) -> tuple[Json, list[SuiteRun]]:
    before = {run.name: run for run in restore_suites(earlier)}
    runs = [
        run
        for run in restore_suites(later)
        if run.name in before and before[run.name].kind.config.kind == run.kind.config.kind
    ]
    troubles = list(later.report["troubles"])
    if earlier.report.get("passed_early") or later.report.get("passed_early"):
        troubles.append("One of the runs passed early, so most of its cases never ran.")
    if gone := sorted(before.keys() - {run.name for run in runs}):
        troubles.append(f"The later run lacks the suite {', '.join(gone)}, which may have got worse unseen.")
    for run in runs:
        _pair(run, earlier)
        run.former = {"model": gone} if (gone := sorted(before[run.name].models.keys() - run.models)) else {}
        rules = run.kind.config.baseline_rules or _default_rules(run)
        pairs = [(each, each.baseline) for each in run.counted if each.baseline and each.baseline.outcome != "skipped"]
        if not all(now.is_judged_like(then) for now, then in pairs):
            rules = {}
            troubles.append(
                f"{run.name}: the two runs had different judges or judge prompts, so their scores do not compare. "
                f"`pytest --llmeval --llmeval-baseline={earlier.folder}` judges the earlier answers again."
            )
        run.kind.config = run.kind.config.model_copy(update={"gate": rules})
    facts: Json = {"usage": [], "replay": None, "notices": [], "commit": later.report.get("commit")}
    return build_report(runs, Conditions(troubles=troubles), facts), runs


def _pair(run: SuiteRun, earlier: StoredRun) -> None:
    _, entries, run.recorded = baseline_in(earlier, run.name)
    was_good = {name for name, each in entries.items() if each.outcome == "good"}
    further: dict[object, list[Result]] = defaultdict(list)
    for each in entries.values() if run.kind.config.top_up > 1 else ():
        further[each.model, each.prompt, each.case] += [each] * (each.repeat >= run.kind.config.repeats)
    run.results = [
        replace(
            each,
            baseline=entries.get(each.id),
            later_baselines=further.pop((each.model, each.prompt, each.case), []),
            critical=each.critical and each.id in was_good,
        )
        for each in run.results
    ]
    run.has_baseline, run.removed = True, removed_cases(entries.values(), {result.case for result in run.results})


def _default_rules(run: SuiteRun) -> dict[str, list[Rule]]:
    """For a suite whose gate has no rule about a baseline: its leading scores must not regress."""
    scored = {name for result in run.results for name in result.scores}
    leading = run.kind.metrics()[: run.kind.headline]
    names = {
        metric.compared_by or metric.name
        for metric in leading
        if metric.compared_by or (metric.name in scored and metric.scale[1] < float("inf"))
    }
    return {name: [Rule(regression=True)] for name in sorted(names)}
