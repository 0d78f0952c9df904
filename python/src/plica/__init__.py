"""Fit a multilayer perceptron, and know exactly what it computes. Every call runs the plica binary."""

from plica._command import PlicaError, PlicaWarning
from plica._estimators import Classifier, Regressor
from plica._model import Model
from plica._results import Bound, Export, Extent, Largest, Ranges, Regions, Trend, Trends, Verdict, Witness

__all__ = [
    "Bound",
    "Classifier",
    "Export",
    "Extent",
    "Largest",
    "Model",
    "PlicaError",
    "PlicaWarning",
    "Ranges",
    "Regions",
    "Regressor",
    "Trend",
    "Trends",
    "Verdict",
    "Witness",
]
