"""The system as it is deployed. It has a module of its own, or the files that a team copies would count as its."""

import json
import random
import re
from collections import Counter

from team.world import WORDINGS

_QUESTION = re.compile(rf"({'|'.join(WORDINGS)}) (\d+)")


class Deployed:
    system = None
    unreachable = ()
    runs = 0
    asked = Counter()


async def answer(messages):
    text = messages[-1]["content"]
    wording, ticket = _QUESTION.search(text).groups()
    if int(ticket) in Deployed.unreachable:
        raise ConnectionError("the service is down")
    Deployed.asked[text] += 1
    chance = Deployed.system.chance_of_a_slip(int(ticket))
    slips = bool(chance) and random.Random(f"{Deployed.runs} {text} {Deployed.asked[text]}").random() < chance
    return json.dumps(Deployed.system.answer(int(ticket), wording, text.startswith("Hurry"), slips))
