"""The files of a report."""

from contextlib import suppress
from pathlib import Path

DEFAULT_FOLDER = "llmeval-report"
REPORT_FILE, RESULTS_FILE, TABLE_FILE = "report.json", "results.jsonl", "cases.csv"
AUDIT_PAGE = "audit.html"


def clear_report(folder: Path) -> None:
    """Only a report of ours is removed. A folder that cannot be changed is reported when the run writes to it."""
    with suppress(OSError):
        with (folder / REPORT_FILE).open("rb") as file:
            is_ours = file.read(40).split()[:2] == [b"{", b'"format":']
        if not is_ours:
            return
        for name in ("report.html", "report.md", AUDIT_PAGE, TABLE_FILE, RESULTS_FILE, REPORT_FILE):
            (folder / name).unlink(missing_ok=True)
