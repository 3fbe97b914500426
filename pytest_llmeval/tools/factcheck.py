"""`llmeval factcheck`: any text through the SAFE pipeline."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from pytest_llmeval.checks.fact import Fact
from pytest_llmeval.core.errors import ConfigError, Unscored
from pytest_llmeval.core.text import encodable
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.safe.kind import Safe, SafeConfig
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.decision import EXIT_CODES, Status
from pytest_llmeval.model.result import Outcome, Result
from pytest_llmeval.model.sample import Sample
from pytest_llmeval.report.layout import WIDTH, clip, wrapped
from pytest_llmeval.search.base import Hit
from pytest_llmeval.suite.settings import SETTINGS_FILE, Placed, Settings, placed
from pytest_llmeval.tools.calling import add_engine_arguments, calling, settings_with
from pytest_llmeval.tools.console import positive, show, show_json

_STATUSES: dict[Outcome, Status] = {"good": "passed", "bad": "failed", "unscored": "inconclusive"}
_MOST_SOURCES_SHOWN = 3
_INDENT = "    "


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
    result = _check(text, options)
    status = _STATUSES[result.outcome]
    facts = result.evidence.get("facts", [])
    if options.json:
        show_json({"status": status, "reason": result.reason, "scores": result.scores, "facts": facts})
    else:
        lines: list[str] = []
        for number, fact in enumerate(facts, 1):
            lines += _fact_lines(number, _from_evidence(fact))
        headline = result.reason.splitlines()[0]
        show([*lines, *wrapped(f"{status}: {headline}")])
    return EXIT_CODES[status]


def _check(text: str, options: argparse.Namespace) -> Result:
    config = {
        "kind": "safe",
        "method": options.method,
        "max_steps": options.max_steps,
        "min_precision": options.min_precision,
    }
    kind = Safe(validate(SafeConfig, config, Place("factcheck", Path.cwd())))
    settings = settings_with(options.judge)
    search = _search_spec(options.search, settings)
    result = Result(suite="factcheck", id=options.file, case=options.file, model="text")
    with calling(options) as session:
        judge = session.judge(settings, kind.judgements_needed(()))
        evaluation = Evaluation(result, judge, {}, session.catalog.search(search))
        try:
            session.wait(kind.score(Sample(text), options.question, evaluation, result))
        except Unscored as failure:
            result.reason = str(failure)
    return result


def _search_spec(given: str | None, settings: Settings) -> Placed:
    if given:
        return placed(given, Place("--search", Path.cwd()))
    if settings.search is None:
        raise ConfigError(f"there is no search engine. Pass --search=local:FOLDER, or set `search` in {SETTINGS_FILE}.")
    return settings.search


def _from_evidence(fact: Json) -> Fact:
    sources = [Hit(**source) for source in fact["sources"]]
    return Fact(**{**fact, "sources": sources})


def _fact_lines(number: int, fact: Fact) -> Iterator[str]:
    verdict: str = fact.verdict or ""
    if fact.basis:
        verdict += f": {fact.basis}"
    yield from wrapped(f"[{verdict.replace('_', ' ')}] {fact.text}", f"{number:>2}. ", _INDENT)
    yield from wrapped(fact.reason, _INDENT, _INDENT)
    width = WIDTH - len(_INDENT)
    for query in fact.queries:
        yield _INDENT + clip(f"query: {query}", width)
    for source in fact.sources[:_MOST_SOURCES_SHOWN]:
        yield _INDENT + clip(f"{source.url}: {source.text}", width)
    yield ""
