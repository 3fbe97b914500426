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

_MODULE_OF = {
    "evaluate": "api",
    "Reply": "model.calls",
    "Request": "model.calls",
    "CallError": "core.errors",
    "ConfigError": "core.errors",
    "FatalError": "core.errors",
    "RateLimited": "core.errors",
    "TransientError": "core.errors",
    "Unscored": "core.errors",
    "Judgement": "judge.judgement",
    "ANSWERABLE": "judge.prompts.answers",
    "Item": "kinds.base",
    "Kind": "kinds.base",
    "Case": "kinds.case",
    "SuiteConfig": "kinds.config",
    "Evaluation": "kinds.evaluation",
    "Metric": "model.metric",
    "JudgeError": "plugin.fixture",
    "LLMEval": "plugin.fixture",
    "Verdict": "plugin.fixture",
    "Provider": "providers.base",
    "ProviderOptions": "providers.base",
    "Hit": "search.base",
    "SearchEngine": "search.base",
    "SearchOptions": "search.base",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
