"""Reads passages: a case's context, what an application retrieved, and what was saved beside an answer.

This also runs in xdist workers, so it imports nothing heavy.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from pytest_llmeval.core.text import encodable
from pytest_llmeval.files.cells import is_textual, to_text, typed, unpacked
from pytest_llmeval.model.objects import as_json, field_of, finite_number, text_of

_TEXT_FIELDS = ("page_content", "pageContent", "text", "content")
_ID_FIELDS = ("id", "node_id", "id_", "_id", "doc_id", "document_id", "passage_id", "chunk_id", "file_id")


class Passage(NamedTuple):
    text: str
    id: str | None = None
    score: float | None = None
    other_ids: tuple[str, ...] = ()
    """A store may give it an id of its own, beside the user's."""


class Retrieved(TypedDict, total=False):
    """Passages as the fields of a Reply. Ids and scores are there only if some passage has one."""

    context: list[str]
    context_ids: list[str | None]
    context_scores: list[float | None]
    context_aliases: list[list[str]]


def as_retrieved(passages: Sequence[Passage]) -> Retrieved:
    retrieved = Retrieved(context=[passage.text for passage in passages])
    ids = [passage.id for passage in passages]
    if ids.count(None) < len(ids):
        retrieved["context_ids"] = ids
    if any(passage.other_ids for passage in passages):
        retrieved["context_aliases"] = [list(passage.other_ids) for passage in passages]
    scores = [passage.score for passage in passages]
    if scores.count(None) < len(scores):
        retrieved["context_scores"] = scores
    return retrieved


def read_passages(context: Any) -> list[Passage]:
    """What an application retrieved: text, a document, a pair of a document and its score, or a list of those.

    Texts stay exactly as they are, and an empty one keeps its rank.
    """
    if (documents := field_of(context, "source_nodes", "documents")) is not None:  # of a framework's whole response
        context = documents
    if hasattr(context, "has_next_page"):  # of OpenAI's search
        context = context.data
    if _is_one_passage(context):
        return [_read_passage(context)]
    return [_read_passage(item) for item in context]


def is_a_document(record: Mapping[Any, Any]) -> bool:
    """Or a framework's response that holds some."""
    return any(key in record for key in (*_TEXT_FIELDS, "source_nodes", "documents"))


def passages_in_cell(cell: Any) -> list[Passage]:
    """What a person put in a file. Texts are trimmed, a title goes above its text, and an empty one is left out."""
    passages = []
    for item in _items_in_cell(cell):
        text = _written_text(item)
        if text:
            passages.append(Passage(text))
    return passages


def retrieved_in_cells(context: Any, ids: Sequence[str]) -> Retrieved:
    """What an application retrieved, as it was saved to a file. A column of ids wins over the passages' own."""
    items = typed(unpacked(context))
    if not isinstance(items, list):
        items = []
    retrieved = as_retrieved(read_passages(items))
    has_nodes = any(isinstance(item, dict) and "node" in item for item in items)  # as LlamaIndex saves them
    if ids:
        retrieved["context_ids"] = list(ids)
        retrieved.pop("context_aliases", None)
    if has_nodes:
        return retrieved
    if items and retrieved.keys() != {"context"}:  # an empty passage keeps its rank, beside its id or its score
        retrieved["context"] = [_written_text(item) for item in _items_in_cell(context)]
    else:
        retrieved["context"] = [passage.text for passage in passages_in_cell(context)]
    return retrieved


def _items_in_cell(cell: Any) -> list[Any]:
    if isinstance(cell, list):
        return cell
    items = unpacked(cell)
    if isinstance(items, list) and all(map(is_textual, items)):
        return items
    return [cell]  # a context may itself be a JSON document


def _written_text(item: Any) -> str:
    if not isinstance(item, dict):
        return to_text(item)
    if not is_textual(item):
        return encodable(json.dumps(item, ensure_ascii=False))
    title = to_text(item.get("title"))
    text = to_text(item)
    if title and text:
        return f"{title}\n{text}"
    return title or text


def _is_one_passage(context: Any) -> bool:
    if isinstance(context, str | Mapping) or not isinstance(context, Iterable):
        return True
    return hasattr(context, "model_dump") or _is_scored_pair(context)  # pydantic's models can be iterated


def _is_scored_pair(item: Any) -> bool:
    if not isinstance(item, tuple | list) or len(item) != 2:
        return False
    document, score = item
    return finite_number(score) is not None and finite_number(document) is None


def _read_passage(item: Any) -> Passage:
    if _is_scored_pair(item):
        document, score = item
    else:
        document = item
        score = field_of(item, "score", "_score", "relevance_score")
    if isinstance(document, list):
        raise ValueError("its `context` is a list of lists, as a search for several queries gives. Return one of them")
    document = field_of(document, "node", "document") or document
    first, *others = _ids_of(document) or [None]
    text = _text_of(document, has_id=first is not None)
    return Passage(encodable(text), first, finite_number(score), tuple(filter(None, others)))


def _ids_of(document: Any) -> Sequence[str | None]:
    metadata = field_of(document, "metadata", "meta")
    found = [field_of(document, name) for name in (*_ID_FIELDS, "ref_doc_id")]
    found += [field_of(metadata, name) for name in (*_ID_FIELDS, "source_id", "source")]
    return list(dict.fromkeys(str(name) for name in found if name is not None))


def _text_of(document: Any, has_id: bool) -> str:
    if hasattr(document, "excluded_llm_metadata_keys"):  # LlamaIndex shows the model a node's metadata too
        return str(document.get_content(metadata_mode="llm"))
    text = document.get_content() if hasattr(document, "get_content") else field_of(document, *_TEXT_FIELDS)
    if text is None:
        text = field_of(
            field_of(document, "text_resource", "kwargs", "payload", "properties", "metadata"), *_TEXT_FIELDS
        )
    if isinstance(text, str):
        return str(text)
    if isinstance(text, list) and (words := text_of(text)):  # in parts, as OpenAI's vector stores give it
        return words
    if isinstance(document, Mapping):
        return as_json({str(key): value for key, value in document.items() if not _names_a_vector(key)})
    return "" if has_id else str(document)


def _names_a_vector(key: Any) -> bool:
    return "embedding" in str(key) or key == "vector"
