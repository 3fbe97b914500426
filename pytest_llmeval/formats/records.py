"""A typed record as the JSON that is stored of it."""

from typing import Any

from pytest_llmeval.model.calls import Json


def without_nulls(record: Any) -> Json:
    """The fields of a slotted dataclass that have a value. It is several times as fast as `asdict`."""
    fields = {}
    for name in record.__slots__:
        value = getattr(record, name)
        if value is not None:
            fields[name] = value
    return fields
