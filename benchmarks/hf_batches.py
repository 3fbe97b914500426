"""The `hf` provider against a plain one-at-a-time `generate` loop: 64 prompts of mixed length, loading left out."""

import asyncio
import shutil
import time

from common import ROOT, SMOL, WORK, read_lines, verdict

from pytest_llmeval.calls.broker import EngineOptions
from pytest_llmeval.calls.engine import Engine
from pytest_llmeval.files.yamlfile import Place
from pytest_llmeval.model.calls import Request
from pytest_llmeval.providers.local.pretrained import transformers
from pytest_llmeval.providers.spec import Spec
from pytest_llmeval.suite.catalog import Catalog

MODEL, TOKENS = SMOL, 48
questions = [row["question"] for row in read_lines(ROOT / "suites/everyday/questions.jsonl")]
prompts = [[{"role": "user", "content": question}] for question in questions[:64]]

shutil.rmtree(WORK / "batches", ignore_errors=True)
model = Catalog().model(
    Spec.parse("m", {"provider": "hf", "model": MODEL, "max_tokens": TOKENS}, Place("", ROOT)), "answer"
)


async def answer_all(engine, asked):
    return await asyncio.gather(*(engine.broker.call(model, Request(messages), "answer") for messages in asked))


with Engine(EngineOptions(WORK / "batches")) as engine:
    engine.wait(answer_all(engine, [[{"role": "user", "content": "Say hi."}]]))
    started = time.perf_counter()
    engine.wait(answer_all(engine, prompts))
    ours = time.perf_counter() - started

tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
plain = transformers.AutoModelForCausalLM.from_pretrained(MODEL)
started = time.perf_counter()
for messages in prompts:
    inputs = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt", return_dict=True)
    plain.generate(**inputs, max_new_tokens=TOKENS, do_sample=False)
loop = time.perf_counter() - started
print(
    f"{'hf, 64 prompts':<34} {ours:.1f} s against {loop:.1f} s, {loop / ours:.1f}x faster: {verdict(loop >= 4 * ours)}"
)
