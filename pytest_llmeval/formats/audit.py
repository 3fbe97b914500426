"""NAME.audit.json: how often the suite's judge noticed damage, for its regression rules to allow for."""

import json
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.disk import shown, write_text
from pytest_llmeval.files.text import read_text
from pytest_llmeval.formats.versions import check_format
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.suite_run import Audit, JudgeCounts

FORMAT = 2


def read_audit(path: Path) -> Audit | None:
    if not path.exists():
        return None
    damaged = ConfigError(f"{shown(path)} is damaged. Restore it, or delete it and run `llmeval audit`.")
    try:
        stored = json.loads(read_text(path, "llmeval audit"))
        check_format(stored["format"], FORMAT, path, "audit")
        counts = _read_counts(stored)
        if stored["format"] > 1:  # format 1 told no check from another
            counts = counts._replace(by_check={name: _read_counts(each) for name, each in stored["checks"].items()})
        judge = str(stored["judge"])
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        raise damaged from None
    return Audit(judge, counts)


def _read_counts(stored: Json) -> JudgeCounts:
    counts = JudgeCounts(int(stored["accepted"]), int(stored["good"]), int(stored["rejected"]), int(stored["bad"]))
    if not (0 <= counts.accepted <= counts.good and 0 <= counts.rejected <= counts.bad):
        raise ValueError(counts)
    return counts


def write_audit(path: Path, audit: Audit) -> None:
    checks = {name: _as_json(counts) for name, counts in (audit.counts.by_check or {}).items()}
    stored = {"format": FORMAT, "judge": audit.judge, **_as_json(audit.counts), "checks": checks}
    write_text(path, json.dumps(stored, indent=1) + "\n")


def _as_json(counts: JudgeCounts) -> Json:
    return {"accepted": counts.accepted, "good": counts.good, "rejected": counts.rejected, "bad": counts.bad}
