"""The shapes in which tools save a list of records."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.tables import Recognise, Row


def as_row(where: str, record: Any) -> Row:
    if not isinstance(record, dict):
        raise ConfigError(f"{where}: expected a record with named fields, such as `question`.")
    return where, record


def key_of_records(data: Any, recognise: Recognise) -> str | None:
    """The key under which a wrapper such as {"cases": [...]} holds its records."""
    if not isinstance(data, dict):
        return None
    keys = [key for key, value in data.items() if _is_list_of_records(value)]
    return keys[0] if len(keys) == 1 and not recognise(list(data)) else None


def _is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def from_pandas(value: Any) -> Any:
    """The records of what `DataFrame.to_json` wrote. Anything else passes through."""
    if not isinstance(value, dict) or not value:
        return value
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):  # orient="split"
        return _under_columns(value["columns"], value["data"])
    if not all(isinstance(member, dict) and member for member in value.values()):
        return value
    if _is_numbered(value):  # orient="index"
        return list(value.values())
    first_column = next(iter(value.values()))
    if _is_numbered(first_column):  # orient="columns"
        return [_row_at(index, value) for index in first_column]
    return value


def _under_columns(columns: list[str], rows: Iterable[Any]) -> list[dict[str, Any]]:
    records = []
    for cells in rows:
        if isinstance(cells, list | tuple):
            records.append(dict(zip(columns, cells, strict=False)))
    return records


def _is_numbered(record: dict[str, Any]) -> bool:
    return all(map(str.isdigit, record))


def _row_at(index: str, columns: dict[str, dict[str, Any]]) -> dict[str, Any]:
    return {name: column.get(index) for name, column in columns.items()}


def is_columnar(value: Any) -> bool:
    """{"question": [...], "answer": [...]}, as data set libraries write it."""
    if not isinstance(value, dict) or len(value) < 2:
        return False
    if not all(isinstance(column, list) for column in value.values()):
        return False
    return len(set(map(len, value.values()))) == 1


def is_a_conversation(columns: dict[str, list[Any]]) -> bool:
    """One case whose lists happen to be equally long."""
    members = chain.from_iterable(columns.values())
    return "turns" in columns or any(isinstance(member, dict) and "role" in member for member in members)


def from_columns(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    return _under_columns(list(columns), zip(*columns.values(), strict=True))


def from_squad(records: list[Any]) -> Iterator[Any]:
    """SQuAD nests questions in paragraphs, and those in articles. Other records pass through."""
    for record in records:
        if _is_squad_article(record):
            yield from _squad_questions(record)
        else:
            yield record


def _is_squad_article(record: Any) -> bool:
    if not isinstance(record, dict) or not isinstance(record.get("paragraphs"), list):
        return False
    return all(isinstance(paragraph, dict) and "qas" in paragraph for paragraph in record["paragraphs"])


def _squad_questions(article: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for paragraph in article["paragraphs"]:
        for question in paragraph["qas"]:
            yield {
                "id": question.get("id"),
                "question": question.get("question"),
                "context": paragraph.get("context"),
                "reference": None if question.get("is_impossible") else question.get("answers"),
                "title": article.get("title"),
            }
