"""Loads a transformers model quietly, and lets a run interrupt it."""

import os
import threading
from typing import Any

# Spinning threads more than halve decoding speed beside any other busy process. Read when torch loads.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import torch
import transformers

from pytest_llmeval.core.errors import CallError, FatalError
from pytest_llmeval.core.text import shorten
from pytest_llmeval.providers.hf import LocalOptions

__all__ = ["load_pretrained", "torch", "transformers"]


def load_pretrained(kind: Any, source: str, options: LocalOptions, stopping: threading.Event) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    device_map = options.device_map or ("auto" if torch.cuda.is_available() else None)
    if torch.cuda.is_available():
        torch.cuda.empty_cache()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, revision=options.revision)
        model = kind.from_pretrained(source, revision=options.revision, dtype=options.dtype, device_map=device_map)
    except (OSError, ValueError) as error:
        raise FatalError(
            f"{options.model} could not be loaded ({shorten(str(error), 300)}). Check the name or the folder"
        ) from None

    def check_for_stop(*_: object) -> None:
        if stopping.is_set():
            raise CallError("the run was stopped")

    for layers in model.modules():
        if isinstance(layers, torch.nn.ModuleList):
            for layer in layers:
                for part in layer.children():
                    part.register_forward_pre_hook(check_for_stop)
    return tokenizer, model.eval()
