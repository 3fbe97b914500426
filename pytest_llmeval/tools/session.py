"""An engine with its services, for work that is no run of a suite."""

from collections.abc import Callable, Coroutine, Sequence
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from pytest_llmeval.calls.broker import EngineOptions
from pytest_llmeval.calls.engine import Engine
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.providers.apps.function import call_function
from pytest_llmeval.providers.worker_calls import Runner
from pytest_llmeval.suite.catalog import Catalog
from pytest_llmeval.suite.judges import seat_judges
from pytest_llmeval.suite.settings import Settings

T = TypeVar("T")


class Session(Engine):
    def __init__(self, options: EngineOptions, watch: Callable[[Engine], AbstractContextManager[object]]) -> None:
        """`watch` shows progress while the session waits."""
        super().__init__(options)
        self.catalog = Catalog()
        self._watch = watch

    def wait(self, work: Coroutine[Any, Any, T], runner: Runner = call_function) -> T:
        with self._watch(self):
            return super().wait(work, runner)

    def judge(self, settings: Settings, needed: Sequence[Judgement]) -> Judge:
        judges = seat_judges(settings, self.catalog, needed, "")
        for member in judges.members:
            self.broker.enrol(member)
        return Judge(self.broker, judges)
