"""Which of a case's columns a user's check reads, so that an edit to another is no edit to its exam."""

from functools import lru_cache
from types import CodeType

from pytest_llmeval.checks.fingerprint.slices import columns_in
from pytest_llmeval.checks.fingerprint.syntax import source_of


@lru_cache(maxsize=256)
def columns_read_by(code: CodeType) -> frozenset[str] | None:
    """None if it may read any: it does more with its case than to look up names that are written out."""
    function = source_of(code.co_filename).function(code)
    if function is None or code.co_argcount < 2:
        return None
    return columns_in([function.node], case=code.co_varnames[1])
