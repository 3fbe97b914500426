"""An EloBench experiment folder, run as an ordinary arena suite."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.cache import FOLDER_NAME
from pytest_llmeval.formats.report_folder import DEFAULT_FOLDER, REPORT_FILE
from pytest_llmeval.formats.stored_run import open_run
from pytest_llmeval.model.notice import Notify, note
from pytest_llmeval.suite.settings import Overrides, load_settings, nearest_settings
from pytest_llmeval.tools.arena import elobench


def run_experiment(
    folder: Path, cache: Path, target: int, play: Callable[[Path, list[str]], int], notify: Notify
) -> int:
    """`play` runs a suite file with these flags, and gives the exit code."""
    models = elobench.read_names(folder / "models.csv", "model")
    questions = elobench.read_names(folder / "questions.csv", "question")
    settings = load_settings(folder if nearest_settings(folder) else Path.cwd(), Overrides())
    specs, questions = elobench.answer_sources(models, questions, cache / elobench.ANSWERS, settings.models, notify)
    records = elobench.earlier_records(folder, cache, models, questions)
    out = folder / DEFAULT_FOLDER
    before = _written(out)
    flags = [f"--llmeval-model={label}={spec}" for label, spec in specs.items()]
    flags += [f"--llmeval-out={out}", f"--llmeval-cache={cache / FOLDER_NAME}"]
    # Beside llmeval.yaml, so that the suite finds it.
    with tempfile.TemporaryDirectory(prefix=".arena-", dir=settings.file and settings.file.parent) as name:
        code = play(elobench.write_suite(Path(name), models, questions, target, records), flags)
    if _written(out) != before:
        stored = open_run(out)
        judge = "+".join(stored.report.suites[0].judges)
        battles = (battle for line in stored.lines() for battle in json.loads(line)["evidence"].get("battles", ()))
        if records := [*records, *(elobench.as_record(battle, judge) for battle in battles)]:
            elobench.write_results(folder, records)
            notify(note("wrote", f"Wrote battle_records.csv, battled_pairs.csv and elo_rating.csv to {shown(folder)}."))
    return code


def _written(folder: Path) -> int | None:
    return (folder / REPORT_FILE).stat().st_mtime_ns if (folder / REPORT_FILE).exists() else None
