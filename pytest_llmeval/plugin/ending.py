"""However a run ends, it leaves no earlier run's report behind, and the process exits."""

import atexit
import os
import signal
import sys
import threading
from pathlib import Path

import pytest

from pytest_llmeval.core.threads import abandoned_calls
from pytest_llmeval.formats.report_folder import DEFAULT_FOLDER, clear_report
from pytest_llmeval.plugin.internals import before_threads_are_joined

_NO_RUN = ("llmeval_dry_run", "collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test")
_GRACE_SECONDS = 2


def clear_last_report(config: pytest.Config) -> None:
    """Before anything can go wrong. A folder that is also the baseline is cleared once it has been read."""
    given, here = config.known_args_namespace, config.invocation_params.dir

    def path(name: str) -> Path | None:
        if flag := getattr(given, name):
            return (here / Path(flag).expanduser()).resolve()
        saved = config.getini(name)
        return (config.inipath.parent / Path(saved).expanduser()).resolve() if saved and config.inipath else None

    if not any(getattr(given, name, False) for name in (*_NO_RUN, "help", "version", "markers", "cacheshow")):
        folder, baseline = path("llmeval_out") or (here / DEFAULT_FOLDER).resolve(), path("llmeval_baseline")
        if not baseline or folder not in (baseline, baseline.parent):
            clear_report(folder)


class Ending:
    def __init__(self, config: pytest.Config) -> None:
        self._session: pytest.Session | None = None
        # A cancelled CI job gets SIGTERM.
        if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            config.add_cleanup(_restore_sigterm)

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        """An application that is stuck may hold a thread that Python would wait for at exit."""
        if self._session and abandoned_calls():
            joining, joined = threading.Event(), threading.Event()
            before_threads_are_joined(joining.set)
            atexit.register(joined.set)
            code = int(self._session.exitstatus)
            threading.Thread(target=_exit_anyway, args=(joining, joined, code), daemon=True).start()


def _restore_sigterm() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _exit_anyway(joining: threading.Event, joined: threading.Event, code: int) -> None:
    if joining.wait() and not joined.wait(_GRACE_SECONDS):
        sys.stdout.flush()
        os._exit(code)
