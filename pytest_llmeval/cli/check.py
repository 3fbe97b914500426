"""`llmeval check`: is everything set up?"""

import argparse
import os
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pytest_llmeval.cli.calling import Caller, settings_with
from pytest_llmeval.cli.console import show
from pytest_llmeval.cli.main import USAGE_ERROR
from pytest_llmeval.core.errors import ConfigError, Unscored
from pytest_llmeval.core.files import shown
from pytest_llmeval.core.results import Result
from pytest_llmeval.core.text import plural
from pytest_llmeval.gate.baseline import read_baseline
from pytest_llmeval.judge.bench import Bench
from pytest_llmeval.judge.judge import Judge, settle
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.safe.judgements import SUPPORT
from pytest_llmeval.kinds.suite import load_suite
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.report.layout import wrapped
from pytest_llmeval.search.base import SearchEngine
from pytest_llmeval.service.base import Service
from pytest_llmeval.suite.cases import Case
from pytest_llmeval.suite.config import SUITE_SUFFIX
from pytest_llmeval.suite.settings import Overrides

_CASE = Case(id="check", question="What is two plus two? Answer in one word.")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=Path, default=[Path()], metavar="PATH", help="suites, or folders of them"
    )
    parser.add_argument("--offline", action="store_true", help="validate only, and call nothing")


def run(options: argparse.Namespace) -> int:
    # An empty cache, since a stored reply would prove nothing.
    with (
        tempfile.TemporaryDirectory() as cache,
        Caller(argparse.Namespace(cache=Path(cache), concurrency=4, max_calls=None)) as caller,
    ):
        checks = _Checks(caller)
        paths = [suite for path in options.paths for suite in _suites_in(path.resolve())]
        for path in paths:
            checks.validate(partial(checks.suite, path))
        checks.validate(partial(checks.settings, has_suites=bool(paths)))
        if checks.problems:
            show([f"{plural(len(checks.problems), 'problem')} to fix. No model was tried."])
            return USAGE_ERROR
        trials = {} if options.offline else checks.trials
        outcomes = caller.wait(settle(trial() for trial in trials.values()))
    for (service, role), outcome in zip(trials, outcomes, strict=True):
        name = f"{role} {service.label} ({service.name})"
        show(wrapped(f"{name}: {outcome}", "FIX  ", " " * 5) if isinstance(outcome, Unscored) else [f"ok   {name}"])
    failures = sum(isinstance(outcome, Unscored) for outcome in outcomes)
    show([f"{plural(failures, 'problem')} to fix." if failures else "All is well. Run `pytest --llmeval`."])
    return int(failures > 0)


def _suites_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(
            n
            for n in subfolders
            if not n.startswith(".") and n != "node_modules" and not Path(folder, n, "pyvenv.cfg").exists()
        )
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(SUITE_SUFFIX))


class _Checks:
    def __init__(self, caller: Caller) -> None:
        self.problems: set[str] = set()
        self.trials: dict[tuple[Service[Any], str], Callable[[], Awaitable[object]]] = {}
        self._caller = caller

    def validate(self, step: Callable[[], None]) -> None:
        try:
            step()
        except ConfigError as error:
            if str(error) not in self.problems:
                show([f"FIX  {error}"])
            self.problems.add(str(error))

    def suite(self, path: Path) -> None:
        suite = load_suite(path, Overrides(), self._caller.catalog)
        if suite.baseline_path.exists():
            read_baseline(suite.baseline_path)
        elif suite.config.baseline_rules:
            suite.notices.append("There is no baseline yet. Record one with --llmeval-update-baseline.")
        for model in suite.models.values():
            self._add(model, "model", partial(self._answer, model, _CASE if model.takes_prompts else suite.cases[0]))
        for judge in suite.bench.members:
            self._add(judge, "judge", partial(self._judge, judge))
        if suite.search:
            self._add(suite.search, "search", partial(self._search, suite.search))
        notices = (line for notice in suite.notices for line in wrapped(notice, " " * 5, " " * 5))
        show([f"ok   {shown(path)}: {plural(len(suite.items), 'item')}", *notices])

    def settings(self, has_suites: bool) -> None:
        """What no suite uses may still serve the user's own tests."""
        settings, catalog = settings_with(None), self._caller.catalog
        if settings.file is None and not has_suites:
            raise ConfigError("There is no llmeval.yaml and no suite here. Start with `llmeval init`.")
        catalog.check_keys(settings)
        for spec in settings.judge_specs():
            judge = catalog.model(spec, SUPPORT.role)
            self._add(judge, "judge", partial(self._judge, judge))
        tried = {service.label for service, _ in self.trials}
        for label, spec in settings.models.items():
            if label not in tried and not spec.has_unset_variable:
                model = catalog.service("providers", spec)
                if model.stored and "answer" in (model.roles or ["answer"]):
                    self._add(model, "model", partial(self._answer, model, _CASE))
        if settings.search:
            search = catalog.search(settings.search)
            self._add(search, "search", partial(self._search, search))

    def _add(self, service: Service[Any], role: str, trial: Callable[[], Awaitable[object]]) -> None:
        self._caller.broker.enrol(service)
        self.trials.setdefault((service, role), trial)

    def _evaluation(
        self,
        judge: Provider[Any] | None = None,
        models: dict[str, Provider[Any]] | None = None,
        search: SearchEngine[Any] | None = None,
    ) -> Evaluation:
        bench = Bench({SUPPORT.role: [judge]} if judge else {}, {}, "")
        return Evaluation(
            Result("", "", "", ""), self._caller.broker, Judge(self._caller.broker, bench), models or {}, search
        )

    async def _answer(self, model: Provider[Any], case: Case) -> object:
        return await self._evaluation(models={"": model}).answer("", case, [{"role": "user", "content": case.question}])

    async def _judge(self, judge: Provider[Any]) -> object:
        return await self._evaluation(judge).ask(
            SUPPORT, claim="The shop opens at nine.", evidence="The shop is open from nine to five."
        )

    async def _search(self, search: SearchEngine[Any]) -> object:
        return await self._evaluation(search=search).search("water")
