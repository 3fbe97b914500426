"""Tunes the interpreter for a run, and puts it back afterwards."""

import atexit
import gc
import sys

import pytest

# A run makes many small objects that live to its end. Searching them for cycles took a quarter of a cached run, and
# each search would stall the replies that are being timed.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
# pytest's thread could otherwise hold the interpreter for 5 ms at a time, which would show in response times too.
_SWITCH_SECONDS = 0.001


class Interpreter:
    def __init__(self, config: pytest.Config) -> None:
        self._thresholds = gc.get_threshold()
        self._interval = sys.getswitchinterval()
        gc.set_threshold(10 * _ALLOCATIONS_BETWEEN_COLLECTIONS)  # imports and cases leave hardly any garbage
        sys.setswitchinterval(_SWITCH_SECONDS)
        config.add_cleanup(self._restore)
        atexit.register(gc.freeze)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_finish(self) -> None:
        gc.freeze()
        gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)

    def _restore(self) -> None:
        gc.unfreeze()
        gc.set_threshold(*self._thresholds)
        sys.setswitchinterval(self._interval)
