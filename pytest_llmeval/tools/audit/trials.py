"""Mutation testing for a suite: damages answers that were judged good, and has the suite judge them again."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest, plural, shorten
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.fields import to_alternatives
from pytest_llmeval.formats.audit import write_audit
from pytest_llmeval.formats.stored_run import StoredRun
from pytest_llmeval.gate.judge_error import FEWEST_OF_EACH
from pytest_llmeval.gate.rules import rule_tests
from pytest_llmeval.judge import editions
from pytest_llmeval.kinds.base import Item
from pytest_llmeval.kinds.config import SUITE_SUFFIX
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.decision import worst
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.report import SuiteReport
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import Audit, JudgeCounts, SuiteInfo, SuiteRun
from pytest_llmeval.run.evaluator import Evaluator
from pytest_llmeval.stats import intervals
from pytest_llmeval.stats.agreement import informedness
from pytest_llmeval.suite.settings import Overrides
from pytest_llmeval.suite.suite import Suite, load_suite, suites_in
from pytest_llmeval.tools.audit.damage import HARMLESS, REMEDIES, TO_TOOL_CALLS, WRONG_ANSWERS, Change, Target
from pytest_llmeval.tools.audit.steadiness import ASSUMED_NOISE, reach, steadiness
from pytest_llmeval.tools.session import Session

_EXAMPLES, _LONGEST_EXAMPLE = 2, 600
_GOOD = {"answerable": "correct", "unanswerable": "abstained", "snapshot": "pass"}
"""The judgements of correctness, and the verdict by which each accepts."""


@dataclass(frozen=True)
class AuditOptions:
    overrides: Overrides
    sample: int
    seed: int
    min_caught: float
    drop: float
    suites: Sequence[str] = ()
    earlier: Sequence[StoredRun] = ()


@dataclass(eq=False)
class _Trial:
    change: Change
    original: Result
    changed: Result
    is_noticed: bool
    """Whether it would count against the gate. A check that no rule reads stops nothing."""


def audit(stored: StoredRun, session: Session, options: AuditOptions) -> Json:
    suites, skipped = [], []
    for name in set(options.suites) - {each.name for each in stored.report.suites}:
        raise ConfigError(f"{shown(stored.folder)} has no suite '{name}'. Check --suite.")
    for summary in (each for each in stored.report.suites if each.name in (options.suites or [each.name])):
        name = summary.name
        results = [each for each in stored.results if each.suite == name]
        if not summary.model_names or any(each.opponent for each in results):
            skipped.append(f"{name} is not audited: battles and your own tests cannot be judged on other answers.")
            continue
        suite = load_suite(_file_of(summary), options.overrides, session.catalog)
        suite.use_edition(summary.edition or editions.FIRST, session.catalog)
        earlier = [each for run in options.earlier for each in run.results if each.suite == name]
        suites.append({"name": name, **_audit_suite(suite, stored.pairs_of(name), earlier, session, options)})
    if not suites:
        raise ConfigError(" ".join([f"{shown(stored.folder)} has no suite to audit.", *skipped]))
    return {
        "status": worst(suite["status"] for suite in suites),
        "min_caught": options.min_caught,
        "suites": suites,
        "notices": [*skipped, *session.broker.stop_reasons()],
        "usage": [asdict(row) for row in session.broker.ledger.rows()],
    }


def _file_of(summary: SuiteReport) -> Path:
    if summary.file and Path(summary.file).is_file():
        return Path(summary.file).resolve()
    ending = f"/{summary.name}{SUITE_SUFFIX}"
    if len(found := [path for path in suites_in(Path.cwd()) if path.as_posix().endswith(ending)]) != 1:
        raise ConfigError(f"the file of the suite '{summary.name}' was not found. Run this where pytest ran.")
    return found[0]


def _audit_suite(
    suite: Suite, pairs: list[Pair], earlier: list[Result], session: Session, options: AuditOptions
) -> Json:
    results = [pair.now for pair in pairs]
    judging = [*suite.judges.members, *filter(None, [suite.search])]
    session.broker.ledger.require_a_price(judging)
    for service in judging:
        session.broker.enrol(service)
    trials = session.wait(
        _try_all(suite, Evaluator(suite, session.broker, Baseline(suite.name)), _chosen(suite, results, options))
    )
    scored = [each for each in trials if each.changed.outcome in ("good", "bad")]
    harmful, harmless = ([each for each in scored if (each.change in HARMLESS) == side] for side in (False, True))
    caught, steady = _share(harmful), steadiness(pairs, earlier)
    missing = [each for each in trials if each not in scored]
    sight, notes = _measure_judge(suite, scored, is_whole=not missing, keeps=not options.overrides.judge)
    if unwatched := sum(each.changed.outcome == "bad" and not each.is_noticed for each in harmful):
        notes.append(f"{unwatched:,} of those missed are marked bad, but no rule reads that score. Add one to `gate`.")
    if missing:
        notes.append(f"{len(missing):,} unscored, and in no figure: {missing[0].changed.reason}")
    if not trials:
        notes.append("No answer of this run is judged good by the suite as it now stands, so none could be damaged.")
    noticed, due = sum(each.is_noticed for each in harmful), sum(each.change not in HARMLESS for each in trials)
    fails = noticed + due - len(harmful) < options.min_caught * due
    noise = steady["noise"]["value"] if steady["noise"] else ASSUMED_NOISE
    return {
        "status": "failed"
        if fails
        else "passed"
        if harmful and noticed >= options.min_caught * due
        else "inconclusive",
        "answers": len({each.original.id for each in trials}),
        "caught": caught,
        "false_alarms": _share(harmless),
        "by_damage": _by_change(harmful, wants_notice=True),
        "by_harmless": _by_change(harmless, wants_notice=False),
        "unscored": len(missing),
        **steady,
        **reach(suite.config, results, noise, 1.0 if sight is None else sight, options.drop),
        "notes": notes,
    }


def _chosen(suite: Suite, results: list[Result], options: AuditOptions) -> list[tuple[Item, Result]]:
    """A model that the command line named for that run stands in the place of one of the suite's own."""
    items = {item.id: item for item in suite.items}
    alike = {(item.case.id, item.prompt, item.repeat): item for item in suite.items if item.case}
    chosen: dict[str, tuple[Item, Result]] = {}
    for result in sorted(results, key=lambda each: digest(options.seed, each.id)):
        item = items.get(result.id) or alike.get((result.case, result.prompt, result.repeat))
        if not (item and result.outcome == "good" and result.answers) or getattr(item.case, "simulate", None):
            continue
        answers = [
            replace(each, model=item.model, name=item.model + each.name.removeprefix(result.model))
            for each in result.answers
        ]
        chosen.setdefault(result.case, (item, replace(result, answers=answers)))
    return list(chosen.values())[: options.sample]


