"""The public API. Names load on first use, so that an installed plugin costs an ordinary run nothing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_llmeval.api import evaluate
    from pytest_llmeval.core.errors import CallError, ConfigError, FatalError, RateLimited, TransientError, Unscored
    from pytest_llmeval.judge.judgement import Judgement
    from pytest_llmeval.judge.prompts.answers import ANSWERABLE
    from pytest_llmeval.kinds.base import Item, Kind
    from pytest_llmeval.kinds.case import Case
    from pytest_llmeval.kinds.config import SuiteConfig
    from pytest_llmeval.kinds.evaluation import Evaluation
    from pytest_llmeval.model.calls import Reply, Request
    from pytest_llmeval.model.metric import Metric
    from pytest_llmeval.plugin.fixture import JudgeError, LLMEval, Verdict
    from pytest_llmeval.providers.base import Provider, ProviderOptions
    from pytest_llmeval.search.base import Hit, SearchEngine, SearchOptions

_HOMES = {
    "api": ("evaluate",),
    "model.calls": ("Reply", "Request"),
    "core.errors": ("CallError", "ConfigError", "FatalError", "RateLimited", "TransientError", "Unscored"),
    "judge.judgement": ("Judgement",),
    "judge.prompts.answers": ("ANSWERABLE",),
    "kinds.base": ("Item", "Kind"),
    "kinds.case": ("Case",),
    "kinds.config": ("SuiteConfig",),
    "kinds.evaluation": ("Evaluation",),
    "model.metric": ("Metric",),
    "plugin.fixture": ("JudgeError", "LLMEval", "Verdict"),
    "providers.base": ("Provider", "ProviderOptions"),
    "search.base": ("Hit", "SearchEngine", "SearchOptions"),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
