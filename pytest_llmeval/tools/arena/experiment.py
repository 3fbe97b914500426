"""An EloBench experiment folder as an ordinary arena suite, and its battles back in that folder."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_llmeval.core.text import normalize, plural
from pytest_llmeval.files.disk import shown, to_json, write_text
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.formats.stored_run import StoredRun
from pytest_llmeval.model.notice import Notify, note
from pytest_llmeval.providers.spec import Spec
from pytest_llmeval.run.options import RunOptions
from pytest_llmeval.run.plan import Plan, plan_all
from pytest_llmeval.run.suites import Suites
from pytest_llmeval.suite.settings import Overrides, load_settings, nearest_settings
from pytest_llmeval.tools.arena import elobench


@dataclass(frozen=True)
class Experiment:
    folder: Path
    settings_file: Path | None
    models: list[str]
    specs: dict[str, Spec]
    """For each model that llmeval.yaml does not serve."""
    questions: list[str]
    """Those that every model can answer."""
    earlier_battles: list[elobench.Row]


def read_experiment(folder: Path, cache_folder: Path, notify: Notify) -> Experiment:
    models = elobench.read_names(folder / elobench.MODELS, "model")
    questions = elobench.read_names(folder / elobench.QUESTIONS, "question")
    settings = load_settings(folder if nearest_settings(folder) else Path.cwd(), Overrides())
    answers_file = cache_folder / elobench.ANSWERS
    asked = set(map(normalize, questions))
    answered = elobench.answered_questions(answers_file, models)

    place = Place(shown(folder / elobench.MODELS), Path.cwd())
    specs = {}
    usable = set(asked)
    for model in models:
        has_label = model in settings.models
        if _uses_saved_answers(answered[model], asked, has_label):
            saved = {"provider": "answers", "file": str(answers_file), "columns": {"answer": model}}
            specs[model] = Spec.parse(model, saved, place)
            usable &= answered[model]
        elif not has_label:
            specs[model] = Spec.parse(model, f"hf:{model}", place)
    if usable != asked:
        text = (
            f"Left out {plural(len(asked - usable), 'question')} that some model has no cached answer to. "
            "Define that model in llmeval.yaml to ask it."
        )
        notify(note("questions-left-out", text))

    questions = [question for question in questions if normalize(question) in usable]
    earlier_battles = elobench.earlier_battles(folder, cache_folder, models, questions)
    return Experiment(folder, settings.file, models, specs, questions, earlier_battles)


def _uses_saved_answers(answered: set[str], asked: set[str], has_label: bool) -> bool:
    """An incomplete column is used only for a model that cannot be asked."""
    if asked <= answered:
        return True
    return bool(answered) and not has_label


@contextmanager
def planned(experiment: Experiment, battles_per_pair: int, options: RunOptions) -> Iterator[Plan]:
    """The suite's files are temporary, and lie beside llmeval.yaml so that the suite finds it."""
    suites = Suites(replace(options, overrides=_with_specs(experiment.specs, options.overrides)))
    parent = experiment.settings_file.parent if experiment.settings_file else None
    with tempfile.TemporaryDirectory(prefix=".arena-", dir=parent) as folder:
        suites.from_file(_write_suite(experiment, battles_per_pair, Path(folder)))
        # Loading names every model as a choice. A run refuses a spec that nothing uses, so it gets only the players'.
        players = options.overrides.labels or experiment.models
        specs = {label: spec for label, spec in experiment.specs.items() if label in players}
        suites.options = replace(options, overrides=_with_specs(specs, options.overrides))
        yield plan_all(suites)


def _with_specs(specs: dict[str, Spec], overrides: Overrides) -> Overrides:
    return replace(overrides, models=specs | overrides.models)


def _write_suite(experiment: Experiment, battles_per_pair: int, folder: Path) -> Path:
    cases = [to_json({"question": question}) for question in experiment.questions]
    write_text(folder / "questions.jsonl", "\n".join(cases))
    suite = {
        "kind": "arena",
        "models": experiment.models,
        "cases": "questions.jsonl",
        "battles_per_pair": battles_per_pair,
        "gate": "report",
    }
    if experiment.earlier_battles:
        elobench.write_table(folder / "log.csv", experiment.earlier_battles, elobench.BATTLE_COLUMNS)
        suite["log"] = "log.csv"
    path = folder / "elobench.llmeval.yaml"
    write_text(path, to_json(suite))
    return path


def write_results(experiment: Experiment, stored: StoredRun, is_refresh: bool, notify: Notify) -> None:
    judge = "+".join(stored.report.suites[0].judges)
    fought = []
    for line in stored.lines():
        for battle in json.loads(line)["evidence"].get("battles", ()):
            fought.append(elobench.battle_row(battle, judge))
    earlier = experiment.earlier_battles
    if is_refresh:
        earlier = elobench.not_fought_again(earlier, fought)
    battles = [*earlier, *fought]
    if battles:
        elobench.write_battles_and_ratings(experiment.folder, battles)
        text = f"Wrote battle_records.csv, battled_pairs.csv and elo_rating.csv to {shown(experiment.folder)}."
        notify(note("wrote", text))