def _target(item: Item, result: Result, at: int) -> Target:
    sample, case = result.answers[at], item.case
    context = "\n".join(getattr(case, "context", ()) if sample.context is None else sample.context)
    reference = to_alternatives(getattr(case, "reference", None)) if len(result.answers) == 1 else ""
    declines = getattr(case, "answerable", True) is False
    return Target(
        sample, sample.asked or result.question, reference, context, declines, "constraint_rate" in result.scores
    )


async def _try_all(suite: Suite, evaluator: Evaluator, chosen: list[tuple[Item, Result]]) -> list[_Trial]:
    lasts = [_target(item, result, -1) for item, result in chosen]

    async def try_one(number: int, item: Item, stored: Result) -> list[_Trial]:
        original = await evaluator.score_answers(item, stored.answers)
        if original.outcome == "bad":  # the suite has changed since that run
            return []
        others, changed = [*lasts[number + 1 :], *lasts[:number]], {}
        for change in (*REMEDIES, *HARMLESS):
            calling = [at for at, each in enumerate(stored.answers) if each.tool_calls]
            at = calling[-1] if calling and change in TO_TOOL_CALLS else len(stored.answers) - 1
            if sample := change(replace(_target(item, stored, at), others=others)):
                changed[change] = replace(stored, answers=[*stored.answers[:at], sample, *stored.answers[at + 1 :]])
        if original.outcome != "good":
            return [_Trial(change, original, original, False) for change in changed]
        judged = await asyncio.gather(*(evaluator.score_answers(item, each.answers) for each in changed.values()))
        return [_compared(suite, change, original, each) for change, each in zip(changed, judged, strict=True)]

    tried = await asyncio.gather(*(try_one(number, *each) for number, each in enumerate(chosen)))
    return [trial for own in tried for trial in own]


