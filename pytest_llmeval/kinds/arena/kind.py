"""One item for each battle, and ratings from them all."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from pytest_llmeval.core.errors import ConfigError, Unscored, nearest
from pytest_llmeval.core.text import digest, keyword, plural, shorten
from pytest_llmeval.judge.nli.roles import NEEDS_REFERENCE
from pytest_llmeval.judge.prompts.battles import BATTLE
from pytest_llmeval.kinds.arena.adaptive import Rounds
from pytest_llmeval.kinds.arena.battles import (
    SCORES,
    Battle,
    append_battles,
    check_appendable,
    of_current_systems,
    question_key,
    read_battles,
)
from pytest_llmeval.kinds.arena.config import ArenaCase, ArenaConfig
from pytest_llmeval.kinds.arena.pairing import (
    bouts_of,
    changed_rivals,
    head_to_head,
    observed,
    unobserved,
    with_baseline,
)
from pytest_llmeval.kinds.arena.play import play_slot
from pytest_llmeval.kinds.arena.schedule import Schedule, Slot
from pytest_llmeval.kinds.arena.standings import rate, standings
from pytest_llmeval.kinds.base import Contents, Item, Kind
from pytest_llmeval.kinds.checking import SuiteChecks
from pytest_llmeval.kinds.evaluation import Evaluation
from pytest_llmeval.kinds.findings import Findings
from pytest_llmeval.kinds.metrics import Metric, Observation
from pytest_llmeval.model.estimate import NOTHING, Estimate
from pytest_llmeval.model.result import Result
from pytest_llmeval.stats import intervals
from pytest_llmeval.stats.ratings import Ratings

_ANY = (float("-inf"), float("inf"))
_TOO_MANY_FOR_CHANCE = 10
_DECIDED_BY_PLAY = "model opponent question groups critical outcome reason scores answers data evidence".split()


class Arena(Kind[ArenaConfig, ArenaCase]):
    """Its state is the battles of the log."""

    config_type = ArenaConfig
    case_type = ArenaCase
    _dry_run_note = "Add a new model at the end of an arena's `models`. Anywhere else, old pairs draw new questions."
    judgements = (BATTLE,)
    judging_keys = ("seats", "criteria")
    headline = 3
    has_groups = False

    def __init__(self, config: ArenaConfig, state: Any = None) -> None:
        super().__init__(config, [Battle(*battle) for battle in state or ()])
        self._rated: tuple[Sequence[Result], Ratings | None] | None = None

    @property
    def can_be_sharded(self) -> bool:
        return not self.config.log

    def metrics(self) -> list[Metric]:
        # A rating moves when a rival does, so comparisons go by results.
        ratings = [Metric(name, _ANY, compared_by="win_rate") for name in ("bradley_terry", "elo")]
        return [*ratings, Metric("win_rate", is_rate=True)]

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
                f"A pair meets once on a question, so {plural(len(suite.cases), 'question')} leave a shortfall against "
                f"the target of {schedule.target} battles a pair."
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
            suite.notices.append(f"{len(logged) - len(self.state):,} logged battles {cause}, and are left out.")
        if unsigned := sum(not battle.system_a and not battle.pair.isdisjoint(suite.models) for battle in self.state):
            suite.notices.append(
                f"{unsigned:,} logged battles do not say which model a label stood for. If one has changed since, "
                "run with --llmeval-refresh=answers."
            )

    def _check(self, suite: Contents) -> None:
        if len(suite.models) < 2:
            raise ConfigError(f"{suite.place / 'models'}: an arena needs at least two models. Add another.")
        if self.config.log and self.config.baseline_rules:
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
                suite.notices.append(f"Warning: the judge is also a player ({label}), and may favour its own answers.")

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

    def finish(self, suite: Contents, results: Sequence[Result]) -> None:
        if self.config.log:
            new = [(battle, bout["question"]) for result in results for battle, bout in bouts_of(result)]
            signed = [
                (each._replace(system_a=self._systems[each.model_a], system_b=self._systems[each.model_b]), asked)
                for each, asked in new
            ]
            append_battles(suite.place.path(self.config.log), signed, again=suite.is_refreshing)

    def _battles(self, results: Sequence[Result]) -> list[Battle]:
        return [*self.state, *(Battle(*battle) for result in results for battle in result.data.get("battles", ()))]

    def _ratings(self, results: Sequence[Result]) -> Ratings | None:
        if self._rated is None or self._rated[0] != results:
            config = self.config
            self._rated = results, rate(self._battles(results), config.scale, config.rounds, config.seed)
        return self._rated[1]

    def estimate(self, metric: Metric, results: Sequence[Result], model: str) -> Estimate:
        if not metric.compared_by:
            return super().estimate(metric, results, model)
        ratings = self._ratings(results)
        found = (
            getattr(ratings, metric.name)[ratings.models.index(model)]
            if ratings and model in ratings.models
            else NOTHING
        )
        return replace(found, unscored=len(unobserved(results, model)))

    def _estimate_assuming(self, metric: Metric, results: Sequence[Result], model: str, high: bool) -> Estimate:
        if not metric.compared_by:
            return super()._estimate_assuming(metric, results, model, high)
        slots = [each.result for each in unobserved(results, model)]
        won = [
            Battle(each.model, each.opponent or "", "model_a" if (each.model == model) == high else "model_b")
            for each in slots
        ]
        return (Arena(self.config, [*self.state, *won]) if won else self).estimate(metric, results, model)

    def _doubt(self, results: Sequence[Result], model: str | None) -> str | None:
        model = model or self.config.challenger or ""
        seats = [bout["seats"] for result in results if result.involves(model) for _, bout in bouts_of(result)]
        if 2 * (by_seat := sum(each in (["A", "A"], ["B", "B"]) for each in seats)) > len(seats):
            return f"the judge told us nothing: it went by the seat in {by_seat:,} of {plural(len(seats), 'battle')}"
        picks = [each[0] for each in seats if each in (["A"], ["B"])]
        if len(picks) >= _TOO_MANY_FOR_CHANCE and len(set(picks)) == 1:
            return f"the judge told us nothing: it picked seat {picks[0]} in all {len(picks):,} decisive battles"
        return None

    def within(self, groups: dict[str, str], results: Sequence[Result]) -> "Arena":
        asked = {question_key(result.question) for result in results}
        category = keyword(groups["category"]) if groups.keys() == {"category"} else None
        return Arena(
            self.config, [each for each in self.state if each.question in asked or keyword(each.category) == category]
        )

    def observe(self, metric: Metric, results: Sequence[Result], model: str) -> list[Observation]:
        if metric.name != "win_rate":
            return super().observe(metric, results, model)
        logged = [
            Observation(
                battle.question or str(at), battle.score_of(model), Result("log", str(at), str(at), *battle[:2]), "", ""
            )
            for at, battle in enumerate(self.state)
            if model in (battle.model_a, battle.model_b) and battle.winner in SCORES
        ]
        return [*logged, *observed(results, model), *unobserved(results, model)]

    def _add_checks(self, checks: SuiteChecks, case: ArenaCase) -> None:
        if checks.shared or case._extras.get("checks"):
            raise ConfigError(f"{checks.place}: a battle has two answers, so an arena takes no `checks`. Remove them.")

    def contrast(
        self, metric: Metric, results: Sequence[Result], reference: Sequence[Result], model: str, other: str
    ) -> tuple[list[Observation], list[Observation]]:
        if metric.name != "win_rate":
            return super().contrast(metric, results, reference, model, other)
        return with_baseline(results, reference, model) if other == model else head_to_head(results, model, other)

    def findings(self, results: Sequence[Result]) -> Findings:
        findings = standings(self._battles(results), self._ratings(results), self.config.rounds, self.config.seed)
        bouts = [bout for result in results for _, bout in bouts_of(result) if not bout.get("unseated")]
        picks = [(float(seat == "A"), bout["case"]) for bout in bouts for seat in bout["seats"] if seat in ("A", "B")]
        mirror = {"A": "B", "B": "A"}
        pairs = [(bout["seats"], bout["case"]) for bout in bouts if len(bout["seats"]) == 2]
        agreed = [(float(mirror.get(first, first) == second), case) for (first, second), case in pairs]
        for name, phrase, values in (
            ("seat_bias", "picked the first seat in {} decisive verdicts (0.50 is no seat bias)", picks),
            ("order_consistency", "was consistent across both orders in {} battles", agreed),
        ):
            found = intervals.rate([value for value, _ in values], [case for _, case in values])
            findings.details[name] = asdict(found)
            if found.n:
                figure = f"{found.value:.2f} [{found.low:.2f}, {found.high:.2f}] of {found.n:,}"
                findings.notes.append(f"The judge {phrase.format(figure)}.")
        if changed := changed_rivals(results):
            listed = ", ".join(sorted(changed))
            findings.notes.append(
                f"Most answers of {listed} have changed, so unchanged models are not compared by those battles."
            )
        if self.config.matchmaking in ("round_robin", "baseline"):
            short = Counter(f"{result.model} vs {result.opponent}" for result in results if _is_undecided(result))
            findings.details["shortfall"] = dict(short)
            if short:
                listed = ", ".join(f"{pair} ({count})" for pair, count in short.most_common(5))
                findings.notes.append(f"Shortfall of {plural(short.total(), 'decisive battle')}: {listed}.")
        return findings


def _is_undecided(result: Result) -> bool:
    battles = result.data.get("battles")
    return not Battle(*battles[-1]).is_decisive if battles else result.outcome in ("skipped", "unscored")
