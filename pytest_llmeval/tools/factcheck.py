"""`llmeval factcheck`: any text through the SAFE pipeline."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError, Unscored
from pytest_llmeval.core.text import encodable
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.safe.kind import Safe, SafeConfig
from pytest_llmeval.model.decision import EXIT_CODES, Status
from pytest_llmeval.model.result import Outcome, Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.report.layout import WIDTH, clip, wrapped
from pytest_llmeval.suite.settings import SETTINGS_FILE, placed
from pytest_llmeval.tools.calling import add_engine_arguments, calling, settings_with
from pytest_llmeval.tools.console import positive, show, show_json

_STATUSES: dict[Outcome, Status] = {"good": "passed", "bad": "failed", "unscored": "inconclusive"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a text or Markdown file, or - for standard input")
    parser.add_argument("--question", default="", help="what the text answers; without it, every fact is relevant")
    parser.add_argument("--judge", metavar="SPEC", help=f"a label or spec (default: the judge of {SETTINGS_FILE})")
    parser.add_argument("--search", metavar="SPEC", help="such as local:docs/ or serper")
    parser.add_argument("--method", choices=("fast", "paper"), default="fast")
    parser.add_argument("--max-steps", type=positive, metavar="N")
    parser.add_argument("--min-precision", type=float, default=0.8, metavar="SHARE", help="exit with 1 below this")
    parser.add_argument("--json", action="store_true")
    add_engine_arguments(parser)


def run(options: argparse.Namespace) -> int:
    text = encodable(sys.stdin.read()) if options.file == "-" else read_text(Path(options.file))
    keys = {name: getattr(options, name) for name in ("method", "max_steps", "min_precision")}
    kind = Safe(validate(SafeConfig, {"kind": "safe", **keys}, Place("factcheck", Path.cwd())))
    settings = settings_with(options.judge)
    search = placed(options.search, Place("--search", Path.cwd())) if options.search else settings.search
    if search is None:
        raise ConfigError(f"there is no search engine. Pass --search=local:FOLDER, or set `search` in {SETTINGS_FILE}.")
    result = Result("factcheck", options.file, options.file, "text")
    with calling(options) as session:
        evaluation = Evaluation(
            result, session.judge(settings, kind.judgements_needed(())), {}, session.catalog.search(search)
        )
        try:
            session.wait(kind.score(Sample(text), options.question, evaluation, result))
        except Unscored as failure:
            result.reason = str(failure)
    status = _STATUSES[result.outcome]
    if options.json:
        show_json(
            {
                "status": status,
                "reason": result.reason,
                "scores": result.scores,
                "facts": result.evidence.get("facts", []),
            }
        )
    else:
        show([*_fact_lines(result), *wrapped(f"{status}: {result.reason.splitlines()[0]}")])
    return EXIT_CODES[status]


def _fact_lines(result: Result) -> Iterator[str]:
    for number, fact in enumerate(result.evidence.get("facts", ()), 1):
        verdict = ": ".join(filter(None, (fact["verdict"], fact["basis"]))).replace("_", " ")
        yield from wrapped(f"[{verdict}] {fact['text']}", f"{number:>2}. ", "    ")
        yield from wrapped(fact["reason"], "    ", "    ")
        yield from ("    " + clip(f"query: {query}", WIDTH - 4) for query in fact["queries"])
        yield from ("    " + clip(f"{hit['url']}: {hit['text']}", WIDTH - 4) for hit in fact["sources"][:3])
        yield ""
