"""A suite once it is loaded: everything that its items need."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pytest_llmeval.core.text import digest
from pytest_llmeval.judge.judgement import Judgement
from pytest_llmeval.judge.panels import Panels
from pytest_llmeval.kinds.base import Contents, Item, Kind
from pytest_llmeval.kinds.checking import expectation_of, terms_of_checks
from pytest_llmeval.kinds.config import SuiteConfig
from pytest_llmeval.kinds.labels import Labels
from pytest_llmeval.kinds.own_tests import OwnTestsKind
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.contract import Terms
from pytest_llmeval.model.metric import Metric
from pytest_llmeval.model.names import first_try_of
from pytest_llmeval.model.notice import warning
from pytest_llmeval.model.provenance import without_method
from pytest_llmeval.model.result import Result, id_of_repeat
from pytest_llmeval.model.rule import Policy
from pytest_llmeval.model.strict import as_list
from pytest_llmeval.model.suite_run import Audit, JudgeCounts
from pytest_llmeval.providers.apps.answers import SavedAnswers
from pytest_llmeval.providers.service import Service
from pytest_llmeval.search.base import SearchEngine
from pytest_llmeval.suite.catalog import Catalog
from pytest_llmeval.suite.judges import seat_judges
from pytest_llmeval.suite.rules import Nameable, check_rules
from pytest_llmeval.suite.settings import Settings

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
    def terms(self) -> Terms:
        return terms_in(self.config, has_audit=self.audit is not None)

    @property
    def is_compared(self) -> bool:
        """Whether its gate compares any score with the baseline. It does so for every check."""
        return bool(self.policy.baseline_rules or (self.policy.rules and self.check_names))

    @property
    def has_local_models(self) -> bool:
        return any(service.takes_turns for service in self.services)

    @property
    def audited(self) -> JudgeCounts | None:
        """Only an audit of this very judge counts."""
        if self.audit and without_method(self.audit.judge) == without_method(self.judges.version):
            return self.audit.counts
        return None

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
        search = self.search.identity() if self.search else None
        return judges.scoring_with(search, own_keys)

    def stored_config(self) -> Json:
        """The settings that a run keeps: no cases, and nothing that could hold a key."""
        left_out = {"cases", "judge", "search"}
        if self.check_names:
            left_out.add("checks")
        stored = self.config.model_dump(mode="json", exclude_unset=True, exclude=left_out)
        if self.config.gate == {}:  # as the user wrote it, since an empty mapping is no valid gate
            stored["gate"] = "report"
        return stored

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
        services: list[Service[Any]] = [*self.models.values(), *self.judges.members]
        if self.search:
            services.append(self.search)
        return services

    def check_gate(self, strictly: bool = True) -> None:
        prompts = {item.prompt for item in self.items if item.prompt}
        nameable = Nameable(self.metrics, set(self.models), prompts, self.cases)
        self.notices += check_rules(self.config, nameable, self.place / "gate", strictly)

    def read_labels(self, where: str) -> None:
        if self.config.labels:
            self.labels = Labels(self.kind, self.checks)
            for name in as_list(self.config.labels):
                self.labels.read(self.place.path(name), where, self.notices.append)

    def further_try(self, first: Item, repeat: int) -> Item:
        """Of a case, from its very first. It is placed after all the suite's items."""
        position = first.position + repeat * MAX_ITEMS
        return replace(first, id=id_of_repeat(first.id, 0, repeat), repeat=repeat, position=position)

    @property
    def saved_models(self) -> list[str]:
        return [label for label, model in self.models.items() if isinstance(model, SavedAnswers)]

    @property
    def exhausted_models(self) -> list[str]:
        """Those that have no further round to give. A file's further tries are used if `top_up` says so."""
        exhausted = []
        for label, model in self.models.items():
            if isinstance(model, SavedAnswers) and not (self.config.top_up and model.most_tries > self.config.repeats):
                exhausted.append(label)
        return exhausted

    @property
    def can_be_topped_up(self) -> bool:
        has_battles = any(item.opponent or not item.case for item in self.items)
        can_be_asked = self.is_tests or len(self.exhausted_models) < len(self.models)
        return bool(self.policy.rules) and can_be_asked and not has_battles

    def blank_result(self, item: Item) -> Result:
        """The item as it stands until it is judged: unscored in every metric that applies to it."""
        name = first_try_of(item.id, item.repeat) if self.is_tests else item.id
        result = Result(self.name, item.id, name, item.model, item.opponent, item.prompt, item.repeat)
        result.scores = dict.fromkeys(item.metrics)
        result.provenance.judge = self.judges.version
        result.position = item.position
        if case := item.case:
            result.case = case.id
            result.question = case.display_title()
            result.critical = case.critical
            result.groups = case.groups()
            result.provenance.case = case.version()
            if expected := expectation_of(case):
                result.provenance.reference = digest(expected, length=6)
            if checks := self.checks.of(case):
                result.provenance.each_check = checks.fingerprints
                result.provenance.columns = checks.columns
            result.cluster = item.cluster
            result.alias = item.alias
            if case.metadata:
                result.evidence["metadata"] = case.metadata
        return result


def terms_in(config: SuiteConfig, has_audit: bool) -> Terms:
    evidence = []
    if has_audit:
        evidence.append("audit")
    if config.labels:
        evidence.append("labels")
    return Terms(config.gate, config.max_unscored, terms_of_checks(config.checks), tuple(evidence))
