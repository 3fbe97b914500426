"""Validates settings and suites, and tries each service once."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pytest_llmeval.baseline.edition import edition_for
from pytest_llmeval.baseline.find import stored_baseline
from pytest_llmeval.core.errors import ConfigError, Unscored
from pytest_llmeval.judge.judge import Judge, settle
from pytest_llmeval.judge.panels import Panels
from pytest_llmeval.judge.prompts.facts import SUPPORT
from pytest_llmeval.kinds.case import Case
from pytest_llmeval.kinds.evaluation import request_for
from pytest_llmeval.model.notice import note
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.providers.service import Service
from pytest_llmeval.search.base import SearchEngine, search_request
from pytest_llmeval.suite.settings import Overrides, load_settings
from pytest_llmeval.suite.suite import Suite, load_suite, suites_in
from pytest_llmeval.tools.session import Session

_CASE = Case(id="check", question="What is two plus two? Answer in one word.")


class Preflight:
    def __init__(self, session: Session, paths: Sequence[Path]) -> None:
        """The session's cache should be empty, since a stored reply would prove nothing."""
        self.suites: dict[Path, Suite] = {}
        self.problems: dict[str, None] = {}
        self._session = session
        self._trials: dict[tuple[Service[Any], str], Callable[[], Awaitable[object]]] = {}
        files = [file for path in paths for file in suites_in(path.resolve())]
        for step in (*(partial(self._suite, file) for file in files), partial(self._settings, bool(files))):
            try:
                step()
            except ConfigError as error:
                self.problems.setdefault(str(error))

    def try_services(self) -> dict[str, Unscored | None]:
        outcomes = self._session.wait(settle(trial() for trial in self._trials.values()))
        return {
            f"{role} {service.label} ({service.name})": outcome if isinstance(outcome, Unscored) else None
            for (service, role), outcome in zip(self._trials, outcomes, strict=True)
        }

    def _suite(self, path: Path) -> None:
        suite = load_suite(path, Overrides(), self._session.catalog)
        suite.use_edition(edition_for(stored_baseline(suite)), self._session.catalog)
        if suite.policy.baseline_rules and not suite.baseline_path.exists():
            missing = "There is no baseline yet. Record one with --llmeval-update-baseline."
            suite.notices.append(note("no-baseline", missing))
        for model in suite.models.values():
            self._add_model(model, _CASE if model.takes_prompts else suite.cases[0])
        for judge in suite.judges.members:
            self._add_judge(judge)
        if suite.search:
            self._add_search(suite.search)
        self.suites[path] = suite

    def _settings(self, has_suites: bool) -> None:
        """What no suite uses may still serve the user's own tests."""
        settings, catalog = load_settings(Path.cwd(), Overrides()), self._session.catalog
        if settings.file is None and not has_suites:
            raise ConfigError("There is no llmeval.yaml and no suite here. Start with `llmeval init`.")
        catalog.check_keys(settings)
        for spec in settings.judge_specs():
            self._add_judge(catalog.model(spec, SUPPORT.role))
        tried = {service.label for service, _ in self._trials}
        for label, spec in settings.models.items():
            if label not in tried and not spec.has_unset_variable:
                model = catalog.service("providers", spec)
                if model.stored and "answer" in (model.roles or ["answer"]):
                    self._add_model(model, _CASE)
        if settings.search:
            self._add_search(catalog.search(settings.search))

    def _add_model(self, model: Provider[Any], case: Case) -> None:
        request = request_for(model, case, [{"role": "user", "content": case.question}])
        self._add(model, "model", partial(self._session.broker.call, model, request, "answer"))

    def _add_judge(self, member: Provider[Any]) -> None:
        judge = Judge(self._session.broker, Panels({SUPPORT.role: [member]}, {}, ""))
        inputs = {"claim": "The shop opens at nine.", "evidence": "The shop is open from nine to five."}
        self._add(member, "judge", partial(judge.ask, SUPPORT, inputs))

    def _add_search(self, search: SearchEngine[Any]) -> None:
        self._add(search, "search", partial(self._session.broker.call, search, search_request("water"), "search"))

    def _add(self, service: Service[Any], role: str, trial: Callable[[], Awaitable[object]]) -> None:
        self._session.broker.enrol(service)
        self._trials.setdefault((service, role), trial)
