"""Generates with a loaded causal language model."""

import threading
from functools import partial
from typing import Any, NamedTuple

from pytest_llmeval.core.errors import CallError
from pytest_llmeval.core.text import digest
from pytest_llmeval.model.calls import Reply, Request
from pytest_llmeval.providers.local.base import GenerationOptions
from pytest_llmeval.providers.local.decoding import Decoding
from pytest_llmeval.providers.local.pretrained import load_pretrained, torch, transformers

DEFAULT_MAX_TOKENS = 512
_NEXT_TURN = "\nQuestion:"
_SPEAKERS = {"system": "", "user": "Question: ", "assistant": "Answer: "}


class _LayerState(NamedTuple):
    """What one layer of attention keeps of the text that it has read."""

    keys: Any
    values: Any


class CausalModel:
    def __init__(self, source: str, options: GenerationOptions, stopping: threading.Event) -> None:
        self._tokenizer, self._model = load_pretrained(transformers.AutoModelForCausalLM, source, options, stopping)
        config = self._model.config.get_text_config()
        self._window = getattr(config, "max_position_embeddings", None) or 2**20
        self._version = getattr(self._model.config, "_commit_hash", None)
        ends = self._model.generation_config.eos_token_id
        if not isinstance(ends, list):
            ends = [ends]
        self._ends = {*ends, self._tokenizer.eos_token_id} - {None}
        self._specials = [token.content for token in self._tokenizer.added_tokens_decoder.values() if token.special]
        # Only plain attention lets a cached prefix be cut back and padded after.
        layers = transformers.DynamicCache(config=self._model.config).layers
        self._reuses_prefixes = bool(layers) and all(type(layer).__name__ == "DynamicLayer" for layer in layers)
        self._cache: Any = None
        self._cached: list[int] = []
        self.step = ""

    def _read(self, tokens: list[int]) -> None:
        """Leaves their states in the cache, computing only what differs from the last text read."""
        shared = _shared_length(self._cached, tokens[:-1]) if self._reuses_prefixes else 0
        cache = self._cache
        surplus = len(self._cached) - shared
        self._cached = []
        if not shared:
            cache = None
        elif surplus:
            cache.crop(-surplus)
        rest = torch.tensor([tokens[shared:]], device=self._model.device)
        output = self._model(input_ids=rest, cache=cache, use_cache=True, logits_to_keep=1)
        self._cache = output.cache
        self._cached = tokens

    def generate(self, batch: list[Request], options: GenerationOptions) -> list[Reply | CallError]:
        prompts = [self._encode(request) for request in batch]
        cap = options.max_tokens or DEFAULT_MAX_TOKENS
        if len(batch) > 1 and max(map(len, prompts)) + cap > self._window:
            half = len(batch) // 2
            return self.generate(batch[:half], options) + self.generate(batch[half:], options)
        if len(prompts[0]) >= self._window:
            return [self._too_long(prompts[0])]
        decoding = Decoding(
            self._tokenizer, self._ends, [] if self._tokenizer.chat_template else [_NEXT_TURN], len(batch)
        )
        inputs = self._prefilled(prompts)
        sampling = self._sampling(batch, options)
        most = min(cap, self._window - len(prompts[0]))
        while inputs:
            inputs = self._decode(inputs, decoding, most, options.timeout, sampling)

        timed_out = decoding.seconds > options.timeout
        replies: list[Reply | CallError] = []
        for row, prompt in enumerate(prompts):
            if timed_out and row not in decoding.finished:
                replies.append(CallError(f"no reply within {options.timeout:g} s. Raise `timeout`"))
            else:
                reply = decoding.reply(row, len(prompt), self._version)
                reply.text = _opening_of(batch[row]) + reply.text
                replies.append(reply)
        return replies

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _decode(
        self, inputs: dict[str, Any], decoding: Decoding, most: int, timeout: float, sampling: dict[str, Any]
    ) -> Any:
        """A finished row costs as much as one that still writes. So this stops once a quarter have finished, and
        returns the inputs with which the rest go on."""
        can_shrink = "cache" in inputs

        def stopping(sequences: Any, scores: Any, **_: Any) -> Any:
            finished = decoding.note(sequences[:, -1].tolist())
            self.step = f"this batch at token {decoding.steps}/{most}"
            if can_shrink and finished.count(True) >= len(finished) / 4:
                finished = [True] * len(finished)
            return torch.tensor(finished, device=sequences.device)

        sequences = self._model.generate(
            **inputs,
            max_new_tokens=most - decoding.steps,
            max_time=timeout - decoding.seconds,
            stopping_criteria=transformers.StoppingCriteriaList([stopping]),
            pad_token_id=min(self._ends),
            **sampling,
        )
        kept = [position for position, row in enumerate(decoding.rows) if row not in decoding.finished]
        if not (kept and can_shrink and decoding.steps < most and decoding.seconds < timeout):
            return None
        decoding.rows = [decoding.rows[position] for position in kept]
        inputs["cache"].batch_select_indices(torch.tensor(kept))
        mask = inputs["attention_mask"]
        mask = torch.nn.functional.pad(mask, (0, sequences.shape[1] - mask.shape[1]), value=1)
        return {"input_ids": sequences[kept], "attention_mask": mask[kept], "cache": inputs["cache"]}

    @torch.inference_mode()  # type: ignore[untyped-decorator]
    def _prefilled(self, prompts: list[list[int]]) -> dict[str, Any]:
        """Left-padded inputs. Where it can, it reads each prompt alone first, so no time goes on padding or repeats."""
        width = max(map(len, prompts))
        padded = [[min(self._ends)] * (width - len(prompt)) + prompt for prompt in prompts]
        mask = [[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in prompts]
        device = self._model.device
        inputs = {"input_ids": torch.tensor(padded, device=device), "attention_mask": torch.tensor(mask, device=device)}
        if not self._reuses_prefixes or device.type != "cpu" or min(map(len, prompts)) < 2:
            return inputs
        states: dict[int, list[_LayerState]] = {}
        for row in sorted(range(len(prompts)), key=lambda row: prompts[row]):  # neighbours share a prefix
            self.step = f"this batch at prompt {len(states) + 1}/{len(prompts)}"
            self._read(prompts[row][:-1])
            states[row] = [_LayerState(layer.keys, layer.values) for layer in self._cache.layers]
        cache = transformers.DynamicCache(config=self._model.config)
        for layer in range(len(states[0])):
            by_row = [states[row][layer] for row in range(len(prompts))]
            keys = torch.cat([_left_pad(state.keys, width - 1) for state in by_row])
            values = torch.cat([_left_pad(state.values, width - 1) for state in by_row])
            cache.update(keys, values, layer)
        return {**inputs, "cache": cache}

    def _sampling(self, batch: list[Request], options: GenerationOptions) -> dict[str, Any]:
        if not options.temperature:
            return {"do_sample": False}
        asked = [(request.messages, request.repeat) for request in batch]
        torch.manual_seed(int(digest(options.seed, asked, length=12), 16))
        return {"do_sample": True, "temperature": options.temperature, "top_p": options.top_p}

    def _encode(self, request: Request) -> list[int]:
        messages = [{**message, "content": self._defused(message["content"])} for message in request.messages]
        begun = _opening_of(request)
        if messages[-1]["role"] == "assistant":  # the model is to go on from this
            begun = messages.pop()["content"]
        if not self._tokenizer.chat_template:
            turns = "\n\n".join(_SPEAKERS[message["role"]] + message["content"] for message in messages)
            return list(self._tokenizer.encode(f"{turns}\n\nAnswer: {begun}".rstrip()))
        # A judge gives its reason first, so it need not think as well.
        settings = {"enable_thinking": False} if request.judging else {}
        render = partial(self._tokenizer.apply_chat_template, tokenize=False, add_generation_prompt=True, **settings)
        try:
            text = render(messages)
        except Exception:  # some templates refuse a system message
            system, first, *rest = messages
            text = render([{**first, "content": f"{system['content']}\n\n{first['content']}"}, *rest])
        return list(self._tokenizer.encode(text + begun, add_special_tokens=False))

    def _defused(self, text: str) -> str:
        """Text that spells a control token must not end its own turn."""
        for token in self._specials:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return text

    def _too_long(self, prompt: list[int]) -> CallError:
        return CallError(f"the prompt has {len(prompt):,} tokens, and the model reads {self._window:,}")


def _opening_of(request: Request) -> str:
    """Nothing here enforces a schema, so a judge's reply is begun for it."""
    return '{"reason": "' if request.judging and request.schema else ""


def _shared_length(first: list[int], second: list[int]) -> int:
    length = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        length += 1
    return length


def _left_pad(states: Any, width: int) -> Any:
    return torch.nn.functional.pad(states, (0, 0, width - states.shape[2], 0))
