"""What a run leaves behind besides its report: battle logs, baselines and a recording."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_llmeval.baseline.accept import accept_removal, reason_for_removal, suite_at
from pytest_llmeval.baseline.setup import commit_at
from pytest_llmeval.baseline.update import update_baseline
from pytest_llmeval.calls.engine import Engine
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.model.notice import note
from pytest_llmeval.model.report import RunInfo
from pytest_llmeval.run.conclusion import FinishedSuite
from pytest_llmeval.run.plan import Plan
from pytest_llmeval.run.untouched import untouched_suites
from pytest_llmeval.suite.suite import Suite


def write_files(plan: Plan, engine: Engine, finished: dict[Suite, FinishedSuite], is_whole: bool) -> list[str]:
    """Returns what went wrong. `is_whole` says that nothing cut the run short."""
    troubles: list[str] = []
    reason = plan.options.accepting
    runs = {suite: done.run for suite, done in finished.items()}
    untouched = untouched_suites(runs, plan.baselines.own) if reason else set()
    for suite, done in finished.items():
        with _noting_failure(troubles):
            suite.kind.finish(suite, done.run.results)
        if plan.options.updating and (suite.cases or suite.policy.is_gated):
            with _noting_failure(troubles):
                own = plan.baselines.own[suite]
                its_reason = None if suite in untouched else reason
                done.update = update_baseline(suite, done.run, own, its_reason, bool(plan.options.overrides.labels))
                if done.update.is_mixed and is_whole:
                    troubles.append(
                        f"The update of {suite.name} lacks some rounds, and keeps older tries. Run it again."
                    )
    for path in plan.baselines.removed_suites:
        with _noting_failure(troubles):
            if reason and reason_for_removal(path) is None:
                accept_removal(path, reason)
    if engine.broker.recorder:
        has_every_suite = len(finished) == len(plan.suites.loaded)
        with _noting_failure(troubles):
            engine.broker.recorder.save(is_whole and has_every_suite and all(map(_has_every_item, finished.values())))
    return troubles


def _has_every_item(suite: FinishedSuite) -> bool:
    results = suite.run.results
    return (
        suite.run.info.has_all_its_rounds
        and len(results) == suite.run.info.total
        and all(result.outcome != "unscored" for result in results)
    )


@contextmanager
def _noting_failure(troubles: list[str]) -> Iterator[None]:
    """One file that cannot be written must not cost the run its report."""
    try:
        yield
    except (OSError, ConfigError) as error:
        troubles.append(f"A file could not be written: {error}")


def info_of(plan: Plan, engine: Engine, seconds: float) -> RunInfo:
    notices = list(engine.notices)
    for suite in sorted(plan.totals, key=lambda suite: suite.name):
        notices += [note("model-note", service.options.note) for service in suite.services if service.options.note]
    replay = plan.options.engine.replay
    return RunInfo(
        seconds=round(seconds, 3),
        replay=replay.name if replay else None,
        commit=commit_at(Path.cwd()),
        fingerprint=plan.fingerprint,
        oldest_answer=engine.broker.oldest_answer,
        usage=engine.broker.ledger.rows(),
        loads=engine.resources.model_queue.loads,
        stop_messages=engine.broker.stop_messages(),
        notices=notices,
        removed_suites={suite_at(path): reason_for_removal(path) for path in plan.baselines.removed_suites},
    )
