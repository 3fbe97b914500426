"""All that we use of Python, pytest, xdist, execnet and syrupy without their promise. A test fails if it moves."""

# ruff: noqa: SLF001 - this file is where the private APIs of third parties are kept, so that no other needs one

import os
import threading
from collections.abc import Callable
from typing import Any

import pytest
from _pytest import runner

CRASH_PHASE = "???"
"""The `when` of the report that xdist makes up for a crashed worker's item."""
LAST_FAILED = "cache/lastfailed"


def lock_writes(gateway: Any) -> None:
    """execnet has no lock on sending, and a long message on a socket goes out in pieces."""
    lock = threading.Lock()
    write = gateway._io.write

    def locked(data: bytes) -> None:
        with lock:
            write(data)

    gateway._io.write = locked


def keep_current_test_variable(config: pytest.Config) -> None:
    """pytest deletes it after each item, and a call that is walking `os.environ` on another thread, as the look-up of
    proxies and many applications do, would raise KeyError. So it goes only when the run ends."""
    if not hasattr(runner, "_update_current_test_var"):
        return
    update = runner._update_current_test_var

    def update_without_deleting(item: pytest.Item, when: Any) -> None:
        if when:
            update(item, when)

    patch = pytest.MonkeyPatch()
    patch.setattr(runner, "_update_current_test_var", update_without_deleting)

    @config.add_cleanup
    def restore() -> None:
        patch.undo()
        os.environ.pop("PYTEST_CURRENT_TEST", None)


def run_unreported(test: pytest.Item, following: pytest.Item | None) -> list[pytest.TestReport]:
    return runner.runtestprotocol(test, log=False, nextitem=following)


def fixtures_of(test: pytest.Item) -> dict[str, object]:
    """The function of each that it uses, directly or not."""
    info = getattr(test, "_fixtureinfo", None)
    return {name: definitions[-1].func for name, definitions in info.name2fixturedefs.items()} if info else {}


def keep_snapshots(config: Any, tests: list[pytest.Item]) -> None:
    """syrupy deletes the snapshots of a test that failed early or ran on another shard, but not a skipped one's."""
    if config.pluginmanager.has_plugin("syrupy"):
        config._syrupy.select_items(tests)
        for test in tests:
            config._syrupy.ran_item(test.nodeid, "skipped")


def before_threads_are_joined(callback: Callable[[], object]) -> None:
    """`atexit` runs only after that."""
    threading._register_atexit(callback)  # type: ignore[attr-defined]


def exit_at_once(code: int) -> None:
    """Without waiting for any thread."""
    os._exit(code)
