"""All that knows pytest. Without --llmeval, nothing here imports more than pytest."""

import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from typing import TYPE_CHECKING, Any

import pytest

from pytest_llmeval.plugin.flags import add_flags, is_updating, require_main_flag

if TYPE_CHECKING:
    from syrupy.assertion import SnapshotAssertion

    from pytest_llmeval.plugin.fixture import LLMEval

_NOT_ASKED = "an eval: run it with --llmeval"
_NEVER_TESTS = ("pytest_llmeval.", "anyio.", "asyncio.", "chardet.", "jinja2.", "numpy.", "pydantic.", "yaml.")


class _PlainImports:
    """pytest would rewrite every module of a plugin's package, ignoring the bytecode made at install. That takes a
    second on each run that cannot cache the result. Even to pass a module over takes it time, and none of these has
    a test's assertion."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name.startswith(_NEVER_TESTS):
            return PathFinder.find_spec(name, path)
        return None


def pytest_addoption(parser: pytest.Parser) -> None:
    add_flags(parser)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if early_config.known_args_namespace.llmeval:
        sys.meta_path.insert(0, _PlainImports)
        early_config.add_cleanup(lambda: sys.meta_path.remove(_PlainImports))
        from pytest_llmeval.plugin.ending import clear_last_report

        with suppress(TypeError):  # an ini option of the wrong type is reported later
            clear_last_report(early_config)
        if is_updating(early_config.known_args_namespace):
            from pytest_llmeval.providers.apps.watching import WATCHER

            WATCHER.watch(early_config.rootpath)  # answers may quote a private file that a conftest.py has read


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "llmeval(cases=None, gate=None): an eval, which runs only with --llmeval")
    if config.getoption("llmeval"):
        from pytest_llmeval.plugin.wiring import register

        register(config)
    else:
        require_main_flag(config)


def pytest_itemcollected(item: pytest.Item) -> None:
    if "llmeval" in getattr(item, "fixturenames", ()):
        item.add_marker("llmeval")
    if not item.config.option.llmeval and item.get_closest_marker("llmeval"):
        item.add_marker(pytest.mark.skip(_NOT_ASKED))


@pytest.fixture
def llmeval(request: pytest.FixtureRequest) -> "LLMEval":
    """Judge assertions: assert_correct, assert_abstains, assert_rubric, assert_factual and assert_better."""
    if not request.config.option.llmeval:
        pytest.skip(_NOT_ASKED)
    from pytest_llmeval.plugin.own_tests import fixture_for

    return fixture_for(request.node)


@pytest.fixture
def llm_snapshot(llmeval: "LLMEval", snapshot: "SnapshotAssertion") -> "SnapshotAssertion":
    """`assert answer == llm_snapshot` passes while the judge finds the meaning unchanged."""
    from pytest_llmeval.plugin.snapshot import MeaningExtension

    assertion = snapshot.use_extension(MeaningExtension)
    assertion.extension.llmeval = llmeval  # type: ignore[attr-defined]
    return assertion
