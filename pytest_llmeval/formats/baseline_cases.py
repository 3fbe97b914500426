"""A baseline's line for one case, model and prompt: its fingerprints, and its tries counted. It holds no text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pytest_llmeval.core.privacy import masked
from pytest_llmeval.core.text import digest
from pytest_llmeval.files.disk import to_json
from pytest_llmeval.formats.records import without_nulls
from pytest_llmeval.model.battle import Bout
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.contract import Terms
from pytest_llmeval.model.names import first_try_of, has_usual_id, hashed, plain_id, public_case, public_group
from pytest_llmeval.model.provenance import Provenance
from pytest_llmeval.model.result import Result, id_of_repeat
from pytest_llmeval.model.rule import Policy
from pytest_llmeval.model.sample import Sample

_OF_THE_CASE = ("critical", "groups", "ungrouped", "best", "fingerprints")
"""These are written once, where all tries agree in them."""


class Compared(NamedTuple):
    """Times and costs differ on every call, so they are kept only where a rule compares them."""

    times: bool = False
    cost: bool = False

    @classmethod
    def under(cls, terms: Terms | None) -> "Compared":
        metrics = Policy(terms.rules if terms else None).baseline_rules
        return cls(any(name.startswith(("latency_", "first_token_")) for name in metrics), "cost" in metrics)


class Key(NamedTuple):
    """What a line is of."""

    case: str
    item: str
    """Empty where the rest make up the id. A battle, or a test without a case, has this alone."""
    model: str
    opponent: str | None
    prompt: str | None

    def id_of(self, repeat: int) -> str:
        if not self.case:
            return self.item
        return id_of_repeat(self.item or plain_id(self.model, self.prompt, self.case), 0, repeat)

    @property
    def subject(self) -> str:
        return self.case or self.item


@dataclass(frozen=True)
class Written:
    key: Key
    record: Json
    results: list[Result]
    order: list[int]
    """For each result, its place among the record's `tries`."""


def case_lines(results: Iterable[Result], compared: Compared) -> list[Written]:
    """In the order of a hash. In that of their ids, two branches would add their cases at one place, and conflict."""
    lines = [_written(key, tries, compared) for key, tries in _by_key(results).items()]
    return sorted(lines, key=lambda line: (digest(line.key.subject), line.key.id_of(0)))


def _by_key(results: Iterable[Result]) -> dict[Key, list[Result]]:
    by_key = defaultdict(list)
    for result in sorted(results, key=lambda result: result.repeat):
        by_key[_key_of(result, goes_by_case=has_usual_id(result))].append(result)
    for key, tries in list(by_key.items()):
        if len({result.repeat for result in tries}) < len(tries):  # a kind may have several items for one case
            for result in by_key.pop(key):
                by_key[_key_of(result, goes_by_case=False)].append(result)
    return by_key


def _key_of(result: Result, goes_by_case: bool) -> Key:
    case = public_case(result.case)
    if goes_by_case:
        return Key(case, "", result.model, result.opponent, result.prompt)
    model = masked(result.model)  # the label of a user's own test is made of its parameters
    if result.id == result.case:
        return Key("", case, model, result.opponent, result.prompt)
    return Key(case, hashed(first_try_of(result.id, result.repeat)), model, result.opponent, result.prompt)


def _written(key: Key, results: list[Result], compared: Compared) -> Written:
    record = _without_blanks(key._asdict())
    tries = [_try_as_json(result, compared) for result in results]
    shared = {}
    for name in _OF_THE_CASE:
        if name in tries[0] and all(each.get(name) == tries[0][name] for each in tries):
            shared[name] = tries[0][name]
            for each in tries:
                del each[name]

    texts = [to_json(each) for each in tries]
    by_text = dict(zip(texts, tries, strict=True))
    counts = Counter(texts)
    listed = sorted(counts)
    record["tries"] = [{"count": counts[text], **by_text[text]} for text in listed]
    repeats = [result.repeat for result in results]
    if repeats != list(range(len(repeats))):
        record["repeats"] = repeats
    return Written(key, record | shared, results, [listed.index(text) for text in texts])


def _try_as_json(result: Result, compared: Compared) -> Json:
    groups = {name: sorted(set(map(public_group, values))) for name, values in sorted(result.groups.items())}
    record = _without_blanks(
        {
            "outcome": result.outcome,
            "scores": _as_floats(result.scores),
            "battles": [_bout_as_json(bout) for bout in result.bouts],
            "answers": _measures_of(result, compared),
            "left_out": sorted(result.left_out),
            "due": sorted(result.skipped_metrics),
            "timed_out": result.timeouts,
            "critical": result.critical,
            "groups": groups,
            "ungrouped": result.has_unknown_groups,
            "best": _as_floats(result.best_scores or {}),
            "fingerprints": _fingerprints_as_json(result.provenance),
        }
    )
    if result.judge_said is not None:
        record["judge_said"] = result.judge_said
    return record


def _without_blanks(record: Json) -> Json:
    return {name: value for name, value in record.items() if value}


def _as_floats(scores: Mapping[str, float | None]) -> Json:
    return {name: None if score is None else float(score) for name, score in sorted(scores.items())}


def _fingerprints_as_json(provenance: Provenance) -> Json:
    record = {}
    for name, value in without_nulls(provenance).items():
        if value != "":
            record[name] = dict(sorted(value.items())) if isinstance(value, dict) else value
    if provenance.each_check:
        record.pop("checks", None)
    return record


def _bout_as_json(bout: Bout) -> Json:
    battle = bout.battle
    models = [battle.model_a, battle.model_b]
    return {"models": models, "winner": battle.winner, "case": public_case(bout.case), "question": battle.question}


def _measures_of(result: Result, compared: Compared) -> list[Json]:
    """What rules compare of each answer. A battle is the same exam only if the rival's answer is."""
    records = []
    for answer in result.answers:
        record = times_of(answer) if compared.times else {}
        if compared.cost:
            record |= cost_of(answer)
        if result.opponent:
            record |= {"model": answer.model, "case": public_case(answer.case), "fingerprint": answer.fingerprint}
        records.append(record)
    return records if any(records) else []


def times_of(answer: Sample) -> Json:
    times = {"seconds": answer.seconds, "first_token": answer.first_token, "own_delay": answer.own_delay}
    return {name: float(f"{seconds:.4g}") for name, seconds in times.items() if seconds is not None}


def cost_of(answer: Sample) -> Json:
    return {} if answer.cost is None else {"cost": float(f"{answer.cost:.12g}")}
