"""The base of the settings that users write."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict

T = TypeVar("T")


class Strict(BaseModel):
    """Settings in which an unknown key is an error."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,  # a run uses few of these classes, and building them all would slow its start
        allow_inf_nan=False,
        coerce_numbers_to_str=True,  # YAML reads `version: 2` as a number
    )


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


OneOrMore = Annotated[list[T], BeforeValidator(as_list)]
