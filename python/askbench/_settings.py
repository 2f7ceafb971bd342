"""The `set` and `plugins` arguments, as the command line would have them."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

Plugins = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def with_plugins(settings: Mapping[str, Any] | None, plugins: Plugins) -> dict[str, Any]:
    paths = [plugins] if isinstance(plugins, str | os.PathLike) else plugins
    named = {"plugins": [os.path.abspath(path) for path in paths]} if paths else {}
    return {**(settings or {}), **named}


def assignments(settings: Mapping[str, Any]) -> list[str]:
    """Each as KEY=VALUE, with the value in TOML."""

    def plain(value: Any) -> Any:
        is_small = getattr(value, "ndim", 2) < 2  # Of NumPy's values, all but data.
        return value.tolist() if is_small else str(value)

    return [
        f"{key}={json.dumps(value, default=plain, ensure_ascii=False, separators=(', ', ' = '))}"
        for key, value in settings.items()
    ]
