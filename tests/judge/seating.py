"""Judges that are seated from real settings, and asked through a broker that makes no call."""

import asyncio
import json
from pathlib import Path

from pytest_llmeval.calls.broker import EngineOptions
from pytest_llmeval.core.errors import CallError
from pytest_llmeval.judge.judge import Judge
from pytest_llmeval.model.calls import Reply
from pytest_llmeval.suite.catalog import Catalog
from pytest_llmeval.suite.judges import seat_judges
from pytest_llmeval.suite.settings import Overrides, load_settings

WRITER = "openai:writer"
SMALL = "hf:org/small"
NLI = "nli:MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"


def seat(folder, judge, needed, prompts=None, **keywords):
    """`prompts` has the text for each key of `judge_prompts`."""
    files = {}
    for name, text in (prompts or {}).items():
        files[name] = f"{name}.md"
        (folder / files[name]).write_text(text)
    (folder / "llmeval.yaml").write_text(json.dumps({"judge": judge, "judge_prompts": files}))
    return seat_judges(load_settings(folder, Overrides()), Catalog(), needed, "suite.yaml", **keywords)


class StubBroker:
    """Keeps each request, and gives it `reply`, or else what a dry run would assume."""

    def __init__(self, reply=None, whole_verdict=None, spans=(), dry_run=True):
        self.options = EngineOptions(Path(), dry_run=dry_run)
        self._spans = json.dumps(spans)
        self.requests = []
        self.looked_up = []
        self._reply = reply
        self._whole_verdict = whole_verdict

    async def call(self, service, request, *_):
        self.requests.append(request)
        if request.stand_in == "[]":
            return Reply(self._spans), "fresh"
        reply = self._reply(service, request) if callable(self._reply) else self._reply
        return Reply(reply or request.stand_in), "fresh"

    def stop(self, service, cause):
        return CallError(cause)

    def stored(self, service, request, role):
        self.looked_up.append(request)
        return Reply(self._whole_verdict) if self._whole_verdict else None


def entailing(service, request):
    """As an NLI model that finds the reference in any text with its number, and nothing else in any."""
    premise, hypothesis = (message["content"] for message in request.messages)
    return "[0.99, 0]" if "five" in premise.lower() and "five" in hypothesis else "[0, 0]"


def ask(panels, judgement, broker=None, **inputs):
    return asyncio.run(Judge(broker or StubBroker(), panels).ask(judgement, inputs))
