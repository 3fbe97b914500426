"""A function of the user's, sync or async."""

from functools import partial
from typing import Any, Literal

from pydantic import Field

from pytest_llmeval.core.calls import Reply, Request
from pytest_llmeval.core.errors import CallError, ConfigError
from pytest_llmeval.core.secrets import redact
from pytest_llmeval.core.threads import in_thread
from pytest_llmeval.providers.base import Application, ProviderOptions
from pytest_llmeval.providers.function import accepted_arguments, call_function, import_function
from pytest_llmeval.service.base import Host


class PythonOptions(ProviderOptions):
    function: str = Field(description="`package.module:name`.")
    run_in: Literal["engine", "worker"] = Field("engine", description="`worker`: one call at a time in each process.")
    max_retries: int = Field(0, ge=0, le=100, description="Only timeouts are tried again.")


class PythonFunction(Application[PythonOptions]):
    options_type = PythonOptions
    short_form = "function"

    def check(self) -> None:
        target, place = self.options.function, self.place / "function"
        if ":" not in target:
            raise ConfigError(f"{place}: '{target}' names no function. Write it as package.module:name.")
        try:
            accepted_arguments(import_function(target, str(self.place.folder)))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            cause = redact(f"{type(error).__name__}: {error}")
            raise ConfigError(
                f"{place}: {target} cannot be used ({cause}). Check its name, its arguments and PYTHONPATH."
            ) from None

    @property
    def queues(self) -> bool:
        return self.options.run_in == "worker"

    def settings(self) -> Any:
        return self.options.function

    def asked(self, request: Request) -> Any:
        return [request.messages, request.inputs]

    async def start(self, host: Host) -> None:
        self._errands = host.errands

    async def call(self, request: Request) -> Reply:
        inputs = {**request.inputs, "messages": request.messages}
        call = {"function": self.options.function, "folder": str(self.place.folder), "inputs": inputs}
        if self.queues:
            outcome = await self._errands.run(call, self.options.timeout)
        else:
            outcome = await in_thread(partial(call_function, call))
        if "error" in outcome:
            raise CallError(outcome["error"])
        return Reply(outcome["answer"], context=outcome["context"], seconds=outcome["seconds"])