def _compared(suite: Suite, change: Change, original: Result, changed: Result) -> _Trial:
    def fell(name: str) -> bool:
        metric, then, now = suite.metrics[name], original.scores.get(name), changed.scores.get(name)
        if metric.tries:
            return changed.outcome == "bad"
        if then is None or now is None:
            return False
        span = metric.scale[1] - metric.scale[0] if metric.scale[1] < float("inf") else abs(then)
        return (now - then if metric.lower_is_better else then - now) > span * 0.15

    run = SuiteRun(SuiteInfo(name=suite.name, total=1), [Pair(changed)], suite.metrics, suite.policy)
    is_gated = any(test.results and fell(test.metric.name) for test in rule_tests(run))
    stands_alone = not suite.config.gate or changed.critical
    return _Trial(change, original, changed, is_gated or (stands_alone and changed.outcome == "bad"))


def _share(trials: Sequence[_Trial]) -> Json:
    return asdict(intervals.rate([float(each.is_noticed) for each in trials], [each.original.case for each in trials]))


def _by_change(trials: Sequence[_Trial], wants_notice: bool) -> Json:
    found = {}
    for change in (*REMEDIES, *HARMLESS):
        if own := [each for each in trials if each.change is change]:
            examples = [_example(each) for each in own if each.is_noticed != wants_notice][:_EXAMPLES]
            found[change.__name__] = {**_share(own), "examples": examples, "remedy": REMEDIES.get(change)}
    return found


def _example(trial: _Trial) -> Json:
    def done(result: Result) -> str:
        calls = ", ".join(call["name"] for answer in result.answers for call in answer.tool_calls)
        return shorten(f"{result.answers[-1].text}{f' [called {calls}]' * bool(calls)}", _LONGEST_EXAMPLE)

    texts = {"question": trial.original.question, "reason": trial.changed.reason}
    return {
        "case": trial.original.case,
        "answer": done(trial.original),
        "changed": done(trial.changed),
        **{name: shorten(text, _LONGEST_EXAMPLE) for name, text in texts.items()},
    }


def _measure_judge(
    suite: Suite, trials: Sequence[_Trial], is_whole: bool, keeps: bool
) -> tuple[float | None, list[str]]:
    """Only a judge that is asked whether answers are right can be blamed for passing wrong ones."""

    def verdicts(changes: Sequence[Change]) -> list[bool]:
        given = (each.changed.evidence.get("verdicts", ()) for each in trials if each.change in changes)
        asked = ([each for each in own if each["judgement"] in _GOOD] for own in given)
        return [all(each["verdict"] == _GOOD[each["judgement"]] for each in own) for own in asked if own]

    good, bad = verdicts(HARMLESS), verdicts(WRONG_ANSWERS)
    if min(len(good), len(bad)) < FEWEST_OF_EACH or not is_whole:
        return None, []
    counts = JudgeCounts(sum(good), len(good), bad.count(False), len(bad))
    found = f"The judge rejected {counts[2]:,} of {plural(len(bad), 'wrong answer')}."
    if keeps:
        write_audit(suite.audit_path, Audit(suite.judges.version, counts))
        found += f" Commit {shown(suite.audit_path)}, and regression rules allow for that."
    return informedness(*counts), [found]
