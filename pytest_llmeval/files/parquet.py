"""Reads Parquet files."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.cells import as_stored
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.tables import Row
from pytest_llmeval.files.text import MAX_FILE_BYTES, require_file


def parquet_rows(path: Path) -> Iterator[Row]:
    require_file(path)
    name = shown(path)
    if not find_spec("pyarrow"):
        raise ConfigError(f"{name}: Parquet needs pyarrow. Install it, or pytest-llmeval's `parquet` extra.")
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > MAX_FILE_BYTES:
                raise ConfigError(f"{name} unpacks past the limit of {MAX_FILE_BYTES >> 20} MiB. Split it.")
            # pandas saves its index as a column.
            columns = [column for column in file.schema_arrow.names if not column.startswith("__index")]
            records = file.read(columns).to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise ConfigError(f"{name} is not a readable Parquet file ({error}). Export it again.") from None
    return ((f"{name} record {number}", as_stored(record)) for number, record in enumerate(records, 1))
