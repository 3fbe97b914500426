"""`llmeval generate`: draft cases with a model, for a person to review."""

import argparse
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from pytest_llmeval.core.errors import ConfigError, Unscored
from pytest_llmeval.core.text import plural, words_only
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.sheets import require_new, write_records
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.notice import note
from pytest_llmeval.search.base import Hit
from pytest_llmeval.search.corpus import find_documents, read_passages
from pytest_llmeval.tools.calling import add_engine_arguments, calling, settings_with
from pytest_llmeval.tools.console import notify, positive, show, whole
from pytest_llmeval.tools.generate.longfact import PROMPTS, TOPICS, draft_topics
from pytest_llmeval.tools.generate.trag import JUDGEMENTS, Drafter
from pytest_llmeval.tools.main import INCONCLUSIVE
from pytest_llmeval.tools.session import Session


class _Outcome(NamedTuple):
    written: int
    asked_for: int
    failure: Unscored | None
    """One of the calls that failed, if any did."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(metavar="KIND", required=True)
    trag = kinds.add_parser("trag", help="answerable and unanswerable cases, from your documents")
    trag.add_argument("documents", nargs="+", metavar="DOCS", help="files, folders or globs")
    trag.add_argument("-n", "--count", type=positive, default=30, metavar="N", help="a third are unanswerable")
    trag.add_argument(
        "-o", "--out", type=Path, default=Path("cases.yaml"), metavar="FILE", help=".yaml, .csv, .xlsx or .jsonl"
    )
    trag.add_argument("--seed", type=whole, default=0)
    trag.set_defaults(generate=_trag)
    longfact = kinds.add_parser("longfact", help="prompts that call for long, factual answers")
    longfact.add_argument("--type", choices=sorted(PROMPTS), default="objects")
    longfact.add_argument("--topics", metavar="A,B", help="your own topics (default: LongFact's 38)")
    longfact.add_argument("-n", "--count", type=positive, default=30, metavar="N", help="prompts for each topic")
    longfact.add_argument("-o", "--out", type=Path, default=Path("longfact"), metavar="DIR")
    longfact.set_defaults(generate=_longfact)
    for kind in (trag, longfact):
        kind.add_argument("--model", metavar="SPEC", help="a label or spec (default: the judge of llmeval.yaml)")
        add_engine_arguments(kind)


def run(options: argparse.Namespace) -> int:
    with calling(options) as session:
        outcome: _Outcome = options.generate(options, session)
    if outcome.failure:
        notify(note("generate-calls-failed", f"Some calls failed: {outcome.failure}"))
    short = outcome.asked_for - outcome.written
    if short > 0:
        notify(note("generate-short", f"That is {short:,} short of the {outcome.asked_for:,} asked for."))
    if not outcome.written or (outcome.failure and short > 0):
        return INCONCLUSIVE
    return 0


def _trag(options: argparse.Namespace, session: Session) -> _Outcome:
    require_new(options.out)
    passages: list[Hit] = []
    for name, path in find_documents(options.documents, Place("DOCS", Path.cwd())).items():
        passages += read_passages(name, path)
    if not passages:
        raise ConfigError("the documents hold no text. Check the path.")
    drafter = Drafter(session.judge(settings_with(options.model), JUDGEMENTS), passages, options.seed)
    session.wait(drafter.draft(options.count))
    cases = drafter.cases
    if cases:
        write_records(options.out, [asdict(case) for case in cases])
        answerable = [case for case in cases if case.answerable]
        wrote = f"Wrote {plural(len(cases), 'case')} ({len(answerable)} answerable) to {shown(options.out)}."
        show([wrote, "A model wrote and checked them: review each."])
    if drafter.dropped:
        causes = ", ".join(f"{cause} {count}" for cause, count in drafter.dropped.items())
        show([f"Dropped: {causes}."])
    return _Outcome(len(cases), options.count, drafter.failure)


def _longfact(options: argparse.Namespace, session: Session) -> _Outcome:
    topics_by_file = {}
    for topic in _topics(options.topics):
        slug = words_only(topic).replace(" ", "-")[:60]
        path = options.out / f"longfact-{options.type}_{slug}.jsonl"
        require_new(path)
        topics_by_file[path] = topic
    writing = PROMPTS[options.type]
    judge = session.judge(settings_with(options.model), [writing])
    drafts = session.wait(draft_topics(judge, writing, topics_by_file.values(), options.count))
    written = 0
    failure = None
    for path, drafted in zip(topics_by_file, drafts, strict=True):
        if drafted.prompts:
            write_records(path, [{"prompt": prompt} for prompt in drafted.prompts])
        written += len(drafted.prompts)
        failure = failure or drafted.failure
    topics = len(topics_by_file)
    show([f"Wrote {plural(written, 'model-written prompt')} on {plural(topics, 'topic')} to {shown(options.out)}."])
    return _Outcome(written, options.count * topics, failure)


def _topics(listed: str | None) -> Sequence[str]:
    if not listed:
        return TOPICS
    return [topic.strip() for topic in listed.split(",") if words_only(topic)]
