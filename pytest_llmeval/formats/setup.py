"""A Setup, and a baseline's record of one, as baselines and stored runs hold them."""

from pytest_llmeval.core.secrets import public_url
from pytest_llmeval.model.calls import Json
from pytest_llmeval.model.setup import Aspect, Part, Recorded, Setup

# The start of each part's key. Its name follows.
_KEYS = {
    Aspect.PROMPT: "prompt ",
    Aspect.MODEL: "model ",
    Aspect.SYSTEM_PROMPT: "system prompt of ",
    Aspect.VERSION: "version of ",
    Aspect.FILES: "files of ",
    Aspect.SETTINGS: "settings of ",
    Aspect.JUDGE: "judge",
    Aspect.JUDGING: "way of judging",
}
_HASH_MARK = "hash:"


def setup_as_json(setup: Setup) -> Json:
    record = {}
    for part, value in setup.items():
        record[_KEYS[part.aspect] + part.name] = _HASH_MARK + value if part.aspect.is_hashed else value
    return record


def setup_from_json(record: Json | None) -> Setup:
    setup = {}
    for key, value in (record or {}).items():
        part = part_from_key(key)
        if part is None:
            continue
        if part.aspect.is_hashed:
            value = value.removeprefix(_HASH_MARK)
        elif part.aspect is Aspect.MODEL and "://" in value:  # release 0.1.0 left some tokens in an address
            value = public_url(value)
        setup[part] = value
    return setup


def part_from_key(key: str) -> Part | None:
    for aspect, start in _KEYS.items():
        if key.startswith(start):
            return Part(aspect, key.removeprefix(start))
    return None


def recorded_as_json(recorded: Recorded) -> Json:
    record: Json = {"date": recorded.date, "commit": recorded.commit, "setup": setup_as_json(recorded.setup)}
    if recorded.edition is not None:
        record["edition"] = recorded.edition
    return record


def recorded_from_json(record: Json) -> Recorded:
    edition = int(record["edition"]) if "edition" in record else None
    return Recorded(record.get("date"), record.get("commit"), setup_from_json(record.get("setup")), edition)
