"""One item for each battle, and ratings from them all."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError, Unscored, nearest
from pytest_llmeval.core.text import plural, shorten
from pytest_llmeval.formats.battle_log import append_battles, check_appendable, read_battles
from pytest_llmeval.judge.nli.roles import NEEDS_REFERENCE
from pytest_llmeval.judge.prompts.battles import BATTLE
from pytest_llmeval.kinds.arena.adaptive import Rounds
from pytest_llmeval.kinds.arena.caveats import add_seat_bias, add_shortfall
from pytest_llmeval.kinds.arena.config import ArenaCase, ArenaConfig
from pytest_llmeval.kinds.arena.logged import signed_entries, systems_of, usable_battles
from pytest_llmeval.kinds.arena.play import play_slot
from pytest_llmeval.kinds.arena.schedule import Schedule, Slot
from pytest_llmeval.kinds.arena.standings import standings
from pytest_llmeval.kinds.base import Contents, Item, Kind
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.metrics.battles import BRADLEY_TERRY, ELO, all_battles, ratings_of
from pytest_llmeval.model.battle import Battle, Tournament
from pytest_llmeval.model.findings import Findings
from pytest_llmeval.model.metric import Metric, Source
from pytest_llmeval.model.notice import note, warning
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import SuiteRun

_UNBOUNDED = (float("-inf"), float("inf"))


class Arena(Kind[ArenaConfig, ArenaCase]):
    """Its state is the battles of the log."""

    config_type = ArenaConfig
    case_type = ArenaCase
    dry_run_note = "Add a new model at the end of an arena's `models`. Anywhere else, old pairs draw new questions."
    judgements = (BATTLE,)
    judging_keys = ("seats", "criteria")
    headline = 3
    has_groups = False

    def __init__(self, config: ArenaConfig, state: Any = None) -> None:
        super().__init__(config, [Battle(*battle) for battle in state or ()])

    def metrics(self) -> list[Metric]:
        # A rating moves when a rival does, so comparisons go by results.
        return [
            Metric(BRADLEY_TERRY, _UNBOUNDED, source=Source.RATINGS, compared_by="win_rate"),
            Metric(ELO, _UNBOUNDED, source=Source.RATINGS, compared_by="win_rate"),
            Metric("win_rate", is_rate=True, source=Source.BATTLES),
        ]

    def tournament(self) -> Tournament:
        return Tournament(self.state, self.config.scale, self.config.rounds, self.config.challenger)

    def items(self, suite: Contents) -> Iterator[Item]:
        _check_suite(self.config, suite)
        _warn_of_judges_that_play(suite)
        if self.config.log:
            self._read_log(suite.place.path(self.config.log), suite)
        models = list(suite.models)
        schedule = Schedule(self.config, models, suite.cases, self.state)

        if self.config.matchmaking == "adaptive":
            self._rounds = Rounds(schedule, models, self.config.seed)
            for position in range(max(self._rounds.slots, 1)):  # with no item, there would be no report
                yield Item(self._rounds.name(position), "", (), unit="adaptive", detail=position)
            return

        if schedule.target > len(suite.cases) and self.config.matchmaking != "random":
            text = (
                f"A pair meets once on a question, so {plural(len(suite.cases), 'question')} leave a shortfall "
                f"against the target of {schedule.target} battles a pair."
            )
            suite.notices.append(note("few-questions", text))
        for slot in schedule.slots():
            model, opponent = slot.pair
            name = f"{model}-vs-{opponent}-{slot.number}"
            yield Item(name, model, (), opponent=opponent, unit=name, detail=slot)

    def _read_log(self, path: Path, suite: Contents) -> None:
        check_appendable(path, str(suite.place / "log"))
        logged = list(read_battles(path, notify=suite.notices.append)) if path.exists() else []
        self._systems = systems_of(suite)
        self.state = usable_battles(logged, self._systems, suite)

    async def evaluate(self, item: Item, evaluation: Evaluation) -> None:
        if isinstance(item.detail, Slot):
            await play_slot(self.config, item.detail, evaluation)
        else:
            await self._evaluate_in_round(item, evaluation)

    async def _evaluate_in_round(self, item: Item, evaluation: Evaluation) -> None:
        """Whichever item comes first starts its whole round, so each battle is played into a result of its own."""

        async def play(slot: Slot) -> Result:
            played = Result(evaluation.result.suite, item.id, item.id, slot.pair[0])
            try:
                await play_slot(self.config, slot, evaluation.for_result(played))
            except Unscored as failure:
                played.reason = str(failure)
            return played

        played = await self._rounds.result(item.detail, play)
        if played is None:
            evaluation.result.end_as("skipped", "The order is settled, or the log has spent the budget.")
        else:
            _take_over(played, evaluation.result)

    def finish(self, suite: Contents, results: Sequence[Result]) -> None:
        if self.config.log:
            entries = signed_entries(results, self._systems)
            append_battles(suite.place.path(self.config.log), entries, again=suite.is_refreshing)

    def findings(self, run: SuiteRun) -> Findings:
        tournament = self.tournament()
        ratings = ratings_of(tournament, run.results, self.config.seed)
        findings = standings(all_battles(tournament, run.results), ratings, self.config.rounds, self.config.seed)
        add_seat_bias(findings, run.results)
        if self.config.replays_ties:
            add_shortfall(findings, run.results)
        return findings


def _check_suite(config: ArenaConfig, suite: Contents) -> None:
    if len(suite.models) < 2:
        raise ConfigError(f"{suite.place / 'models'}: an arena needs at least two models. Add another.")
    if config.log and config.policy.baseline_rules:
        raise ConfigError(
            f"{suite.place / 'log'}: a logged battle is never fought again, so a baseline would have nothing to "
            "compare. Remove `log`, or the `regression` and `max_drop` rules."
        )
    _check_label(config.challenger, "challenger", suite)
    _check_label(config.baseline, "baseline", suite)
    if suite.judges.infers(BATTLE.role):
        _check_references(suite)


def _check_label(label: str | None, key: str, suite: Contents) -> None:
    if label and label not in suite.models:
        raise ConfigError(f"{suite.place / key}: '{label}' is not among the models. {nearest(label, suite.models)}")


def _check_references(suite: Contents) -> None:
    bare = [case for case in suite.cases if not case.reference]
    if bare:
        raise ConfigError(
            f"{suite.place / 'cases'}: {NEEDS_REFERENCE}, and there is none for {plural(len(bare), 'question')}, "
            f"such as '{shorten(bare[0].question, 60)}'. Add them, or name another judge for the role `battle`."
        )


def _warn_of_judges_that_play(suite: Contents) -> None:
    judges = {(judge.endpoint, judge.name) for judge in suite.judges.members}
    for label, model in suite.models.items():
        if (model.endpoint, model.name) in judges:
            text = f"the judge is also a player ({label}), and may favour its own answers."
            suite.notices.append(warning("judge-plays", text))


def _take_over(played: Result, result: Result) -> None:
    """All that playing decides. The rest of `result` says which item it is."""
    result.model = played.model
    result.opponent = played.opponent
    result.question = played.question
    result.groups = played.groups
    result.critical = played.critical
    result.outcome = played.outcome
    result.reason = played.reason
    result.scores = played.scores
    result.answers = played.answers
    result.bouts = played.bouts
    result.timeouts = played.timeouts
    result.evidence = played.evidence
    result.provenance.served_judges = played.provenance.served_judges
