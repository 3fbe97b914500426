"""Validates settings and suites, and tries each service once."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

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
from pytest_llmeval.suite.loading import load_suite, suites_in
from pytest_llmeval.suite.settings import Overrides, load_settings
from pytest_llmeval.suite.suite import Suite
from pytest_llmeval.tools.session import Session

_CASE = Case(id="check", question="What is two plus two? Answer in one word.")
_Attempt = Callable[[], Awaitable[object]]


class _Use(NamedTuple):
    service: Service[Any]
    role: str

    def __str__(self) -> str:
        return f"{self.role} {self.service.label} ({self.service.name})"


class Preflight:
    def __init__(self, session: Session, paths: Sequence[Path]) -> None:
        """The session's cache should be empty, since a stored reply would prove nothing."""
        self.suites: dict[Path, Suite] = {}
        self.problems: list[str] = []
        self._session = session
        self._attempts: dict[_Use, _Attempt] = {}
        files: list[Path] = []
        for path in paths:
            files += suites_in(path.resolve())
        for file in files:
            with self._noting_problem():
                self._check_suite(file)
        if not files or any(path.resolve() == Path.cwd().resolve() for path in paths):
            with self._noting_problem():
                self._check_settings(has_suites=bool(files))

    def try_services(self) -> dict[str, Unscored | None]:
        """By each service's role and name, why it failed, if it did."""
        outcomes = self._session.wait(settle(attempt() for attempt in self._attempts.values()))
        failures = {}
        for use, outcome in zip(self._attempts, outcomes, strict=True):
            failures[str(use)] = outcome if isinstance(outcome, Unscored) else None
        return failures

    @contextmanager
    def _noting_problem(self) -> Iterator[None]:
        """A mistake in the settings is met again by every suite, and is listed once."""
        try:
            yield
        except ConfigError as error:
            if str(error) not in self.problems:
                self.problems.append(str(error))

    def _check_suite(self, path: Path) -> None:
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

    def _check_settings(self, has_suites: bool) -> None:
        """What no suite uses may still serve the user's own tests."""
        settings = load_settings(Path.cwd(), Overrides())
        catalog = self._session.catalog
        if settings.file is None and not has_suites:
            raise ConfigError("There is no llmeval.yaml and no suite here. Start with `llmeval init`.")
        catalog.check_keys(settings)
        for spec in settings.judge_specs():
            self._add_judge(catalog.model(spec, SUPPORT.role))
        tried = {use.service.label for use in self._attempts}
        for label, spec in settings.models.items():
            if label in tried or spec.has_unset_variable:
                continue
            model = catalog.service("providers", spec)
            can_answer = not model.roles or "answer" in model.roles
            if model.stored and can_answer:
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

    def _add(self, service: Service[Any], role: str, attempt: _Attempt) -> None:
        self._session.broker.enrol(service)
        self._attempts.setdefault(_Use(service, role), attempt)
