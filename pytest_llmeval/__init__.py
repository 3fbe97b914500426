"""The public API. Names load on first use, so that an installed plugin costs an ordinary run nothing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_llmeval.core.calls import Reply, Request
    from pytest_llmeval.core.errors import CallError, ConfigError, FatalError, TransientError, Unscored
    from pytest_llmeval.harness.fixture import JudgeError, LLMEval, Verdict
    from pytest_llmeval.judge.judgement import Judgement
    from pytest_llmeval.kinds.base import Item, Kind
    from pytest_llmeval.kinds.evaluation import Evaluation
    from pytest_llmeval.kinds.metrics import Metric
    from pytest_llmeval.kinds.trag.judgements import ANSWERABLE
    from pytest_llmeval.providers.base import Provider, ProviderOptions
    from pytest_llmeval.search.base import Hit, SearchEngine, SearchOptions
    from pytest_llmeval.suite.cases import Case
    from pytest_llmeval.suite.config import SuiteConfig

__all__ = [
    "ANSWERABLE",
    "CallError",
    "Case",
    "ConfigError",
    "Evaluation",
    "FatalError",
    "Hit",
    "Item",
    "JudgeError",
    "Judgement",
    "Kind",
    "LLMEval",
    "Metric",
    "Provider",
    "ProviderOptions",
    "Reply",
    "Request",
    "SearchEngine",
    "SearchOptions",
    "SuiteConfig",
    "TransientError",
    "Unscored",
    "Verdict",
]

_HOMES = {
    "core.calls": ("Reply", "Request"),
    "core.errors": ("CallError", "ConfigError", "FatalError", "TransientError", "Unscored"),
    "harness.fixture": ("JudgeError", "LLMEval", "Verdict"),
    "judge.judgement": ("Judgement",),
    "kinds.base": ("Item", "Kind"),
    "kinds.evaluation": ("Evaluation",),
    "kinds.metrics": ("Metric",),
    "kinds.trag.judgements": ("ANSWERABLE",),
    "providers.base": ("Provider", "ProviderOptions"),
    "search.base": ("Hit", "SearchEngine", "SearchOptions"),
    "suite.cases": ("Case",),
    "suite.config": ("SuiteConfig",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
