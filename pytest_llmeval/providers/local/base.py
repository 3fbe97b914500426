"""What the local providers share: loading options, their turn in memory, and batches that fit."""

import threading
from collections.abc import Hashable, Sequence
from importlib.util import find_spec
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from pydantic import Field

from pytest_llmeval.core.errors import CallError, FatalError
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.providers.base import Provider, ProviderOptions
from pytest_llmeval.providers.service import Resources

_OUT_OF_MEMORY = ("out of memory", "can't allocate", "cannot allocate")


class LocalOptions(ProviderOptions):
    model: str = Field(description="A name on the Hugging Face Hub, or a folder.")
    revision: str | None = None
    dtype: Literal["auto", "bfloat16", "float16", "float32"] = "auto"
    device_map: str | dict[str, int | str] | None = Field(None, description="`auto` spreads a model over devices.")
    batch_size: int = Field(32, ge=1, description="The largest batch. It is halved when memory runs out.")
    timeout: float = Field(1800, gt=0, description="Seconds for one batch.")


class GenerationOptions(LocalOptions):
    max_tokens: int | None = Field(None, ge=1, description="New tokens for one reply; 512 unless set.")
    temperature: float = Field(0, ge=0)
    top_p: float = Field(1, gt=0, le=1)
    seed: int = 0


class _FileStamp(NamedTuple):
    name: str
    size: int
    modified: int


Options = TypeVar("Options", bound=LocalOptions)


class LocalProvider(Provider[Options]):
    free = True
    takes_turns = True
    starts_at_once = True
    unkeyed: ClassVar[frozenset[str]] = frozenset({*ProviderOptions.model_fields, "batch_size", "device_map"})

    def configure(self) -> None:
        folder = self.place.path(self.options.model)
        self._folder = folder if folder.is_dir() else None
        self.source = str(self._folder or self.options.model)
        self.batch_size = self.options.batch_size

    def settings(self) -> Any:
        return [self.options.model_dump(exclude=set(self.unkeyed), exclude_defaults=True), self._file_stamps()]

    def _file_stamps(self) -> list[_FileStamp]:
        """Training writes new weights under the old name, and hashing gigabytes would cost every run seconds."""
        if self._folder is None:
            return []
        stamps = []
        for file in sorted(self._folder.iterdir()):
            if file.is_file():
                status = file.stat()
                stamps.append(_FileStamp(file.name, status.st_size, status.st_mtime_ns))
        return stamps

    async def start(self, resources: Resources) -> None:
        if not can_run_models():
            raise FatalError(
                "local models need torch and transformers. Install the `local` extra: pip install '.[local]'"
            )
        self._queue = resources.model_queue

    async def call(self, request: Request) -> Reply:
        return await self._queue.submit(self, request)

    @property
    def weights(self) -> Hashable:
        return self.provider, self.source, self.options.revision, self.options.dtype, str(self.options.device_map)

    def load(self, stopping: threading.Event) -> Any:
        raise NotImplementedError

    def next_batch(self, waiting: Sequence[Request]) -> list[int]:
        raise NotImplementedError

    def run(self, loaded: Any, batch: list[Request]) -> Sequence[Reply | CallError]:
        try:
            return self.run_batch(loaded, batch)
        except (MemoryError, RuntimeError) as error:
            if not _is_out_of_memory(error):
                raise
        if len(batch) == 1:
            return [CallError("memory ran out on this prompt alone. Try a smaller `dtype`, or `device_map: auto`")]
        half = len(batch) // 2
        self.batch_size = min(self.batch_size, half)
        return [*self.run(loaded, batch[:half]), *self.run(loaded, batch[half:])]

    def run_batch(self, loaded: Any, batch: list[Request]) -> Sequence[Reply | CallError]:
        raise NotImplementedError


def can_run_models() -> bool:
    return bool(find_spec("torch") and find_spec("transformers"))


def _is_out_of_memory(error: Exception) -> bool:
    message = str(error).lower()
    return isinstance(error, MemoryError) or any(sign in message for sign in _OUT_OF_MEMORY)
