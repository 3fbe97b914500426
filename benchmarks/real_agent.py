"""A LangChain agent on a served 3B model, whole and with a tool taken away: `real_agent.py BASE_URL`.

It needs the frameworks' environment. docs/development.md says how to serve the model.
"""

import os
import sys

from common import WORK
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from pytest_llmeval import evaluate

STATUSES = {"A17": "shipped", "B22": "delayed", "C35": "delivered"}
STOCK = {"kettle": 14, "lamp": 37, "teapot": 52}


def get_order(id: str) -> str:
    """Gives the status of an order."""
    return STATUSES.get(id, "unknown")


def count_stock(product: str) -> str:
    """Gives how many of a product are in stock."""
    return str(STOCK.get(product.lower().removesuffix("s"), 0))


def run(*tools):
    model = ChatOpenAI(model="local", base_url=sys.argv[1], api_key="none", temperature=0, max_tokens=80)
    agent = create_agent(
        model, list(tools), system_prompt="You work for a shop. Use the tools. Answer in one sentence."
    )
    cases = [
        {"id": order, "question": f"What is the status of order {order}?", "tool": "get_order", "fact": status}
        for order, status in STATUSES.items()
    ]
    cases += [
        {"id": product, "question": f"How many {product}s are in stock?", "tool": "count_stock", "fact": str(count)}
        for product, count in STOCK.items()
    ]
    checks = [{"tools": ["{{tool}}"]}, {"contains": "{{fact}}"}]
    suite = {"kind": "checks", "cases": cases, "checks": checks, "gate": {"pass_rate": {"min": 0.8}}, "top_up": 1}
    application = {"provider": "python", "function": lambda messages: agent.invoke({"messages": messages})}
    return evaluate(suite, models={"agent": application | {"concurrency": 1, "timeout": 600}})


(WORK / "agent").mkdir(parents=True, exist_ok=True)
os.chdir(WORK / "agent")
whole = run(get_order, count_stock)
lacking = run(get_order)
print(whole, lacking, sep="\n\n")
sys.exit((whole.status, lacking.status) != ("passed", "failed"))
