"""The workload in pydantic-evals: an async task and its LLM judge, with the report written as text."""

import json
import sys
from pathlib import Path

from openai import AsyncOpenAI
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import LLMJudge

client = AsyncOpenAI(base_url=sys.argv[1], api_key="unused")
model = OpenAIChatModel("m", provider=OpenAIProvider(openai_client=client))


async def answer(prompt):
    reply = await client.chat.completions.create(model="m", messages=[{"role": "user", "content": prompt}])
    return reply.choices[0].message.content


rows = [json.loads(line) for line in Path(sys.argv[2]).read_text().splitlines()]
cases = [Case(inputs=f"{row['context']}\n{row['question']}", expected_output=row["reference"]) for row in rows]
judge = LLMJudge(
    rubric="It agrees with the expected output.", model=model, include_input=True, include_expected_output=True
)
report = Dataset(name="cases", cases=cases, evaluators=[judge]).evaluate_sync(
    answer, max_concurrency=64, progress=False
)
Path("pydantic-evals.txt").write_text(report.render())
assert report.averages().assertions == 1
