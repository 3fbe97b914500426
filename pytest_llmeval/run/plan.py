"""All that is settled before a run makes its first call: its items, their order, and their baselines."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_llmeval.baseline.absent import Absences, absences
from pytest_llmeval.baseline.edition import edition_for
from pytest_llmeval.baseline.setup import setup_of
from pytest_llmeval.core.errors import ConfigError, nearest
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.disk import shown
from pytest_llmeval.formats.recording import editions_in
from pytest_llmeval.gate.rounds import most_rounds
from pytest_llmeval.model.baseline import Baseline
from pytest_llmeval.model.contract import Contract
from pytest_llmeval.model.labels import Corrections
from pytest_llmeval.model.pair import Pair
from pytest_llmeval.model.suite_run import SuiteInfo, SuiteRun
from pytest_llmeval.run.baselines import Baselines, contract_of, load_baselines
from pytest_llmeval.run.clashes import require_own_baseline
from pytest_llmeval.run.options import RunOptions
from pytest_llmeval.run.order import Entry, arranged
from pytest_llmeval.run.rerun import flags_to_repeat
from pytest_llmeval.run.suites import Suites
from pytest_llmeval.suite.suite import Suite


@dataclass(frozen=True)
class Plan:
    suites: Suites
    selected: Sequence[Entry]
    """On this shard or not."""
    entries: list[Entry]
    """In the order in which they run. An entry's place here is its key. Further tries are added to them."""
    totals: dict[Suite, int]
    """Items in each suite that takes part, selected or not."""
    baselines: Baselines
    absences: dict[Suite, Absences]
    contracts: dict[Suite, Contract]
    fingerprint: str

    @property
    def options(self) -> RunOptions:
        return self.suites.options

    def cases_in(self, suite: Suite) -> int:
        return len(suite.cases) or max(self.totals[suite], 1)

    def most_rounds(self, suite: Suite) -> int:
        if not suite.can_be_topped_up:
            return 1
        return most_rounds(self.cases_in(suite), suite.policy)

    def suite_run(self, suite: Suite, pairs: list[Pair], rounds: int = 1) -> SuiteRun:
        baseline = self.baselines.compared[suite]
        absent = self.absences[suite]
        info = SuiteInfo(
            name=suite.name,
            kind=suite.config.kind,
            total=self.totals[suite] + sum(suite.policy.is_further_try(pair.now.repeat) for pair in pairs),
            notices=list(suite.notices),
            model_names={label: model.name for label, model in suite.models.items()},
            saved_models=suite.saved_models,
            hosted_models=[
                label for label, model in suite.models.items() if model.takes_prompts and not model.takes_turns
            ],
            rounds=rounds,
            most_rounds=self.most_rounds(suite),
            judges=[judge.name for judge in suite.judges.members],
            edition=suite.judges.edition,
            audited=suite.audited,
            has_labels=bool(suite.config.labels),
            has_baseline=bool(baseline.results),
            removed=absent.removed,
            deselected=absent.deselected,
            former_models=absent.former_models,
            former_prompts=absent.former_prompts,
            setup=setup_of(suite),
            recorded=baseline.recorded,
            config=suite.stored_config(),
            state=suite.kind.state,
            checks=suite.check_names,
            exact_checks=suite.exact_checks,
            ungated_checks=suite.checks.ungated_names,
            scales=suite.checks.scales,
            check_terms=list(suite.terms.checks),
            corrections=suite.labels.corrections if suite.labels else Corrections(),
            contract=self.contracts[suite],
            file=shown(suite.file) if suite.file else None,
            flags=flags_to_repeat(suite, self.options),
        )
        return SuiteRun(info, pairs, suite.metrics, suite.policy, suite.kind.tournament())


def make_plan(suites: Suites, selected: Sequence[Entry], totals: dict[Suite, int]) -> Plan:
    """Every mistake that can be known without an engine is raised here."""
    options = suites.options
    loaded = list(suites.loaded.values())
    _require_overrides_to_be_used(options, loaded)
    _name_apart(loaded)
    entries = arranged(selected, options)
    if options.updating:
        for suite in totals:
            require_own_baseline(suite)
    baselines = load_baselines(list(totals), selected, options)
    replayed = editions_in(options.engine.replay) if options.engine.replay and totals else set()
    absent = {}
    contracts = {}
    for suite, baseline in baselines.compared.items():
        # An update moves on to the latest edition.
        suite.use_edition(edition_for(Baseline(suite.name) if options.updating else baseline, replayed), suites.catalog)
        items = [entry.item for entry in selected if entry.suite is suite]
        absent[suite] = absences(suite, items, totals[suite], baseline)
        contracts[suite] = contract_of(suite, baselines, items, absent[suite], options)
    fingerprint = _fingerprint(selected) if options.shard else ""
    return Plan(suites, selected, entries, totals, baselines, absent, contracts, fingerprint)


def plan_all(suites: Suites) -> Plan:
    entries = []
    totals = {}
    for suite in suites.loaded.values():
        entries += [Entry(suite, item) for item in suite.items]
        totals[suite] = len(suite.items)
    return make_plan(suites, entries, totals)


def _require_overrides_to_be_used(options: RunOptions, suites: list[Suite]) -> None:
    if not suites or any(suite.is_tests for suite in suites):  # a test may ask any model for an answer
        return
    used: set[str] = set()
    for suite in suites:
        used.update(service.label for service in suite.services)
    for label, spec in options.overrides.models.items():
        if label not in used:
            raise ConfigError(
                f"{spec.place}: nothing runs '{label}'. {nearest(label, used)} "
                f"To run a new label, add it to the suite's `models`, or pass --llmeval-models={label}."
            )


def _name_apart(suites: Sequence[Suite]) -> None:
    """Suites of one name are told apart by as many of their folders as it takes."""
    stems = {suite: suite.name for suite in suites}
    deepest = max((len(suite.baseline_path.parts) for suite in suites), default=0)
    for depth in range(1, deepest):
        uses = Counter(suite.name for suite in suites)
        for suite in suites:
            if uses[suite.name] > 1:
                folders = suite.baseline_path.parent.parts[-depth:]
                suite.name = "/".join([*folders, stems[suite]])


def _fingerprint(entries: Sequence[Entry]) -> str:
    """The same on every shard of one run, and on no shard of another."""
    settings = []
    for suite in sorted({entry.suite for entry in entries}, key=lambda suite: suite.name):
        cases = [case.version() for case in suite.cases]
        models = [[model.name, model.system, model.revision] for model in suite.models.values()]
        settings.append([suite.name, suite.stored_config(), suite.judges.version, cases, *models])
    return digest(settings, sorted((entry.suite.name, entry.item.id) for entry in entries))
