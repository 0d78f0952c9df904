"""A model, and the questions that can be asked of it."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from plica import _convert, _tables
from plica._command import FilePath, Json, PlicaError, absolute, flags, run, scratch
from plica._results import Export, Largest, Ranges, Regions, Trends, Verdict
from plica._tables import Array, Columns

Side = tuple[float, float] | float | str | list[str]
Box = Mapping[str, Side] | tuple[float, float] | str | None
Names = str | Sequence[str]


def listed(names: object) -> list[str]:
    """A label that is a number, such as the class 0, is a name too."""
    if names is None:
        return []
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [str(names)]
    return [str(name) for name in names]


def spell_side(side: Side) -> str:
    if isinstance(side, str):
        return side
    if isinstance(side, list | tuple) and all(isinstance(level, str) for level in side):
        return ",".join(map(str, side))
    return ":".join(repr(float(end)) for end in (side if isinstance(side, list | tuple) else [side]))


def spell_box(box: Box, folder: Path) -> list[str]:
    if isinstance(box, Mapping):
        return [f"{name}={spell_side(side)}" for name, side in box.items()]
    if isinstance(box, str | tuple):
        return [spell_side(box)]
    return [] if box is None else [_tables.write(folder / "box.npy", _tables.columns_of(box))]


class Model:
    """A network, and what its numbers mean. It never changes, and can be pickled.

    A `box` maps inputs to (lo, hi), to one value, or to a list of levels. A pair alone bounds every number, and
    a data frame stands for the box around its rows. Further keywords are the command's flags, as in
    `timeout=30`, `gap="1%"` or `logits=True`.
    """

    def __init__(self, text: str) -> None:
        """Takes the text of a model file."""
        self._text = text
        self._source: list[str] = []  # the file that it was imported from, with the flags for reading that

    @classmethod
    def load(cls, path: FilePath, **options: object) -> "Model":
        """Reads any file that the command reads. `activation="relu"` is for safetensors, for one."""
        source = [str(absolute(path)), *flags(**options)]
        with scratch() as folder:
            run(folder, "export", *source, "--output=model.json")
            model = cls((folder / "model.json").read_text("utf-8"))
        if Path(path).suffix.lower() != ".json":
            model._source = source
        return model

    @classmethod
    def from_sklearn(cls, estimator: Any) -> "Model":
        """Takes an MLPRegressor or an MLPClassifier, which may follow a StandardScaler in a pipeline."""
        return cls._checked(_convert.from_sklearn(estimator))

    @classmethod
    def from_torch(
        cls, sequential: Any, *, inputs: Sequence[str] | None = None, outputs: Sequence[str] | None = None
    ) -> "Model":
        """Takes a `torch.nn.Sequential`, as it computes after `eval()`. The names are optional."""
        return cls._checked(_convert.from_torch(sequential, inputs, outputs))

    @classmethod
    def _checked(cls, description: Json) -> "Model":
        with scratch() as folder:
            (folder / "model.json").write_text(json.dumps(description), "utf-8")
            return cls.load(folder / "model.json")

    def _run(self, folder: Path, command: str, *arguments: str) -> Json:
        (folder / "model.json").write_text(self._text, "utf-8")
        return run(folder, command, "model.json", *arguments)

    def _ask(self, command: str, box: Box = None, other: "Model | None" = None, **options: Any) -> Json:
        for name in ("certificate", "checkpoint", "output", "list", "boundary"):
            options[name] = absolute(options.get(name))
        with scratch() as folder:
            arguments = flags(box=spell_box(box, folder), **options)
            if other is not None:
                (folder / "other.json").write_text(other._text, "utf-8")
                arguments.append("other.json")
            return self._run(folder, command, *arguments)

    @cached_property
    def summary(self) -> Json:
        """What `plica show --json` says."""
        return self._ask("show")

    @cached_property
    def _schema(self) -> Json:
        schema: Json = json.loads(self._text)
        return {key: schema.get(key) for key in ("inputs", "outputs", "classes")}

    @property
    def inputs(self) -> list[str]:
        return [column["name"] for column in self._schema["inputs"] or self.summary["inputs"]]

    @property
    def outputs(self) -> list[str]:
        return [column["name"] for column in self._schema["outputs"] or self.summary["outputs"]]

    @property
    def classes(self) -> list[str]:
        """A classifier's labels, in the order of its outputs."""
        return list(self._schema["classes"] or ())

    def __repr__(self) -> str:
        widths = "-".join(map(str, self.summary["architecture"]))
        return f"<plica.Model {widths}, from {len(self.inputs)} inputs to {', '.join(self.outputs[:8])}>"

    def predict_columns(self, rows: Any, **options: object) -> Columns:
        """Returns the columns of `plica predict`, by name. Try `interval="90%"` or `gradient=True`."""
        columns = _tables.columns_of(rows, self.inputs)
        with scratch() as folder:
            name = _tables.write(folder / "rows.npy", columns)
            self._run(folder, "predict", name, "--output=outputs.npy", *flags(**options))
            return _tables.read(folder / "outputs.npy")

    def predict(self, rows: Any) -> Array:
        """Returns a column for each output, in float64. A data frame's columns go by name, and a matrix's in order."""
        columns = list(self.predict_columns(rows).values())
        return np.column_stack(columns[-len(self.outputs) :])

    def range(self, box: Box = None, *, of: Names = (), where: Names = (), **options: object) -> Ranges:
        """Proves each output's least and greatest value, among the rows that meet the conditions."""
        return Ranges.of(self._ask("range", box, None, of=listed(of), where=listed(where), **options))

    def monotone(
        self, box: Box = None, *, increasing: Names = (), decreasing: Names = (), **options: object
    ) -> Trends:
        """Proves or refutes trends. With none given, those are the ones that the model records."""
        trends = {"increasing": listed(increasing), "decreasing": listed(decreasing)}
        return Trends.of(self._ask("monotone", box, None, **trends, **options))

    def lipschitz(self, box: Box = None, **options: object) -> Largest:
        """Proves how fast the outputs can change."""
        return Largest.of(self._ask("lipschitz", box, None, **options))

    def diff(self, other: "Model", box: Box = None, **options: object) -> Largest:
        """Proves the largest difference from another model."""
        return Largest.of(self._ask("diff", box, other, **options))

    def verify(self, path: FilePath, **options: Any) -> Verdict:
        """Decides a VNN-LIB property. That is about a file's own outputs, so an imported file is read again."""
        for name in ("certificate", "checkpoint", "output"):
            options[name] = absolute(options.get(name))
        arguments = [str(absolute(path)), *flags(**options)]
        with scratch() as folder:
            if not self._source:
                return Verdict.of(self._run(folder, "verify", *arguments))
            run(folder, "export", *self._source, "--output=now.json")
            if (folder / "now.json").read_text("utf-8") != self._text:
                raise PlicaError(f"{self._source[0]} has changed since it was loaded")
            return Verdict.of(run(folder, "verify", *self._source, *arguments))

    def regions(self, box: Box = None, **options: object) -> Regions:
        """Counts the linear regions exactly. `output="plane.png"` draws them."""
        result = self._ask("regions", box, None, **options)
        return Regions(count=result["regions"], complete=result["complete"], details=result)

    def export(self, path: FilePath, box: Box = None, **options: object) -> Export:
        """Writes .json, .onnx, .safetensors, .go or .c. `fixed=16` gives C that uses only integers."""
        return Export.of(self._ask("export", box, None, output=path, **options))
