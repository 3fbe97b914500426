"""The least that the job can cost on the SDK: no cache, no retries, no statistics and no report."""

import asyncio
import json
import sys
from pathlib import Path

from openai import AsyncOpenAI


async def main(url, cases):
    client, slots = AsyncOpenAI(base_url=url, api_key="unused"), asyncio.Semaphore(64)

    async def ask(text, **options):
        async with slots:
            reply = await client.chat.completions.create(
                model="m", messages=[{"role": "user", "content": text}], **options
            )
        return reply.choices[0].message.content

    async def one(case):
        answer = await ask(f"{case['context']}\n{case['question']}")
        return json.loads(await ask(f"Grade {answer} by {case}", response_format={"type": "json_object"}))

    assert len(await asyncio.gather(*map(one, cases))) == len(cases)


asyncio.run(main(sys.argv[1], [json.loads(line) for line in Path(sys.argv[2]).read_text().splitlines()]))
