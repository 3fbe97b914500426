"""`llmeval audit`: what a suite's judge and checks would catch, and what they would miss."""

import argparse
from pathlib import Path

from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.report_folder import AUDIT_PAGE, DEFAULT_FOLDER
from pytest_llmeval.formats.stored_run import open_run
from pytest_llmeval.model.decision import EXIT_CODES
from pytest_llmeval.suite.settings import Overrides
from pytest_llmeval.tools.audit.auditing import AuditOptions, audit
from pytest_llmeval.tools.audit.views import as_json, as_lines, write_audit_page
from pytest_llmeval.tools.calling import add_engine_arguments, calling
from pytest_llmeval.tools.console import positive, share, show, show_json, whole

_SMALLEST_DROP = 0.001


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
    stored = open_run(options.folder)
    audit_options = AuditOptions(
        earlier=[open_run(folder) for folder in options.earlier],
        overrides=Overrides.parse([], options.judge, None, Path.cwd(), prefix="--"),
        sample=options.sample,
        seed=options.seed,
        min_caught=options.min_caught,
        drop=max(options.drop, _SMALLEST_DROP),
        suites=options.suite,
    )
    with calling(options) as session:
        findings = audit(stored, session, audit_options)
    page = stored.folder / AUDIT_PAGE
    write_audit_page(findings, stored.report, page)
    if options.json:
        show_json(as_json(findings))
    else:
        show([*as_lines(findings), f"Page: {shown(page)}"])
    return EXIT_CODES[findings.status]
