"""The workload in Ragas: an async experiment with a discrete metric, saved as CSV."""

import asyncio
import json
import sys
from pathlib import Path

from openai import AsyncOpenAI
from ragas import Dataset, experiment
from ragas.llms import llm_factory
from ragas.metrics import DiscreteMetric

client, slots = AsyncOpenAI(base_url=sys.argv[1], api_key="unused"), asyncio.Semaphore(64)
judge = llm_factory("m", client=client)
metric = DiscreteMetric(
    name="correct",
    prompt="Context: {context}\nQuestion: {question}\nReference: {reference}\nIs this right? {answer}",
    allowed_values=["pass", "fail"],
)


@experiment()
async def graded(case):
    async with slots:
        asked = [{"role": "user", "content": f"{case['context']}\n{case['question']}"}]
        answer = (await client.chat.completions.create(model="m", messages=asked)).choices[0].message.content
    async with slots:
        verdict = await metric.ascore(llm=judge, answer=answer, **case)
    return {**case, "answer": answer, "verdict": verdict.value}


dataset = Dataset(name="cases", backend="local/csv", root_dir="ragas")
for line in Path(sys.argv[2]).read_text().splitlines():
    dataset.append(json.loads(line))
assert [row["verdict"] for row in asyncio.run(graded.arun(dataset))] == ["pass"] * len(dataset)
