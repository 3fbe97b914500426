"""Loads a suite file into everything that its items need. Every mistake in it is found here, before any call."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_llmeval.core import plugins
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest, keyword, printable
from pytest_llmeval.files.template import names_in
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place, load_yaml
from pytest_llmeval.formats.audit import read_audit
from pytest_llmeval.kinds.base import Item, Kind
from pytest_llmeval.kinds.checking import SharedChecks
from pytest_llmeval.kinds.config import SUITE_SUFFIX, SuiteConfig
from pytest_llmeval.kinds.delivery import require_to_reach
from pytest_llmeval.metrics.table import SCORES_OF_ANY_ANSWER, metric_table
from pytest_llmeval.model.metric import PASS_RATE
from pytest_llmeval.model.notice import note, warning
from pytest_llmeval.providers.apps.answers import SavedAnswers
from pytest_llmeval.suite.cases import columns_in_rules, load_cases
from pytest_llmeval.suite.catalog import Catalog
from pytest_llmeval.suite.judges import RoleRefused, seat_judges
from pytest_llmeval.suite.settings import SETTINGS_FILE, Overrides, load_settings
from pytest_llmeval.suite.suite import MAX_ITEMS, Suite


def suites_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if may_hold_suites(Path(folder, name)))
        for name in sorted(names):
            if name.endswith(SUITE_SUFFIX):
                yield Path(folder, name)


def may_hold_suites(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name == "node_modules":
        return False
    return not (folder / "pyvenv.cfg").exists()


def load_suite(path: Path, overrides: Overrides, catalog: Catalog) -> Suite:
    data, place = load_yaml(path)
    suite = build_suite(path.name.removesuffix(SUITE_SUFFIX), data, place, overrides, catalog)
    suite.file = path
    suite.audit = read_audit(suite.audit_path)
    return suite


def build_suite(name: str, data: Any, place: Place, overrides: Overrides, catalog: Catalog) -> Suite:
    """Each step fills in its part of the suite, from those before it."""
    kind_type, config = _read_keys(data, place)
    settings = load_settings(place.folder, overrides).within(config, place, overrides)
    catalog.check_keys(settings)
    baseline_path = place.folder / f"{name}.baseline.json"
    suite = Suite(name, baseline_path, kind_type(config), settings, place=place, is_refreshing=catalog.refreshing)

    _add_models(suite, overrides, catalog)
    reference_columns = _add_cases_and_checks(suite)
    _review_models(suite, reference_columns)
    _add_judges(suite, catalog)

    suite.kind = suite.kind.for_suite(suite)
    _name_checks(suite)
    _add_items(suite)
    suite.prompt_texts = suite.kind.prompt_texts(suite)
    suite.former_prompts = suite.config.renamed_prompts()
    suite.metrics = metric_table(
        suite.kind.metrics(), suite.check_names, suite.exact_checks, suite.config.repeats, suite.checks.scales
    )

    _check_top_up(suite)
    suite.check_gate(strictly=not overrides.labels)

    if suite.kind.uses_search:
        _add_search(suite, catalog)
    suite.judges = suite.scoring_with(suite.judges)
    suite.notices += suite.judges.notices()
    suite.read_labels(str(place / "labels"))
    return suite


def _read_keys(data: Any, place: Place) -> tuple[type[Kind[Any, Any]], SuiteConfig]:
    """The kind says which keys there are."""
    if not isinstance(data, dict) or not isinstance(data.get("kind"), str):
        raise ConfigError(f"{place}: a suite needs a `kind`. Add one of: {', '.join(plugins.names('kinds'))}.")
    if data["kind"] not in plugins.names("kinds"):
        data = {**data, "kind": keyword(data["kind"])}  # such as "TRAG"
    kind_type = plugins.load("kinds", data["kind"], str(place / "kind"))
    return kind_type, validate(kind_type.config_type, data, place)


def _add_models(suite: Suite, overrides: Overrides, catalog: Catalog) -> None:
    if overrides.labels:
        labels = overrides.labels
        place = Place("--llmeval-models", Path.cwd())
    else:
        labels = suite.config.models
        place = suite.place / "models"
    if not labels:
        raise ConfigError(
            f"{suite.place}: the suite names no model. Add `models: [LABEL]`, with labels from {SETTINGS_FILE}."
        )
    for position, label in enumerate(labels):
        if label in suite.models:
            raise ConfigError(f"{place / position}: the model '{label}' is listed twice. Keep one.")
        spec = suite.settings.model(label, place / position)
        suite.models[label] = catalog.model(spec, "answer")


def _add_cases_and_checks(suite: Suite) -> dict[Path, str]:
    """Gives the column that each file's references came from."""
    config = suite.config
    shared_checks = SharedChecks(config.checks, suite.place / "checks")
    used = {*names_in(config.checks), *config.columns_in_prompts(suite.place), *columns_in_rules(config)}
    reference_columns: dict[Path, str] = {}
    suite.cases = load_cases(suite.kind.case_type, config, suite.place, suite.notices.append, used, reference_columns)
    suite.checks = shared_checks.for_cases(suite.cases)
    shared_checks.require_all_used(suite.checks)
    return reference_columns


