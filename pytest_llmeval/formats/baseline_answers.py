"""The lines of NAME.answers.baseline.json. Each has, under `of`, the hash of the baseline's line that it belongs to."""

from pydantic import BaseModel, ValidationError

from pytest_llmeval.core.privacy import masked, masked_json
from pytest_llmeval.files.disk import to_json
from pytest_llmeval.formats.baseline_cases import Written, cost_of, times_of
from pytest_llmeval.formats.baseline_tries import CaseLine
from pytest_llmeval.formats.results import remarks_on, take_remarks
from pytest_llmeval.model.battle import Bout
from pytest_llmeval.model.calls import Json, Message
from pytest_llmeval.model.names import plain_id, public_group, unless_private
from pytest_llmeval.model.result import Result, id_of_repeat
from pytest_llmeval.model.sample import Sample

_MEASURED = ("seconds", "first_token", "own_delay", "cost")


def answers_line(line: Written, tie: str, stored: Json | None) -> Json | None:
    """`stored` is the file's present line. It stays if there is nothing better, or only times and costs differ."""
    if all(result.lacks_its_answers for result in line.results):
        return stored
    first = line.results[0]
    record: Json = {"of": tie}
    if _is_public(first.case):
        record["case"] = first.case
    if first.question and _is_public(first.question):
        record["question"] = first.question
    if groups := _names_of_groups(line.results):
        record["groups"] = groups
    record["tries"] = []
    for result, place in zip(line.results, line.order, strict=True):
        tried: Json = {"place": place}
        if _may_keep_id(result, line, record):
            tried["id"] = result.id
        record["tries"].append(tried | _try_as_json(result))
    return stored if _unmeasured(stored) == _unmeasured(record) else record


def _is_public(text: str) -> bool:
    return masked(text) == text


def _may_keep_id(result: Result, line: Written, record: Json) -> bool:
    """The words in an id are cut short and have lost their punctuation, so only the question tells if they are safe."""
    if "case" not in record:
        return False
    if line.key.item:
        return _is_public(result.id)
    plain = id_of_repeat(plain_id(result.model, result.prompt, result.case), 0, result.repeat)
    return result.id == plain or "question" in record


def _names_of_groups(results: list[Result]) -> list[str]:
    names = set()
    for result in results:
        for values in result.groups.values():
            names.update(values)
    return sorted(name for name in names if name != public_group(name) and _is_public(name))


def _try_as_json(result: Result) -> Json:
    record: Json = {}
    if result.blame:
        record["blame"] = result.blame
    if remarks := remarks_on(result):
        record["data"] = masked_json(dict(sorted(remarks.items())))
    if result.lacks_its_answers:
        return record
    if result.bouts:
        record["bouts"] = [_bout_as_json(bout) for bout in result.bouts]
    record["answers"] = [_answer_as_json(answer) for answer in result.answers]
    return record


def _bout_as_json(bout: Bout) -> Json:
    return {
        "battle": list(bout.battle._replace(category=masked(bout.battle.category))),
        "case": unless_private(bout.case),
        "question": masked(bout.question),
        "seats": list(bout.seats),
        "is_unseated": bout.is_unseated,
    }


def _answer_as_json(answer: Sample) -> Json:
    case = unless_private(answer.case)
    name = unless_private(answer.name.replace(answer.case, case))
    parts = {
        "text": answer.text,
        "context": answer.context,
        "context_ids": answer.context_ids,
        "asked": answer.asked,
        "steps": answer.steps and _with_numbered_calls(answer.steps),
    }
    said = {key: value for key, value in parts.items() if value is not None}
    record = {"name": name, "model": masked(answer.model), "case": case, **masked_json(said)}
    if answer.finish != "stop":
        record["finish"] = answer.finish
    is_masked = any(record[key] != said[key] for key in said) or "[redacted]" in to_json(said)
    if is_masked or answer.withheld is not None:
        record["withheld"] = answer.fingerprint
    return record | times_of(answer) | cost_of(answer)


def _with_numbered_calls(steps: list[Message]) -> list[Message]:
    """A service makes up new ids every time."""
    numbers = {"": ""}

    def numbered(call_id: str) -> str:
        return numbers.setdefault(call_id, f"call_{len(numbers)}")

    renumbered = []
    for step in map(dict, steps):
        if "tool_calls" in step:
            step["tool_calls"] = [call | {"id": numbered(call["id"])} for call in step["tool_calls"]]
        if "tool_call_id" in step:
            step["tool_call_id"] = numbered(step["tool_call_id"])
        renumbered.append(step)
    return renumbered


def _unmeasured(value: object) -> object:
    if isinstance(value, list):
        return [_unmeasured(member) for member in value]
    if isinstance(value, dict):
        return {key: _unmeasured(inner) for key, inner in value.items() if key not in _MEASURED}
    return value


class _Try(BaseModel, allow_inf_nan=False, defer_build=True):
    place: int
    id: str = ""
    blame: str | None = None
    data: Json | None = None
    bouts: tuple[Bout, ...] = ()
    answers: list[Sample] | None = None


class _AnswersLine(BaseModel, defer_build=True):
    case: str = ""
    question: str = ""
    groups: tuple[str, ...] = ()
    tries: list[_Try]


def with_answers(suite: str, line: CaseLine, stored: Json | None, group_names: dict[str, str]) -> list[Result]:
    """The line's results, with as much as `stored` knows of them. It adds what it knows to `group_names`."""
    known = _checked(stored, line)
    if known is None:
        return line.results(suite, line.seeded_order())
    group_names.update({public_group(name): name for name in known.groups})
    results = line.results(suite, [tried.place for tried in known.tries])
    for result, tried in zip(results, known.tries, strict=True):
        result.id = tried.id or result.id
        result.case = known.case or result.case
        result.question = known.question
        result.blame = tried.blame
        take_remarks(result, tried.data or {})
        result.bouts = tried.bouts or result.bouts
        if tried.answers is not None:
            result.answers = tried.answers
    return results


def _checked(stored: Json | None, line: CaseLine) -> _AnswersLine | None:
    if stored is None:
        return None
    try:
        known = _AnswersLine.model_validate(stored)
    except ValidationError:
        return None
    return known if sorted(tried.place for tried in known.tries) == line.places else None
