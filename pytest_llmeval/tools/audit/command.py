"""`llmeval audit`: what a suite's judge and checks would catch, and what they would miss."""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from pytest_llmeval.core.secrets import redact
from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.report_folder import AUDIT_PAGE, DEFAULT_FOLDER
from pytest_llmeval.formats.stored_run import open_run
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.decision import EXIT_CODES
from pytest_llmeval.model.report import Report
from pytest_llmeval.report.html import write_page
from pytest_llmeval.suite.settings import Overrides
from pytest_llmeval.tools.audit import wording
from pytest_llmeval.tools.audit.trials import AuditOptions, audit
from pytest_llmeval.tools.audit.wording import audit_lines
from pytest_llmeval.tools.calling import add_engine_arguments, calling
from pytest_llmeval.tools.console import positive, share, show, show_json, whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(DEFAULT_FOLDER), metavar="RUN")
    parser.add_argument("--suite", action="append", default=[], metavar="NAME", help="only this one (repeatable)")
    parser.add_argument("-n", "--sample", type=positive, default=30, metavar="N", help="answers a suite (default 30)")
    parser.add_argument("--seed", type=whole, default=0)
    parser.add_argument("--min-caught", type=share, default=0.5, metavar="SHARE", help="fail below this (default 0.5)")
    parser.add_argument("--drop", type=share, default=0.05, metavar="SHARE", help="the drop to plan for (default 0.05)")
    parser.add_argument(
        "--earlier", action="append", default=[], type=Path, metavar="RUN", help="a run of the same system (repeatable)"
    )
    parser.add_argument("--judge", metavar="SPEC", help="in place of the suite's own")
    parser.add_argument("--json", action="store_true")
    add_engine_arguments(parser)


def run(options: argparse.Namespace) -> int:
    stored, earlier = open_run(options.folder), [open_run(each) for each in options.earlier]
    overrides = Overrides.parse([], options.judge, None, Path.cwd(), prefix="--")
    drop = max(options.drop, 0.001)
    asked = AuditOptions(overrides, options.sample, options.seed, options.min_caught, drop, options.suite, earlier)
    with calling(options) as session:
        found = audit(stored, session, asked)
    write_audit_page(found, stored.report, page := stored.folder / AUDIT_PAGE)
    if options.json:
        show_json(found)
    else:
        show([*audit_lines(found), f"Page: {shown(page)}"])
    return EXIT_CODES[found["status"]]


def write_audit_page(found: Json, report: Report, path: Path) -> None:
    shown = json.loads(redact(json.dumps(found)))
    write_page("audit.html", path, audit=shown, report=replace(report, status=found["status"]), words=wording)
