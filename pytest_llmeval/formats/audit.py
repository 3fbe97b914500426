"""NAME.audit.json: how often the suite's judge noticed damage, for its regression rules to allow for."""

import json
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import shown, write_text
from pytest_llmeval.files.text import read_text
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.suite_run import Audit, JudgeCounts

FORMAT = 1


def read_audit(path: Path) -> Audit | None:
    if not path.exists():
        return None
    damaged = ConfigError(f"{shown(path)} is damaged. Restore it, or delete it and run `llmeval audit`.")
    try:
        stored = json.loads(read_text(path, "llmeval audit"))
        check_format(stored["format"], FORMAT, path, "audit")
        counts = JudgeCounts(*(int(stored[name]) for name in JudgeCounts._fields))
        judge = str(stored["judge"])
    except (ValueError, KeyError, TypeError, OverflowError):
        raise damaged from None
    if not (0 <= counts.accepted <= counts.good and 0 <= counts.rejected <= counts.bad):
        raise damaged
    return Audit(judge, counts)


def write_audit(path: Path, audit: Audit) -> None:
    stored = {"format": FORMAT, "judge": audit.judge, **audit.counts._asdict()}
    write_text(path, json.dumps(stored, indent=1) + "\n")
