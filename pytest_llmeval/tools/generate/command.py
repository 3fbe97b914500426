"""`llmeval generate`: draft cases with a model, for a person to review."""

import argparse
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError, Unscored
from pytest_llmeval.core.text import plural, words_only
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.sheets import require_new, write_records
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.search.corpus import find_documents, read_passages
from pytest_llmeval.tools.calling import add_engine_arguments, calling, settings_with
from pytest_llmeval.tools.console import notify, positive, show, whole
from pytest_llmeval.tools.generate.longfact import PROMPTS, TOPICS, draft_topics
from pytest_llmeval.tools.generate.trag import JUDGEMENTS, Drafter
from pytest_llmeval.tools.main import INCONCLUSIVE
from pytest_llmeval.tools.session import Session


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
    for each in (trag, longfact):
        each.add_argument("--model", metavar="SPEC", help="a label or spec (default: the judge of llmeval.yaml)")
        add_engine_arguments(each)


def run(options: argparse.Namespace) -> int:
    with calling(options) as session:
        written, due, failure = options.generate(options, session)
    if failure:
        notify(f"Some calls failed: {failure}")
    if written < due:
        notify(f"That is {due - written:,} short of the {due:,} asked for.")
    return INCONCLUSIVE if not written or (failure and written < due) else 0


def _trag(options: argparse.Namespace, session: Session) -> tuple[int, int, Unscored | None]:
    require_new(options.out)
    documents = find_documents(options.documents, Place("DOCS", Path.cwd()))
    passages = [passage for name, path in documents.items() for passage in read_passages(name, path)]
    if not passages:
        raise ConfigError("the documents hold no text. Check the path.")
    drafter = Drafter(session.judge(settings_with(options.model), JUDGEMENTS), passages, options.seed)
    session.wait(drafter.draft(options.count))
    if cases := drafter.cases:
        write_records(options.out, cases)
        kinds = f"{sum(case['answerable'] for case in cases)} answerable"
        show(
            [
                f"Wrote {plural(len(cases), 'case')} ({kinds}) to {shown(options.out)}.",
                "A model wrote and checked them: review each.",
            ]
        )
    if drafter.dropped:
        show([f"Dropped: {', '.join(f'{cause} {count}' for cause, count in drafter.dropped.items())}."])
    return len(cases), options.count, drafter.failure


def _longfact(options: argparse.Namespace, session: Session) -> tuple[int, int, Unscored | None]:
    topics = [topic.strip() for topic in options.topics.split(",") if words_only(topic)] if options.topics else TOPICS
    paths = {
        options.out / f"longfact-{options.type}_{words_only(topic).replace(' ', '-')[:60]}.jsonl": topic
        for topic in topics
    }
    for path in paths:
        require_new(path)
    judge = session.judge(settings_with(options.model), [PROMPTS[options.type]])
    drafted = session.wait(draft_topics(judge, options.type, paths.values(), options.count))
    for path, (prompts, _) in zip(paths, drafted, strict=True):
        if prompts:
            write_records(path, [{"prompt": prompt} for prompt in prompts])
    written = sum(len(prompts) for prompts, _ in drafted)
    show([f"Wrote {plural(written, 'model-written prompt')} on {plural(len(paths), 'topic')} to {shown(options.out)}."])
    return written, options.count * len(paths), next((failure for _, failure in drafted if failure), None)
