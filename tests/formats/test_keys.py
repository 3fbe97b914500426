"""The present key tells apart just what the released one does, and neither ever changes."""

import itertools
from dataclasses import replace

import pytest

from pytest_llmeval.formats.keys import key_for, service_digest
from pytest_llmeval.model.calls import Request
from pytest_llmeval.providers.service import Service

PLAIN = Request([{"role": "user", "content": "Why?"}])
FULL = replace(
    PLAIN,
    schema={"type": "object"},
    tools=[{"name": "find"}],
    repeat=1,
    conversation="c",
    turn=2,
)


def key_of(request, identity="model"):
    return key_for(service_digest(identity), Service.asked(None, request), request)


@pytest.mark.parametrize(
    ("key", "released", "present"),
    [
        (key_of(PLAIN), "143579218eabcc20d3038ee40155fdb1", "d267d1cfd8bbafac899b864e3ea63f46"),
        (key_of(FULL), "7f05f263cd29b453c6f3bbd4c19d7374", "0dbe1089fbcf98bd7c6e90e2c216d38d"),
        (key_of(PLAIN).in_folder("../b"), "025fef9a5b5d0761c4aa1ba67c28c351", "cf69ab3234d6529da8672672fcb6fb33"),
        (
            key_for(service_digest("search"), "water", PLAIN),
            "df1ada508b3e7fbbcfda2761ce5de307",
            "9e3d75e03c790337a4978235d486de6e",
        ),
    ],
)
def test_keys_stay_as_they_were_stored(key, released, present):
    assert key.released == released
    assert key.present == present


def test_requests_share_a_present_key_only_if_they_share_a_released_one():
    values = {
        "schema": [None, {}, {"type": "object"}],
        "choices": [(), ("a",)],
        "tools": [[], [{"name": "a"}]],
        "repeat": [0, 1],
        "conversation": ["", "c"],
        "turn": [0, 1],
    }
    pairs = set()
    for chosen in itertools.product(*values.values()):
        key = key_of(replace(PLAIN, **dict(zip(values, chosen, strict=True))))
        pairs.add((key.present, key.released))
    assert len({present for present, _ in pairs}) == len(pairs)
    assert len({released for _, released in pairs}) == len(pairs)


@pytest.mark.parametrize(
    "change",
    [{"session": "s"}, {"edition": 2}, {"reuse": "only"}, {"judging": True}, {"stand_in": "a"}, {"inputs": {"a": 1}}],
)
def test_what_a_model_does_not_receive_is_no_part_of_its_key(change):
    assert key_of(replace(PLAIN, **change)).present == key_of(PLAIN).present


def test_another_service_has_another_key():
    assert key_of(PLAIN, "one").present != key_of(PLAIN, "other").present
