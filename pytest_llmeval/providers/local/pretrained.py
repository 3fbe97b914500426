"""Loads a transformers model quietly, and lets a run interrupt it."""

import os
import threading
from pathlib import Path
from typing import Any

# Spinning threads more than halve decoding speed beside any other busy process. Read when torch loads.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import psutil
import torch
import transformers

from pytest_llmeval.core.errors import CallError, FatalError
from pytest_llmeval.core.text import shorten
from pytest_llmeval.providers.local.base import LocalOptions
from pytest_llmeval.providers.local.precision import processor_dtype

__all__ = ["load_pretrained", "torch", "transformers"]

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def load_pretrained(kind: Any, source: str, options: LocalOptions, stopping: threading.Event) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device_map = options.device_map or None
    if torch.cuda.is_available():
        device_map = device_map or "auto"
        torch.cuda.empty_cache()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, revision=options.revision)
        dtype = _dtype(kind, source, options, device_map)
        model = kind.from_pretrained(source, revision=options.revision, dtype=dtype, device_map=device_map)
    except (OSError, ValueError) as error:
        raise FatalError(
            f"{options.model} could not be loaded ({shorten(str(error), 300)}). Check the name or the folder"
        ) from None
    _make_interruptible(model, stopping)
    return tokenizer, model.eval()


def _make_interruptible(model: Any, stopping: threading.Event) -> None:
    def check_for_stop(*_: object) -> None:
        if stopping.is_set():
            raise CallError("the run was stopped")

    for layers in model.modules():
        if isinstance(layers, torch.nn.ModuleList):
            for layer in layers:
                for part in layer.children():
                    part.register_forward_pre_hook(check_for_stop)


def _dtype(kind: Any, source: str, options: LocalOptions, device_map: object) -> str:
    if options.dtype != "auto":
        return options.dtype
    if torch.accelerator.is_available() and device_map not in (None, "cpu"):
        return "auto"
    config = transformers.AutoConfig.from_pretrained(source, revision=options.revision)

    def weights() -> int:
        with torch.device("meta"):
            return int(kind.from_config(config).num_parameters())

    saved_as = str(config.dtype or "auto").removeprefix("torch.")
    return processor_dtype(saved_as, torch.cpu.get_capabilities(), weights, _memory())


def _memory() -> int:
    """In a container, psutil reports the host's."""
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
    available = int(psutil.virtual_memory().available)
    return min(available, int(limit)) if limit.isdigit() else available
