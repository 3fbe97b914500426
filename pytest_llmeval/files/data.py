"""Reads a JSON or YAML file that is data, such as a schema, with its types."""

import json
from pathlib import Path
from typing import Any

from pytest_llmeval.core.errors import ConfigError
from pytest_llmeval.files.cells import typed
from pytest_llmeval.files.disk import shown
from pytest_llmeval.files.text import read_text
from pytest_llmeval.files.yamlfile import load_yaml


def read_data(path: Path) -> Any:
    if path.suffix.lower() != ".json":
        data, _ = load_yaml(path)
        return typed(data)
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{shown(path)} is not valid JSON ({error}). Look for a stray comma or a comment.") from None
