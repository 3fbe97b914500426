"""However a run ends, it leaves no earlier run's report behind, and the process exits."""

import atexit
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from pytest_llmeval.core.signals import terminating_as_an_interrupt
from pytest_llmeval.core.threads import abandoned_calls
from pytest_llmeval.formats.report_folder import DEFAULT_FOLDER, clear_report
from pytest_llmeval.plugin.internals import before_threads_are_joined, exit_at_once

_OPTIONS_THAT_RUN_NOTHING = (
    *("llmeval_dry_run", "collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test"),
    *("help", "version", "markers", "cacheshow"),
)
_GRACE_SECONDS = 2


def clear_last_report(config: pytest.Config) -> None:
    """Before anything can go wrong. A folder that is also the baseline is cleared once it has been read."""
    given = vars(config.known_args_namespace)
    if any(given.get(option) for option in _OPTIONS_THAT_RUN_NOTHING):
        return
    folder = _early_path(config, "llmeval_out") or (config.invocation_params.dir / DEFAULT_FOLDER).resolve()
    baseline = _early_path(config, "llmeval_baseline")
    if not baseline or folder not in (baseline, baseline.parent):
        clear_report(folder)


def _early_path(config: pytest.Config, option: str) -> Path | None:
    """From a flag or an ini option, before pytest has parsed the whole command line."""
    flag = vars(config.known_args_namespace)[option]
    if flag:
        return (config.invocation_params.dir / Path(flag).expanduser()).resolve()
    saved = config.getini(option)
    if saved and config.inipath:
        return (config.inipath.parent / Path(saved).expanduser()).resolve()
    return None


class Ending:
    def __init__(self, config: pytest.Config) -> None:
        self._session: pytest.Session | None = None
        signals = ExitStack()
        config.add_cleanup(signals.close)
        signals.enter_context(terminating_as_an_interrupt())

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        """An application that is stuck may hold a thread that Python would wait for at exit."""
        if self._session and abandoned_calls():
            joining = threading.Event()
            joined = threading.Event()
            before_threads_are_joined(joining.set)
            atexit.register(joined.set)
            code = int(self._session.exitstatus)
            threading.Thread(target=_exit_anyway, args=(joining, joined, code), daemon=True).start()


def _exit_anyway(joining: threading.Event, joined: threading.Event, code: int) -> None:
    joining.wait()
    if not joined.wait(_GRACE_SECONDS):
        sys.stdout.flush()
        exit_at_once(code)
