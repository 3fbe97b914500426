"""What the commands share in reading arguments and printing."""

import argparse
import json
import math
import sys
from collections.abc import Iterable
from typing import Any

from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.text import for_log
from pytest_llmeval.model.notice import Notice


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def whole(text: str) -> int:
    return 0 if text == "0" else positive(text)


def finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise argparse.ArgumentTypeError(f"'{text}' is not a finite number")
    return float(text)


def above_zero(text: str) -> float:
    if finite(text) <= 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a number above 0")
    return float(text)


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a share from 0 to 1, such as 0.05")
    return float(text)


def amount(text: str) -> float:
    dollars = float(text.removeprefix("$"))
    if not math.isfinite(dollars) or dollars < 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not an amount in US dollars, such as 2.50")
    return dollars


def show(lines: Iterable[str]) -> None:
    print(for_log(redact("\n".join(lines))))


def show_json(value: Any) -> None:
    text = redact(json.dumps(value, indent=1, allow_nan=False))
    # Some CI runners take `##` in a log for the start of a command. The escape leaves the JSON's meaning as it is.
    print(text.replace("##", "#\\u0023"))


def notify(notice: Notice) -> None:
    print(for_log(redact(str(notice))), file=sys.stderr)
