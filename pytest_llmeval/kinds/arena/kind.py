"""One item for each battle, and ratings from them all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from pytest_llmeval.core.errors import ConfigError, Unscored, nearest
from pytest_llmeval.core.text import digest, plural, shorten
from pytest_llmeval.judge.nli.roles import NEEDS_REFERENCE
from pytest_llmeval.judge.prompts.battles import BATTLE
from pytest_llmeval.kinds.arena.adaptive import Rounds
from pytest_llmeval.kinds.arena.battles import append_battles, check_appendable, of_current_systems, read_battles
from pytest_llmeval.kinds.arena.config import ArenaCase, ArenaConfig
from pytest_llmeval.kinds.arena.play import play_slot
from pytest_llmeval.kinds.arena.schedule import Schedule, Slot
from pytest_llmeval.kinds.arena.standings import standings
from pytest_llmeval.kinds.base import Contents, Item, Kind
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.metrics.battles import BRADLEY_TERRY, ELO, all_battles, ratings_of, valid_bouts
from pytest_llmeval.model.battle import Battle, Tournament
from pytest_llmeval.model.findings import Findings
from pytest_llmeval.model.metric import Metric, Source
from pytest_llmeval.model.notice import note, warning
from pytest_llmeval.model.result import Result
from pytest_llmeval.model.suite_run import SuiteRun
from pytest_llmeval.stats import intervals

_ANY = (float("-inf"), float("inf"))
_DECIDED_BY_PLAY = (
    "model opponent question groups critical outcome reason scores answers bouts timeouts evidence".split()
)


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
        ratings = [Metric(name, _ANY, source=Source.RATINGS, compared_by="win_rate") for name in (BRADLEY_TERRY, ELO)]
        return [*ratings, Metric("win_rate", is_rate=True, source=Source.BATTLES)]

    def tournament(self) -> Tournament:
        return Tournament(self.state, self.config.scale, self.config.rounds, self.config.challenger)

    def items(self, suite: Contents) -> Iterator[Item]:
        config, models = self.config, list(suite.models)
        self._check(suite)
        if config.log:
            path = suite.place.path(config.log)
            check_appendable(path, str(suite.place / "log"))
            self._take_log(list(read_battles(path, notify=suite.notices.append)) if path.exists() else [], suite)
        schedule = Schedule(config, models, suite.cases, self.state)
        if config.matchmaking == "adaptive":
            self._rounds = Rounds(schedule, models, config.seed)
            for position in range(max(self._rounds.slots, 1)):
                yield Item(self._rounds.name(position), "", (), unit="adaptive", detail=position)
            return
        if schedule.target > len(suite.cases) and config.matchmaking != "random":
            suite.notices.append(
                note(
                    "shortfall",
                    f"A pair meets once on a question, so {plural(len(suite.cases), 'question')} leave a shortfall "
                    f"against the target of {schedule.target} battles a pair.",
                )
            )
        for slot in schedule.slots():
            name = f"{slot.pair[0]}-vs-{slot.pair[1]}-{slot.number}"
            yield Item(name, slot.pair[0], (), opponent=slot.pair[1], unit=name, detail=slot)

    def _take_log(self, logged: list[Battle], suite: Contents) -> None:
        self._systems = {
            label: digest(model.identity(), model.system, model.content_version(), length=10)
            for label, model in suite.models.items()
        }
        self.state = of_current_systems(logged, self._systems)
        if suite.is_refreshing:
            self.state = [battle for battle in self.state if not battle.pair <= suite.models.keys()]
        if len(self.state) < len(logged):
            cause = (
                "are being fought again"
                if suite.is_refreshing
                else "were fought by an earlier model under the same label"
            )
            suite.notices.append(
                note("battles-left-out", f"{len(logged) - len(self.state):,} logged battles {cause}, and are left out.")
            )
        if unsigned := sum(not battle.system_a and not battle.pair.isdisjoint(suite.models) for battle in self.state):
            suite.notices.append(
                note(
                    "battles-unsigned",
                    f"{unsigned:,} logged battles do not say which model a label stood for. If one has changed "
                    "since, run with --llmeval-refresh=answers.",
                )
            )

    def _check(self, suite: Contents) -> None:
        if len(suite.models) < 2:
            raise ConfigError(f"{suite.place / 'models'}: an arena needs at least two models. Add another.")
        if self.config.log and self.config.policy.baseline_rules:
            raise ConfigError(
                f"{suite.place / 'log'}: a logged battle is never fought again, so a baseline would have nothing to "
                "compare. Remove `log`, or the `regression` and `max_drop` rules."
            )
        for key in ("challenger", "baseline"):
            if (label := getattr(self.config, key)) and label not in suite.models:
                raise ConfigError(
                    f"{suite.place / key}: '{label}' is not among the models. {nearest(label, suite.models)}"
                )
        if suite.judges.infers(BATTLE.role) and (bare := [case for case in suite.cases if not case.reference]):
            raise ConfigError(
                f"{suite.place / 'cases'}: {NEEDS_REFERENCE}, and there is none for {plural(len(bare), 'question')}, "
                f"such as '{shorten(bare[0].question, 60)}'. Add them, or name another judge for the role `battle`."
            )
        names = {(judge.endpoint, judge.name) for judge in suite.judges.members}
        for label, model in suite.models.items():
            if (model.endpoint, model.name) in names:
                suite.notices.append(
                    warning("judge-plays", f"the judge is also a player ({label}), and may favour its own answers.")
                )

    async def evaluate(self, item: Item, evaluation: Evaluation) -> None:
        if isinstance(item.detail, Slot):
            await play_slot(self.config, item.detail, evaluation)
            return

        async def play(slot: Slot) -> Result:
            played = Result(evaluation.result.suite, item.id, item.id, slot.pair[0])
            try:
                await play_slot(self.config, slot, evaluation.for_result(played))
            except Unscored as failure:
                played.reason = str(failure)
            return played

        result = evaluation.result
        if (played := await self._rounds.result(item.detail, play)) is None:
            result.outcome, result.reason = "skipped", "The order is settled, or the log has spent the budget."
            return
        for name in _DECIDED_BY_PLAY:
            setattr(result, name, getattr(played, name))
        result.provenance.served_judges = played.provenance.served_judges

    def finish(self, suite: Contents, results: Sequence[Result]) -> None:
        if self.config.log:
            new = [(bout.battle, bout.question) for result in results for bout in valid_bouts(result)]
            signed = [
                (each._replace(system_a=self._systems[each.model_a], system_b=self._systems[each.model_b]), asked)
                for each, asked in new
            ]
            append_battles(suite.place.path(self.config.log), signed, again=suite.is_refreshing)

    def findings(self, run: SuiteRun) -> Findings:
        results, tournament = run.results, self.tournament()
        ratings = ratings_of(tournament, results, self.config.seed)
        findings = standings(all_battles(tournament, results), ratings, self.config.rounds, self.config.seed)
        bouts = [bout for result in results for bout in valid_bouts(result) if not bout.is_unseated]
        picks = [(float(seat == "A"), bout.case) for bout in bouts for seat in bout.seats if seat in ("A", "B")]
        mirror = {"A": "B", "B": "A"}
        pairs = [(bout.seats, bout.case) for bout in bouts if len(bout.seats) == 2]
        agreed = [(float(mirror.get(first, first) == second), case) for (first, second), case in pairs]
        for name, phrase, values in (
            ("seat_bias", "picked the first seat in {} decisive verdicts (0.50 is no seat bias)", picks),
            ("order_consistency", "was consistent across both orders in {} battles", agreed),
        ):
            found = intervals.rate([value for value, _ in values], [case for _, case in values])
            findings.details[name] = asdict(found)
            if found.n:
                figure = f"{found.value:.2f} [{found.low:.2f}, {found.high:.2f}] of {found.n:,}"
                findings.notes.append(note("seat-bias", f"The judge {phrase.format(figure)}."))
        if self.config.matchmaking in ("round_robin", "baseline"):
            short = Counter(f"{result.model} vs {result.opponent}" for result in results if _is_undecided(result))
            findings.details["shortfall"] = dict(short)
            if short:
                listed = ", ".join(f"{pair} ({count})" for pair, count in short.most_common(5))
                text = f"Shortfall of {plural(short.total(), 'decisive battle')}: {listed}."
                findings.notes.append(note("shortfall", text))
        return findings


def _is_undecided(result: Result) -> bool:
    return not result.bouts[-1].battle.is_decisive if result.bouts else not result.is_scored
