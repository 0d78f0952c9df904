"""scikit-learn's interface to `plica fit`."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from plica import _tables
from plica._command import PlicaError, flags, run, scratch
from plica._model import Model, listed
from plica._tables import Array, Columns

Column = str | int
Some = Column | Sequence[Column]


def unused(name: object, columns: Columns, otherwise: str) -> str:
    """A name that no column has."""
    text = name if isinstance(name, str) and name else otherwise
    while text in columns:
        text += "_"
    return text


class Estimator(BaseEstimator):  # type: ignore[misc]
    """The parameters are flags of `plica fit`, and `options` maps the names of any others to their values.

    A column goes by its name or its place. After `fit`, `model_` is the Model, and `report_` the command's JSON.
    """

    def __init__(
        self,
        *,
        increasing: Some = (),
        decreasing: Some = (),
        convex: Some = (),
        concave: Some = (),
        max_slope: Mapping[Column, float] | None = None,
        output_range: tuple[float, float] | None = None,
        of: object = None,
        flash: int | None = None,
        max_error: float | None = None,
        hidden: int | Sequence[int] | None = None,
        activation: str | None = None,
        categorical: Some = (),
        threads: int | None = None,
        random_state: Any = 0,
        options: Mapping[str, object] | None = None,
    ) -> None:
        self.increasing = increasing
        self.decreasing = decreasing
        self.convex = convex
        self.concave = concave
        self.max_slope = max_slope
        self.output_range = output_range
        self.of = of
        self.flash = flash
        self.max_error = max_error
        self.hidden = hidden
        self.activation = activation
        self.categorical = categorical
        self.threads = threads
        self.random_state = random_state
        self.options = options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _columns(self, rows: Any, *, reset: bool) -> Columns:
        if hasattr(rows, "columns") and _tables.has_names(rows):  # It may hold texts.
            validate_data(self, rows, reset=reset, skip_check_array=True)
            columns = _tables.columns_of(rows)
            if reset or hasattr(self, "feature_names_in_"):
                return columns
            return {f"x{i}": column for i, column in enumerate(columns.values())}
        least = 2 if reset else 1
        rows = validate_data(self, rows, reset=reset, ensure_all_finite="allow-nan", ensure_min_samples=least)
        return _tables.columns_of(rows, list(getattr(self, "feature_names_in_", ())) or None)

    def _flags(self, columns: Columns) -> list[str]:
        def names(some: Some) -> list[str]:
            chosen: Any = [some] if isinstance(some, str | Integral) else some
            return [column if isinstance(column, str) else list(columns)[column] for column in chosen]

        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        categorical, numeric = names(self.categorical), []
        if not hasattr(self, "feature_names_in_"):  # A matrix holds features, even one that counts up as an id does.
            whole = [name for name, column in columns.items() if not (column % 1 > 0).any()]
            numeric = [name for name in whole if name not in categorical]
        return flags(
            increasing=names(self.increasing),
            decreasing=names(self.decreasing),
            convex=names(self.convex),
            concave=names(self.concave),
            max_slope=[f"{names(column)[0]}={float(slope)!r}" for column, slope in (self.max_slope or {}).items()],
            output_range=None if self.output_range is None else ":".join(repr(float(e)) for e in self.output_range),
            of=listed(self.of),
            flash=self.flash,
            max_error=self.max_error,
            hidden=None if self.hidden is None else ",".join(map(str, np.atleast_1d(self.hidden))),
            activation=self.activation,
            categorical=categorical,
            numeric=numeric,
            threads=self.threads,
            seed=seed,
        )

    def _fit(self, columns: Columns, task: str, targets: list[tuple[object, Array]], **roles: Any) -> None:
        arguments = self._flags(columns) + flags(task=task, **(self.options or {}))
        given = [("target", name, values) for name, values in targets]
        for role, values in roles.items():
            if values is not None:
                given.append((role, getattr(values, "name", None), _tables.column_of(values)))
        for role, wanted, values in given:
            name = unused(wanted, columns, role)
            columns[name] = values
            arguments.append(f"--{role}={name}")
        check_consistent_length(*columns.values())
        with scratch() as folder:
            name = _tables.write(folder / "rows.npy", columns)
            report = run(folder, "fit", name, "--output=model.json", *arguments)
            model = Model((folder / "model.json").read_text("utf-8"))
        self.report_, self.model_ = report, model

    def _predict(self, rows: Any, **options: object) -> list[Array]:
        check_is_fitted(self, "model_")
        columns = self._columns(rows, reset=False)
        return list(self.model_.predict_columns(columns, threads=self.threads, **options).values())

    def _require_target(self, y: Any) -> None:
        if y is None:
            raise PlicaError(f"{type(self).__name__} requires y to be passed, but the target y is None")


class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """A network for one or more numbers, which is proved to meet its requirements."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, times: Any = None) -> "Regressor":
        """With `groups` or `times`, the held-out score is about whole new groups, or later rows."""
        self._require_target(y)
        columns = self._columns(X, reset=True)
        values = check_array(y, dtype=float, ensure_2d=False, input_name="y")
        self._is_flat = values.ndim == 1
        matrix = values.reshape(len(values), -1)
        names = [getattr(y, "name", None) or "y"] if self._is_flat else getattr(y, "columns", None)
        if names is None:
            names = [f"y{k}" for k in range(matrix.shape[1])]
        targets = list(zip(names, matrix.T, strict=True))
        self._fit(columns, "regress", targets, weight=sample_weight, group=groups, time=times)
        return self

    def _shaped(self, columns: list[Array]) -> Array:
        return np.array(columns[0]) if self._is_flat else np.column_stack(columns)

    def predict(self, X: Any) -> Array:
        return self._shaped(self._predict(X))

    def predict_interval(self, X: Any, share: float = 0.9) -> tuple[Array, Array]:
        """Returns ends that hold the truth for this share of new rows, by the held-out errors."""
        check_is_fitted(self, "model_")
        columns = self.model_.predict_columns(self._columns(X, reset=False), interval=repr(float(share)))
        low, high = ([columns[f"{name}_{end}"] for name in self.model_.outputs] for end in ("low", "high"))
        return self._shaped(low), self._shaped(high)


class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """A network for calibrated probabilities. `of` is the class that the requirements are about."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, times: Any = None) -> "Classifier":
        """With `groups` or `times`, the held-out score is about whole new groups, or later rows."""
        self._require_target(y)
        columns = self._columns(X, reset=True)
        labels = check_array(column_or_1d(y, warn=True), dtype=None, ensure_2d=False, input_name="y")
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        texts = np.array([str(label).encode() for label in classes])
        if len(classes) < 2 or b"" in texts:
            raise PlicaError("y has only one class" if len(classes) < 2 else "a class has an empty name")
        targets: list[tuple[object, Array]] = [(getattr(y, "name", None) or "y", texts[codes])]
        self._fit(columns, "classify", targets, weight=sample_weight, group=groups, time=times)
        self.classes_ = classes
        return self

    def predict_proba(self, X: Any) -> Array:
        columns = self._predict(X)[1:]  # after the winning class
        by_class = dict(zip(self.model_.classes, columns, strict=True))
        never = np.zeros_like(columns[0])  # for a class whose rows all had the weight 0
        return np.column_stack([by_class.get(str(label), never) for label in self.classes_])

    def predict(self, X: Any) -> Array:
        winners = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])
