"""Why a model stopped, in the words of any service, whether it tells us or an application passes that on."""

import re
from typing import Literal

Stop = Literal["stop", "length", "filtered", "aborted"]

# Each is looked for within a reason, since LangChain joins one that two chunks give.
_STOPS: dict[Stop, re.Pattern[str]] = {
    # With `refusal`, a safety classifier has stepped in. The model's own refusal is ordinary text.
    "filtered": re.compile(
        "filter|safety|prohibited|recitation|blocklist|spii|guardrail|model_armor|escalation|pup_limited|^refusal"
    ),
    "aborted": re.compile(
        "abort|cancelled|timeout|insufficient_system_resource|error|malformed|failed|pause_turn"
        "|unexpected|too_many|missing|^language"
    ),
    "length": re.compile("length|max_(?:output_)?tokens|context_window|continuation|repetition"),
}


def stop_of(reason: object) -> Stop:
    for stop, pattern in _STOPS.items():
        if pattern.search(str(reason).lower()):
            return stop
    return "stop"
