"""What proofs and exports return. Each shows as a table in a notebook, and has the command's whole JSON in `details`."""

from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Literal

from plica._command import Json

Row = dict[str, float | str | None]
Answer = Literal["proved", "refuted", "unknown"]


def row_of(values: Json | None) -> Row:
    return dict(values or {})


def words_of(row: Row) -> str:
    return ", ".join(f"{name}={'(missing)' if value is None else value}" for name, value in row.items())


@dataclass(frozen=True)
class Bound:
    """The true extreme lies between `attained`, which the model reaches at a row, and `proved`."""

    proved: float
    attained: float
    at: Row

    @classmethod
    def of(cls, result: Json) -> "Bound":
        return cls(float(result["proved"]), float(result["attained"]), row_of(result["at"]))

    def cells(self) -> list[object]:
        return [self.attained, self.proved, words_of(self.at)]


@dataclass(frozen=True)
class Extent:
    min: Bound
    max: Bound


@dataclass(frozen=True)
class Witness:
    """A row, and the model's outputs there."""

    at: Row
    outputs: dict[str, float]

    @classmethod
    def of(cls, result: Json | None) -> "Witness | None":
        if result is None:
            return None
        return cls(row_of(result["at"]), {name: float(value) for name, value in (result["outputs"] or {}).items()})

    def __str__(self) -> str:
        return f"{words_of(dict(self.outputs))} at {words_of(self.at)}"


@dataclass(frozen=True, kw_only=True)
class Result:
    details: Json = field(repr=False, compare=False)

    def table(self) -> list[list[object]]:
        """The header, and then the rows."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        lines = []
        for i, row in enumerate(self.table()):
            tag = "td" if i else "th"
            lines.append("<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in row) + "</tr>")
        note = "" if self.details.get("complete", True) else "<p>The search did not finish.</p>"
        return f"<table>{''.join(lines)}</table>{note}"


@dataclass(frozen=True, kw_only=True)
class Ranges(Result):
    """Each output's least and greatest value, by its name."""

    outputs: dict[str, Extent]
    complete: bool

    @classmethod
    def of(cls, result: Json) -> "Ranges":
        outputs = {o["name"]: Extent(Bound.of(o["min"]), Bound.of(o["max"])) for o in result["outputs"]}
        return cls(outputs=outputs, complete=result["complete"], details=result)

    def __getitem__(self, output: str) -> Extent:
        return self.outputs[output]

    def table(self) -> list[list[object]]:
        rows: list[list[object]] = [["output", "", "attained", "proved", "at"]]
        for name, extent in self.outputs.items():
            rows += [[name, "min", *extent.min.cells()], ["", "max", *extent.max.cells()]]
        return rows


@dataclass(frozen=True, kw_only=True)
class Largest(Result):
    """A Lipschitz constant, or the largest difference of two models."""

    proved: float
    attained: float
    at: Row
    complete: bool

    @classmethod
    def of(cls, result: Json) -> "Largest":
        bound = Bound.of(result)
        return cls(
            proved=bound.proved, attained=bound.attained, at=bound.at, complete=result["complete"], details=result
        )

    def table(self) -> list[list[object]]:
        return [["attained", "proved", "at"], [self.attained, self.proved, words_of(self.at)]]


@dataclass(frozen=True, kw_only=True)
class Decision(Result):
    """True only if it is proved, so that `assert` lets no other verdict through."""

    verdict: Answer

    def __bool__(self) -> bool:
        return self.verdict == "proved"


@dataclass(frozen=True)
class Trend:
    """With `everywhere` it holds beyond the box too. A refutation has two rows that go against it."""

    verdict: Answer
    output: str
    direction: Literal["increasing", "decreasing"]
    input: str
    everywhere: bool
    before: Witness | None
    after: Witness | None

    def __bool__(self) -> bool:
        return self.verdict == "proved"


@dataclass(frozen=True, kw_only=True)
class Trends(Decision):
    """The verdict is the worst of the trends'."""

    trends: tuple[Trend, ...]

    @classmethod
    def of(cls, result: Json) -> "Trends":
        trends = tuple(
            Trend(
                t["verdict"],
                t["output"],
                t["direction"],
                t["input"],
                t.get("everywhere", False),
                Witness.of(t.get("from")),
                Witness.of(t.get("to")),
            )
            for t in result["trends"]
        )
        return cls(verdict=result["verdict"], trends=trends, details=result)

    def table(self) -> list[list[object]]:
        rows: list[list[object]] = [["trend", "verdict", ""]]
        for t in self.trends:
            scope = "on every row" if t.everywhere else "in the box"
            evidence = f"from {t.before} to {t.after}" if t.before else scope
            rows.append([f"{t.output} is {t.direction} in {t.input}", t.verdict, evidence])
        return rows


@dataclass(frozen=True, kw_only=True)
class Verdict(Decision):
    """Of a VNN-LIB property. "proved" is VNN-COMP's unsat."""

    counterexample: Witness | None

    @classmethod
    def of(cls, result: Json) -> "Verdict":
        return cls(verdict=result["verdict"], counterexample=Witness.of(result.get("counterexample")), details=result)

    def table(self) -> list[list[object]]:
        return [["verdict", "counterexample"], [self.verdict, self.counterexample or ""]]


@dataclass(frozen=True, kw_only=True)
class Regions(Result):
    """The exact number of linear regions, or if the search is not complete a lower bound."""

    count: int
    complete: bool

    def table(self) -> list[list[object]]:
        return [["linear regions"], [self.count if self.complete else f"at least {self.count}"]]


@dataclass(frozen=True, kw_only=True)
class Export(Result):
    """The files that were written. For C, `rounding` bounds each output's error in the box."""

    files: tuple[Path, ...]
    flash_bytes: int | None
    rounding: dict[str, float]

    @classmethod
    def of(cls, result: Json) -> "Export":
        return cls(
            files=tuple(map(Path, result["files"])),
            flash_bytes=result.get("flash_bytes"),
            rounding={o["name"]: float(o["bound"]) for o in result.get("rounding", [])},
            details=result,
        )

    def table(self) -> list[list[object]]:
        rows: list[list[object]] = [["wrote", ", ".join(file.name for file in self.files)]]
        if self.flash_bytes is not None:
            rows.append(["bytes of flash", self.flash_bytes])
        return rows + [[f"error of {name}", f"at most {bound}"] for name, bound in self.rounding.items()]