def _review_models(suite: Suite, reference_columns: dict[Path, str]) -> None:
    for model in suite.models.values():
        if isinstance(model, SavedAnswers):
            _review_saved_answers(suite, model, reference_columns)
        if model.reads_case and suite.cases:
            model.require_columns([case.as_dict() for case in suite.cases])
        if model.system:
            require_to_reach(model, "its `system`", str(model.place))
        suite.notices += model.notices()


def _review_saved_answers(suite: Suite, model: SavedAnswers, reference_columns: dict[Path, str]) -> None:
    references = {str(getattr(case, "reference", "")) for case in suite.cases}  # not every kind's cases have one
    model.require_own_answers(reference_columns, suite.models, references)
    tries = model.most_tries
    if tries > suite.config.repeats * (suite.config.top_up or 1):
        text = f"'{model.label}' has {tries} tries of a case. To use all, set `repeats`."
        suite.notices.append(warning("tries-unused", text))


def _add_judges(suite: Suite, catalog: Catalog) -> None:
    try:
        _seat_judges(suite, catalog)
    except RoleRefused:
        # What the suite did not ask for, and only gets by default, may be left out for a judge that cannot do it.
        turned_off = suite.config.optional_judging()
        if not turned_off:
            raise
        kind_type = type(suite.kind)
        suite.kind = kind_type(suite.config.model_copy(update=turned_off))
        _seat_judges(suite, catalog)
        for key in turned_off:
            suite.notices.append(note("judge-cannot", f"This judge cannot give a {key}, so there is none."))


def _seat_judges(suite: Suite, catalog: Catalog) -> None:
    needed = [*suite.kind.judgements_needed(suite.cases), *suite.checks.judgements]
    by_name = {judgement.name: judgement for judgement in needed}
    suite.judgements = list(by_name.values())
    suite.judges = seat_judges(suite.settings, catalog, suite.judgements, str(suite.place))


def _name_checks(suite: Suite) -> None:
    """Each check is a metric, so it needs a name that no other has."""
    suite.check_names = suite.checks.names
    suite.exact_checks = suite.checks.exact_names
    metrics = {PASS_RATE, *metric_table(suite.kind.metrics(), repeats=suite.config.repeats)}
    taken = metrics.intersection(suite.check_names)
    if taken:
        place = suite.place / "checks"
        raise ConfigError(f"{place}: '{min(taken)}' is a metric already. Give the check another `name`.")


def _add_items(suite: Suite) -> None:
    too_many = ConfigError(f"{suite.place}: the suite has over {MAX_ITEMS:,} items. Use `sample`, or split it.")
    prompts = len(suite.config.prompts_in_full(suite.place)) or 1
    if len(suite.cases) * len(suite.models) * prompts * suite.config.repeats > MAX_ITEMS:
        raise too_many
    items: dict[str, Item] = {}
    for item in suite.kind.items(suite):
        if len(items) == MAX_ITEMS:
            raise too_many
        name = _fit_for_pytest(item.id)
        if name in items:
            name = f"{name}-{digest(item.model, item.prompt, item.id, length=6)}"
        item.id = name
        item.position = len(items)
        if suite.check_names:
            item.metrics += suite.checks.metrics_of(item.case)
        if item.case and not item.opponent:
            item.metrics += tuple(metric.name for metric in SCORES_OF_ANY_ANSWER)
        items[name] = item
    suite.items = list(items.values())


def _fit_for_pytest(name: str) -> str:
    if not name.isprintable():
        name = " ".join(printable(name).split())
    return name.replace("::", ":")  # pytest splits node ids there


def _check_top_up(suite: Suite) -> None:
    if suite.config.top_up in (None, 1):
        return
    if any(item.opponent or not item.case for item in suite.items):
        raise ConfigError(f"{suite.place / 'top_up'}: battles cannot be topped up. Raise `battles_per_pair` instead.")
    if not suite.policy.rules:
        suite.notices.append(note("top-up-unused", "`top_up` is unused here: the suite has no rule."))


def _add_search(suite: Suite, catalog: Catalog) -> None:
    if suite.settings.search is None:
        raise ConfigError(
            f"{suite.place}: this kind needs a search engine. Add `search: {{provider: local, corpus: FOLDER}}` here "
            f"or in {SETTINGS_FILE}."
        )
    suite.search = catalog.search(suite.settings.search)
