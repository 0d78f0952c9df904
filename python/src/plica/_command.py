"""Runs the binary, and turns its messages into exceptions and warnings."""

import json
import os
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

FilePath = str | os.PathLike[str]
Json = dict[str, Any]


class PlicaError(ValueError):
    """Bad input, with plica's own message."""


class PlicaWarning(UserWarning):
    """A warning of plica's."""


def binary() -> Path:
    return Path(__file__).parent / "bin" / ("plica.exe" if os.name == "nt" else "plica")


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder that only this user can read, for the files of one call."""
    with tempfile.TemporaryDirectory(prefix="plica-") as folder:
        yield Path(folder)


def flags(**options: object) -> list[str]:
    """Spells options as flags. None and False leave one out, and a list or a tuple repeats it."""
    spelled = []
    for name, given in options.items():
        flag = "--" + name.replace("_", "-")
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is True:
                spelled.append(flag)
            elif value is not None and value is not False:
                spelled.append(f"{flag}={value}")
    return spelled


def absolute(path: FilePath | None) -> str | None:
    """Commands run in their scratch folder, so that messages name its files briefly."""
    return None if path is None else os.path.abspath(path)


def run(folder: Path, *arguments: str) -> Json:
    """Returns a command's JSON, which a refutation or a search that is stopped has too.

    An interrupt kills the command. That loses nothing, since it writes each file whole or not at all.
    """
    done = subprocess.run(
        [binary(), "--json", "--quiet", *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    errors = []
    for line in done.stderr.splitlines():
        if line.startswith("warning: "):
            warnings.warn(line.removeprefix("warning: "), PlicaWarning, stacklevel=4)
        elif not line.startswith(("Usage: ", "See 'plica")):
            errors.append(line.removeprefix("plica: "))
    if done.returncode not in (0, 1, 3) or not done.stdout:
        raise PlicaError("\n".join(errors) or f"plica ended with status {done.returncode}")
    result: Json = json.loads(done.stdout)
    return result
