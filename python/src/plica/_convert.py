"""Writes scikit-learn's and PyTorch's networks as plica's JSON."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from plica._command import Json, PlicaError


def layer(weights: Any, biases: Any) -> Json:
    return {"A": np.asarray(weights, dtype=float).tolist(), "b": np.asarray(biases, dtype=float).tolist()}


def diagonal(scales: Any, biases: Any) -> Json:
    rows = [[[i, float(scale)]] for i, scale in enumerate(scales)]
    return {"inputs": len(rows), "sparse": rows, "b": [float(bias) for bias in biases]}


def named(names: Sequence[object] | None, count: int, letter: str) -> list[Json]:
    if names is None:
        names = [f"{letter}{i}" for i in range(count)]
    return [{"name": str(name)} for name in names]


def from_sklearn(estimator: Any) -> Json:
    *scalers, mlp = [step for _, step in estimator.steps] if isinstance(estimator, Pipeline) else [estimator]
    if type(mlp) not in (MLPRegressor, MLPClassifier) or [type(s) for s in scalers] not in ([], [StandardScaler]):
        raise PlicaError(
            "this takes an MLPRegressor or an MLPClassifier, alone or after a StandardScaler; "
            "export another pipeline with skl2onnx, and load that"
        )
    check_is_fitted(mlp)
    layers = [layer(weights.T, biases) for weights, biases in zip(mlp.coefs_, mlp.intercepts_, strict=True)]
    for hidden in layers[:-1]:
        hidden["activation"] = mlp.activation.replace("logistic", "sigmoid")
    inputs = named(getattr(estimator, "feature_names_in_", None), mlp.n_features_in_, "x")
    for scaler in scalers:
        for i, column in enumerate(inputs):
            column["offset"] = float(scaler.mean_[i]) if scaler.with_mean else 0.0
            column["scale"] = 1 / float(scaler.scale_[i]) if scaler.with_std else 1.0
    model: Json = {"inputs": inputs, "layers": layers}
    last = layers[-1]
    if isinstance(mlp, MLPRegressor):
        last["activation"] = mlp.out_activation_
    elif mlp.out_activation_ == "logistic" and len(last["b"]) > 1:  # Several labels may hold at once.
        model["link"] = "sigmoid"
    else:
        if len(last["b"]) == 1:  # The softmax of 0 and z has sigmoid(z) for its second class.
            last["A"].insert(0, [0.0] * len(last["A"][0]))
            last["b"].insert(0, 0.0)
        model |= {"link": "softmax", "classes": [str(label) for label in mlp.classes_]}
    return model


def numbers(tensor: Any) -> Any:
    return tensor.detach().cpu().double().numpy()


def prelu(module: Any) -> str | list[str]:
    spellings = [f"prelu:{float(slope)!r}" for slope in numbers(module.weight)]
    return spellings[0] if len(spellings) == 1 else spellings


def softplus(module: Any) -> str:
    if module.beta != 1 or module.threshold < 20:
        raise PlicaError("a Softplus needs the beta 1, and a threshold of at least 20")
    return "softplus"


ACTIVATIONS: dict[str, Callable[[Any], str | list[str]]] = {
    "ReLU": lambda _: "relu",
    "ReLU6": lambda _: "clip:0:6",
    "LeakyReLU": lambda m: f"leaky_relu:{float(m.negative_slope)!r}",
    "PReLU": prelu,
    "Hardtanh": lambda m: f"clip:{float(m.min_val)!r}:{float(m.max_val)!r}",
    "Sigmoid": lambda _: "sigmoid",
    "Tanh": lambda _: "tanh",
    "Softplus": softplus,
    "GELU": lambda m: "gelu_tanh" if m.approximate == "tanh" else "gelu",
    "SiLU": lambda _: "silu",
    "ELU": lambda m: f"elu:{float(m.alpha)!r}",
    "SELU": lambda _: "selu",
    "Hardswish": lambda _: "hardswish",
    "Mish": lambda _: "mish",
}
LINKS = {"Softmax": "softmax", "LogSoftmax": "log_softmax"}


def kind_of(module: Any) -> str:
    """The name of one of PyTorch's own classes. A subclass or a hook may compute anything."""
    kind = type(module)
    if not kind.__module__.startswith("torch.nn.modules."):
        return f"{kind.__module__}.{kind.__name__}"
    hooked = module._forward_hooks or module._forward_pre_hooks
    return f"{kind.__name__} with a hook" if hooked else kind.__name__


def leaves(module: Any) -> list[Any]:
    if kind_of(module) != "Sequential":
        return [module]
    return [leaf for child in module for leaf in leaves(child)]


def batch_norm(module: Any) -> Json:
    scales, shifts = 1 / np.sqrt(numbers(module.running_var) + module.eps), 0.0
    if module.affine:
        scales, shifts = scales * numbers(module.weight), numbers(module.bias)
    return diagonal(scales, shifts - scales * numbers(module.running_mean))


def from_torch(sequential: Any, inputs: Sequence[str] | None, outputs: Sequence[str] | None) -> Json:
    layers: list[Json] = []
    model: Json = {"layers": layers}
    modules = leaves(sequential)
    for place, module in enumerate(modules):
        kind = kind_of(module)
        if kind == "Linear":
            biases = np.zeros(module.out_features) if module.bias is None else numbers(module.bias)
            layers.append(layer(numbers(module.weight), biases))
        elif kind == "BatchNorm1d" and module.track_running_stats:
            layers.append(batch_norm(module))
        elif kind in ACTIVATIONS and layers:
            if "activation" in layers[-1]:
                width = len(layers[-1]["b"])
                layers.append(diagonal(np.ones(width), np.zeros(width)))
            layers[-1]["activation"] = ACTIVATIONS[kind](module)
        elif kind in LINKS and place == len(modules) - 1 and module.dim in (1, -1):
            model["link"] = LINKS[kind]
        elif kind not in ("Identity", "Dropout") and (kind != "Flatten" or module.start_dim != 1):
            raise PlicaError(f"module {place} is a {kind}, which has no such place in a Sequential that plica reads")
    if inputs is not None:
        model["inputs"] = named(inputs, len(inputs), "x")
    if outputs is not None:
        model["outputs"] = named(outputs, len(outputs), "y")
    return model
