"""NAME.audit.json: how often the suite's judge noticed damage, for its regression rules to allow for."""

import json
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import shown, write_text
from pytest_llmeval.files.text import read_text
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.calls import Json

FORMAT = 1
_COUNTS = ("accepted", "good", "rejected", "bad")


def read_audit(path: Path) -> Json:
    if not path.exists():
        return {}
    try:
        stored = json.loads(read_text(path, "llmeval audit"))
        check_format(stored["format"], FORMAT, path, "audit")
        accepted, good, rejected, bad = counts = [int(stored[name]) for name in _COUNTS]
        if not (0 <= accepted <= good and 0 <= rejected <= bad):
            raise ValueError
        return {"judge": str(stored["judge"]), "counts": counts}
    except (ValueError, KeyError, TypeError, OverflowError):
        raise ConfigError(f"{shown(path)} is damaged. Restore it, or delete it and run `llmeval audit`.") from None


def write_audit(path: Path, judge: str, counts: list[int]) -> None:
    stored = {"format": FORMAT, "judge": judge, **dict(zip(_COUNTS, counts, strict=True))}
    write_text(path, json.dumps(stored, indent=1) + "\n")
