"""Audits each suite of a stored run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import plural
from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.audit import write_audit
from pytest_llmeval.formats.stored_run import StoredRun
from pytest_llmeval.gate.judge_error import is_enough, visible_share
from pytest_llmeval.judge import editions
from pytest_llmeval.kinds.config import SUITE_SUFFIX
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.notice import Notice, note
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.report import SuiteReport
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import Audit, JudgeCounts
from pytest_llmeval.providers.service import Service
from pytest_llmeval.run.evaluator import Evaluator
from pytest_llmeval.suite.loading import load_suite, suites_in
from pytest_llmeval.suite.settings import Overrides
from pytest_llmeval.suite.suite import Suite
from pytest_llmeval.tools.audit.counting import TrialOutcomes, by_change, share_rejected
from pytest_llmeval.tools.audit.findings import AuditFindings, SuiteFindings
from pytest_llmeval.tools.audit.judge import measure_judge
from pytest_llmeval.tools.audit.noise import measure_flakiness, measure_sensitivity
from pytest_llmeval.tools.audit.trials import choose_good_results, run_trials
from pytest_llmeval.tools.session import Session


@dataclass(frozen=True)
class AuditOptions:
    overrides: Overrides
    sample: int
    seed: int
    min_caught: float
    drop: float
    suites: Sequence[str] = ()
    earlier: Sequence[StoredRun] = ()


def audit(stored: StoredRun, session: Session, options: AuditOptions) -> AuditFindings:
    suites = []
    notices = []
    for summary in _selected_suites(stored, options.suites):
        has_battles = any(result.opponent for result in _results_of(summary.name, stored))
        if has_battles or not summary.model_names:
            text = f"{summary.name} is not audited: battles and your own tests cannot be judged on other answers."
            notices.append(note("not-audited", text))
            continue
        suite = load_suite(_file_of(summary), options.overrides, session.catalog)
        suite.use_edition(summary.edition or editions.FIRST, session.catalog)
        suites.append(_audit_suite(summary.name, suite, stored.pairs_of(summary.name), session, options))
    if not suites:
        raise ConfigError(" ".join([f"{shown(stored.folder)} has no suite to audit.", *map(str, notices)]))
    for reason in session.broker.stop_reasons():
        notices.append(note("calls-stopped", reason))
    return AuditFindings(options.min_caught, suites, notices, session.broker.ledger.rows())


def _selected_suites(stored: StoredRun, names: Sequence[str]) -> list[SuiteReport]:
    if not names:
        return stored.report.suites
    known = {summary.name for summary in stored.report.suites}
    for name in names:
        if name not in known:
            raise ConfigError(f"{shown(stored.folder)} has no suite '{name}'. Check --suite.")
    return [summary for summary in stored.report.suites if summary.name in names]


def _results_of(name: str, stored: StoredRun) -> list[Result]:
    return [result for result in stored.results if result.suite == name]


def _file_of(summary: SuiteReport) -> Path:
    if summary.file and Path(summary.file).is_file():
        return Path(summary.file).resolve()
    ending = f"/{summary.name}{SUITE_SUFFIX}"
    candidates = [path for path in suites_in(Path.cwd()) if path.as_posix().endswith(ending)]
    if len(candidates) != 1:
        raise ConfigError(f"the file of the suite '{summary.name}' was not found. Run this where pytest ran.")
    return candidates[0]


def _audit_suite(name: str, suite: Suite, pairs: list[Pair], session: Session, options: AuditOptions) -> SuiteFindings:
    """`name` is the suite's in the stored run, where it may start with a folder."""
    results = [pair.now for pair in pairs]
    _enrol_judges(suite, session)
    chosen = choose_good_results(
        suite,
        [result for result in results if not suite.policy.is_further_try(result.repeat)],
        options.sample,
        options.seed,
    )
    evaluator = Evaluator(suite, session.broker, Baseline(suite.name))
    outcomes = TrialOutcomes(session.wait(run_trials(suite, evaluator, chosen)))

    notes = outcomes.notes()
    share = 1.0
    counts = session.wait(measure_judge(suite, session.broker, outcomes))
    if counts:
        is_own_judge = not options.overrides.judge
        if is_own_judge:
            write_audit(suite.audit_path, Audit(suite.judges.version, counts))
        if is_enough(counts):
            share = visible_share(counts)
        notes = _notes_on_judge(counts, suite.audit_path if is_own_judge else None) + notes

    earlier = []
    for run in options.earlier:
        earlier += _results_of(name, run)
    flakiness = measure_flakiness(pairs, earlier)
    return SuiteFindings(
        name=name,
        status=outcomes.status(options.min_caught),
        answers=len({trial.original.id for trial in outcomes.trials}),
        caught=share_rejected(outcomes.harmful),
        false_alarms=share_rejected(outcomes.harmless),
        by_damage=by_change(outcomes.harmful),
        by_harmless=by_change(outcomes.harmless),
        unscored=len(outcomes.unscored),
        flakiness=flakiness,
        sensitivity=measure_sensitivity(suite, results, flakiness.noise, share, options.drop),
        notes=notes,
    )


def _enrol_judges(suite: Suite, session: Session) -> None:
    """And the search that they use. The suite's models are never called, so they need no key or price."""
    services: list[Service[Any]] = list(suite.judges.members)
    if suite.search:
        services.append(suite.search)
    session.broker.ledger.require_a_price(services)
    for service in services:
        session.broker.enrol(service)


def _notes_on_judge(counts: JudgeCounts, written_to: Path | None) -> list[Notice]:
    sentences = []
    if is_enough(counts):
        sentences.append(f"The judge rejected {counts.rejected:,} of {plural(counts.bad, 'wrong answer')}.")
    for name, of_check in (counts.by_check or {}).items():
        if is_enough(of_check):
            sentences.append(
                f"On {name}, the judge failed {of_check.rejected:,} of {of_check.bad:,} that it should have."
            )
    if sentences and written_to:
        sentences.append(f"Commit {shown(written_to)}, and regression rules allow for that.")
    return [note("judge-measured", " ".join(sentences))] if sentences else []
