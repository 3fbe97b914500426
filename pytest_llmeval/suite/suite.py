"""Loads a suite file into everything that its items need. Every mistake in it is found here, before any call."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pytest_llmeval.core import plugins
from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.core.text import digest, keyword, printable
from pytest_llmeval.files.template import names_in
from pytest_llmeval.files.validation import validate
from pytest_llmeval.files.yamlfile import Place, load_yaml
from pytest_llmeval.formats.audit import read_audit
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.panels import Panels
from pytest_llmeval.kinds.base import Contents, Item, Kind
from pytest_llmeval.kinds.checking import SharedChecks
from pytest_llmeval.kinds.config import SUITE_SUFFIX, SuiteConfig
from pytest_llmeval.kinds.labels import Labels
from pytest_llmeval.kinds.own_tests import OwnTestsKind
from pytest_llmeval.metrics.table import metric_table
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.metric import PASS_RATE, Metric
from pytest_llmeval.model.notice import note, warning
from pytest_llmeval.model.result import Result, id_of_repeat
from pytest_llmeval.model.rule import Policy
from pytest_llmeval.model.strict import as_list
from pytest_llmeval.model.suite_run import Audit, JudgeCounts
from pytest_llmeval.providers.apps.answers import SavedAnswers
from pytest_llmeval.providers.base import Provider
from pytest_llmeval.providers.service import Service
from pytest_llmeval.search.base import SearchEngine
from pytest_llmeval.suite.cases import load_cases
from pytest_llmeval.suite.catalog import Catalog
from pytest_llmeval.suite.judges import RoleRefused, seat_judges
from pytest_llmeval.suite.rules import check_rules
from pytest_llmeval.suite.settings import SETTINGS_FILE, Overrides, Settings, load_settings

MAX_ITEMS = 2_000_000


@dataclass(eq=False)
class Suite(Contents):
    name: str
    baseline_path: Path
    kind: Kind[Any, Any]
    settings: Settings
    search: SearchEngine[Any] | None = None
    labels: Labels | None = None
    items: list[Item] = field(default_factory=list)
    file: Path | None = None
    audit: Audit | None = None
    """What `llmeval audit` found of its judge, whichever judge that was."""
    metrics: dict[str, Metric] = field(default_factory=dict)
    check_names: list[str] = field(default_factory=list)
    exact_checks: list[str] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)
    """Those that its judges are seated for."""
    former_prompts: dict[str, str] = field(default_factory=dict)
    """The present name of each prompt that was renamed."""
    prompt_texts: dict[str, str] = field(default_factory=dict)
    """By name, so that a report can show how one has changed."""

    @property
    def policy(self) -> Policy:
        return self.config.policy

    @property
    def has_local_models(self) -> bool:
        return any(service.takes_turns for service in self.services)

    @property
    def audited(self) -> JudgeCounts | None:
        """Only an audit of this very judge counts."""
        return self.audit.counts if self.audit and self.audit.judge == self.judges.version else None

    def use_edition(self, edition: int, catalog: Catalog) -> None:
        """Of the judge prompts. It is loaded with the latest, before its baseline is known."""
        if edition != self.judges.edition:
            judges = seat_judges(self.settings, catalog, self.judgements, str(self.place), edition)
            self.judges = replace(judges, version="") if self.is_tests else self.scoring_with(judges)
        if self.audit and not self.audited:
            unused = f"{self.audit_path.name} is of another judge, and is unused. Run `llmeval audit` again."
            self.notices.append(warning("audit-unused", unused))

    def scoring_with(self, judges: Panels) -> Panels:
        """Other evidence or another method makes earlier verdicts as incomparable as another judge does."""
        own_keys = self.config.model_dump(include=set(self.kind.judging_keys))
        return judges.scoring_with(self.search and self.search.identity(), own_keys)

    def stored_config(self) -> Json:
        """The settings that a run keeps: no cases, and nothing that could hold a key."""
        left_out = {"cases", "judge", "search"}
        if self.check_names:
            left_out.add("checks")
        stored = self.config.model_dump(mode="json", exclude_unset=True, exclude=left_out)
        return {**stored, "gate": "report"} if self.config.gate == {} else stored

    def attach_label(self, result: Result) -> None:
        if self.labels:
            self.labels.attach(result)

    @property
    def audit_path(self) -> Path:
        return self.baseline_path.with_name(self.baseline_path.name.removesuffix("baseline.json") + "audit.json")

    @property
    def config(self) -> SuiteConfig:
        config: SuiteConfig = self.kind.config
        return config

    @property
    def is_tests(self) -> bool:
        """pytest runs its items, which ask for checks as they go."""
        return isinstance(self.kind, OwnTestsKind)

    @property
    def services(self) -> list[Service[Any]]:
        return [*self.models.values(), *self.judges.members, *filter(None, [self.search])]

    def check_gate(self, strictly: bool = True) -> None:
        prompts = {item.prompt for item in self.items if item.prompt}
        names = {"model": set(self.models), "prompt": prompts}
        self.notices += check_rules(self.config, self.metrics, names, self.cases, self.place / "gate", strictly)

    def read_labels(self, where: str) -> None:
        if self.config.labels:
            self.labels = Labels(self.kind.metrics(), self.kind.overrule, self.config.repeats * self.config.top_up)
            for name in as_list(self.config.labels):
                self.labels.read(self.place.path(name), where, self.notices.append)

    def in_round(self, item: Item, number: int) -> Item:
        """The item again, in a round of `top_up` that counts from 0."""
        repeat = item.repeat + number * self.config.repeats
        position = item.position + number * len(self.items)
        return replace(item, id=id_of_repeat(item.id, item.repeat, repeat), repeat=repeat, position=position)

    def later_rounds(self, item: Item) -> list[Item]:
        """An item of a further round has none of its own."""
        if item.repeat >= self.config.repeats:
            return []
        return [self.in_round(item, number) for number in range(1, self.config.top_up)]

    def blank_result(self, item: Item) -> Result:
        """The item as it stands until it is judged: unscored in every metric that applies to it."""
        result = Result(self.name, item.id, item.id, item.model, item.opponent, item.prompt, item.repeat)
        result.scores = dict.fromkeys(item.metrics)
        result.provenance.judge = self.judges.version
        result.position = item.position
        if case := item.case:
            result.case, result.question, result.critical = case.id, case.display_title(), case.critical
            result.groups = case.groups()
            result.provenance.case = case.version()
            result.cluster = item.cluster
            if case.metadata:
                result.evidence["metadata"] = case.metadata
        return result


def load_suite(path: Path, overrides: Overrides, catalog: Catalog) -> Suite:
    suite = build_suite(path.name.removesuffix(SUITE_SUFFIX), *load_yaml(path), overrides, catalog)
    suite.file = path
    suite.audit = read_audit(suite.audit_path)
    return suite


def build_suite(name: str, data: Any, place: Place, overrides: Overrides, catalog: Catalog) -> Suite:
    if not isinstance(data, dict) or not isinstance(data.get("kind"), str):
        raise ConfigError(f"{place}: a suite needs a `kind`. Add one of: {', '.join(plugins.names('kinds'))}.")
    data = data if data["kind"] in plugins.names("kinds") else {**data, "kind": keyword(data["kind"])}
    kind_type = plugins.load("kinds", data["kind"], str(place / "kind"))
    config = validate(kind_type.config_type, data, place)
    settings = load_settings(place.folder, overrides).within(config, place, overrides)
    catalog.check_keys(settings)
    suite = Suite(
        name,
        place.folder / f"{name}.baseline.json",
        kind_type(config),
        settings,
        place=place,
        is_refreshing=catalog.refreshing,
    )
    suite.models = _models(config, place, settings, overrides, catalog)
    references: dict[Path, str] = {}
    shared_checks = SharedChecks(config.listed_checks(), place / "checks")
    rules = [rule for own in (config.gate or {}).values() for rule in own]
    used = {
        *names_in(config.listed_checks()),
        *config.columns_in_prompts(place),
        *(key for rule in rules for key in rule.where),
    }
    suite.cases = load_cases(kind_type.case_type, config, place, suite.notices.append, used, references)
    checks = suite.checks = shared_checks.for_cases(suite.cases)
    for model in suite.models.values():
        if isinstance(model, SavedAnswers):
            model.require_own_answers(references, suite.models, {str(getattr(c, "reference", "")) for c in suite.cases})
            if (tries := model.most_tries) > config.repeats * config.top_up:
                suite.notices.append(
                    warning("tries-unused", f"'{model.label}' has {tries} tries of a case. To use all, set `repeats`.")
                )
        suite.notices += model.notices()

    def needed() -> list[Judgement]:
        return list(
            {each.name: each for each in (*suite.kind.judgements_needed(suite.cases), *checks.judgements)}.values()
        )

    try:
        suite.judges = seat_judges(settings, catalog, needed(), str(place))
    except RoleRefused:
        # What the suite did not ask for, and only gets by default, may be left out for a judge that cannot do it.
        if not (spared := config.optional_judging()):
            raise
        suite.kind = kind_type(config := config.model_copy(update=spared))
        suite.judges = seat_judges(settings, catalog, needed(), str(place))
        suite.notices += [note("judge-cannot", f"This judge cannot give a {key}, so there is none.") for key in spared]
    if taken := set(checks.names) & {PASS_RATE, *metric_table(suite.kind.metrics(), repeats=config.repeats)}:
        raise ConfigError(f"{place / 'checks'}: '{min(taken)}' is a metric already. Give the check another `name`.")
    suite.check_names = checks.names
    suite.exact_checks = checks.exact_names
    suite.judgements = needed()
    suite.kind = suite.kind.for_suite(suite)
    suite.items = _items(suite)
    suite.prompt_texts = suite.kind.prompt_texts(suite)
    suite.former_prompts = config.renamed_prompts()
    suite.metrics = metric_table(suite.kind.metrics(), suite.check_names, suite.exact_checks, config.repeats)
    _check_top_up(suite)
    suite.check_gate(strictly=not overrides.labels)
    if suite.kind.uses_search:
        if settings.search is None:
            raise ConfigError(
                f"{place}: this kind needs a search engine. Add `search: {{provider: local, corpus: FOLDER}}` here or "
                f"in {SETTINGS_FILE}."
            )
        suite.search = catalog.search(settings.search)
    suite.judges = suite.scoring_with(suite.judges)
    suite.notices += suite.judges.notices()
    suite.read_labels(str(place / "labels"))
    return suite


def _check_top_up(suite: Suite) -> None:
    if suite.config.top_up == 1:
        return
    if any(item.opponent or not item.case for item in suite.items):
        raise ConfigError(f"{suite.place / 'top_up'}: battles cannot be topped up. Raise `battles_per_pair` instead.")
    if not suite.policy.regression_rules:
        suite.notices.append(note("top-up-unused", "`top_up` is unused here: the gate has no `regression` rule."))


def _models(
    config: SuiteConfig, place: Place, settings: Settings, overrides: Overrides, catalog: Catalog
) -> dict[str, Provider[Any]]:
    labels = overrides.labels or config.models
    source = Place("--llmeval-models", Path.cwd()) if overrides.labels else place / "models"
    if not labels:
        raise ConfigError(
            f"{place}: the suite names no model. Add `models: [LABEL]`, with labels from {SETTINGS_FILE}."
        )
    models = {}
    for position, label in enumerate(labels):
        if label in models:
            raise ConfigError(f"{source / position}: the model '{label}' is listed twice. Keep one.")
        models[label] = catalog.model(settings.model(label, source / position), "answer")
    return models


def _items(suite: Suite) -> list[Item]:
    items: dict[str, Item] = {}
    for item in suite.kind.items(suite):
        if len(items) == MAX_ITEMS:
            raise ConfigError(f"{suite.place}: the suite has over {MAX_ITEMS:,} items. Use `sample`, or split it.")
        # pytest splits node ids at "::".
        name = item.id if item.id.isprintable() else " ".join(printable(item.id).split())
        name = name.replace("::", ":")
        item.id = name if name not in items else f"{name}-{digest(item.model, item.prompt, item.id, length=6)}"
        item.position = len(items)
        if suite.check_names:
            item.metrics += suite.checks.metrics_of(item.case)
        items[item.id] = item
    return list(items.values())


def suites_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(
            n
            for n in subfolders
            if not n.startswith(".") and n != "node_modules" and not Path(folder, n, "pyvenv.cfg").exists()
        )
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(SUITE_SUFFIX))
