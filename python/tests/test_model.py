import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from conftest import ROOT
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from torch import nn

import plica

ROWS = np.random.default_rng(0).normal(size=(60, 3))

# |a| − b, where a has a name that would run in a page.
VEE = """{"inputs": [{"name": "<a>", "range": [-1, 2]}, {"name": "b", "range": [0, 1]}],
  "layers": [{"A": [[1, 0], [-1, 0], [0, 1]], "b": [0, 0, 0], "activation": "relu"}, {"A": [[1, 1, -1]], "b": [0]}]}"""


def test_questions_have_their_exact_answers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = plica.Model(VEE)
    assert model.predict([[-0.1, 0.3]]).tolist() == [[0.1 - 0.3]]
    assert model.predict(pd.DataFrame({"b": [1], "other": ["text"], "<a>": [3]})).tolist() == [[2]]
    assert model.predict_columns({"<a>": [-1], "b": [0.5]}, gradient=True)["d(y0)/d(<a>)"].tolist() == [-1]

    ranges = model.range(gap=0, certificate="range.cert")
    assert (ranges["y0"].min.attained, ranges["y0"].max.attained) == (-1, 2)
    assert ranges["y0"].max.at == {"<a>": 2, "b": 0}
    assert "<a>" not in ranges._repr_html_() and "&lt;a&gt;=2" in ranges._repr_html_()
    assert Path("range.cert").exists()
    assert model.range({"<a>": (-0.5, 0), "b": 0})["y0"].max.attained == 0.5
    assert model.range(pd.DataFrame({"<a>": [1, 1.5], "b": [0, 0]}))["y0"].max.attained == 1.5
    assert model.range(where="b >= 0.5")["y0"].max.attained == 1.5

    assert model.monotone(decreasing="b")
    with pytest.raises(plica.PlicaError, match='"0"'):
        model.monotone(increasing=0, decreasing="b")
    refuted = model.monotone(increasing="<a>")
    assert not refuted and refuted.verdict == "refuted"
    assert refuted.trends[0].before.outputs["y0"] > refuted.trends[0].after.outputs["y0"]
    assert model.lipschitz(norm="inf").attained == 2
    assert model.diff(plica.Model(VEE.replace('"b": [0]}', '"b": [0.25]}'))).attained == 0.25
    assert model.regions().count == 2

    exported = model.export("vee.c", fixed=16)
    assert [file.name for file in exported.files] == ["vee.c", "vee.h"]
    assert 0 < exported.rounding["y0"] < 1e-3
    for result in (refuted, exported, model.regions(), model.lipschitz()):
        assert result._repr_html_().startswith("<table>")


def test_a_property_is_about_the_file(tmp_path):
    declared = "(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real)"
    for limit in (1, 3):
        text = f"{declared} (assert (<= 0 X_0 2)) (assert (<= 0 X_1 1)) (assert (>= Y_0 {limit}))"
        (tmp_path / f"{limit}.vnnlib").write_text(text)
    plica.Model(VEE).export(tmp_path / "vee.onnx")
    for model in (plica.Model(VEE), plica.Model.load(tmp_path / "vee.onnx")):
        assert model.verify(tmp_path / "3.vnnlib")
        assert model.verify(tmp_path / "1.vnnlib").counterexample.outputs["y0"] >= 1
    plica.Model(VEE.replace('"b": [0]}', '"b": [5]}')).export(tmp_path / "vee.onnx")
    with pytest.raises(plica.PlicaError, match="has changed"):
        model.verify(tmp_path / "3.vnnlib")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("activation", ["relu", "logistic", "tanh", "identity"])
def test_scikit_learns_networks(activation):
    frame, settings = pd.DataFrame(ROWS, columns=list("abc")), {"activation": activation, "max_iter": 5}
    regressor = make_pipeline(StandardScaler(), MLPRegressor(**settings)).fit(frame, ROWS[:, :2])
    assert plica.Model.from_sklearn(regressor).predict(frame[["c", "b", "a"]]) == pytest.approx(
        regressor.predict(frame), abs=1e-12
    )
    for labels in (ROWS[:, 0] > 0, ROWS.argmax(axis=1), (ROWS > 0).astype(int)):
        classifier = MLPClassifier(**settings).fit(ROWS, labels)
        got = plica.Model.from_sklearn(classifier).predict(ROWS)
        assert got == pytest.approx(classifier.predict_proba(ROWS), abs=1e-12)
    with pytest.raises(plica.PlicaError, match="skl2onnx"):
        plica.Model.from_sklearn(make_pipeline(MinMaxScaler(), MLPRegressor()))


ACTIVATIONS = [
    *(nn.ReLU(), nn.ReLU6(), nn.LeakyReLU(0.2), nn.PReLU(), nn.PReLU(5), nn.Hardtanh(-0.5, 0.25), nn.Sigmoid()),
    *(nn.Tanh(), nn.Softplus(), nn.GELU(), nn.GELU("tanh"), nn.SiLU(), nn.ELU(0.5), nn.SELU(), nn.Hardswish(), nn.Mish()),
]


@pytest.mark.parametrize("activation", ACTIVATIONS, ids=str)
def test_pytorchs_networks(activation):
    torch.manual_seed(0)
    block = nn.Sequential(nn.Linear(3, 5, bias=False), nn.BatchNorm1d(5), activation, nn.Dropout(0.5))
    net = nn.Sequential(nn.Flatten(), block, nn.Tanh(), nn.Linear(5, 2), nn.LogSoftmax(dim=1)).double()
    net(torch.tensor(ROWS))  # The normalisation learns its statistics.
    want = net.eval()(torch.tensor(ROWS)).detach().numpy()
    assert plica.Model.from_torch(net).predict(ROWS) == pytest.approx(want, abs=1e-12)


def test_what_is_no_mlp_is_refused():
    class Doubled(nn.Linear):
        def forward(self, x):
            return 2 * super().forward(x)

    hooked = nn.ReLU()
    hooked.register_forward_hook(lambda _module, _x, y: -y)
    for module, words in [(nn.LayerNorm(2), "LayerNorm"), (Doubled(2, 2), "Doubled"), (hooked, "with a hook")]:
        with pytest.raises(plica.PlicaError, match=words):
            plica.Model.from_torch(nn.Sequential(nn.Linear(2, 2), module))


@pytest.mark.skipif(os.name == "nt", reason="it sends a signal")
def test_an_interrupt_stops_the_work():
    torch.manual_seed(0)
    model = plica.Model.from_torch(nn.Sequential(nn.Linear(30, 200), nn.ReLU(), nn.Linear(200, 1)))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts by ignoring it.
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        model.regions((-1, 1), timeout="60s")  # There are too many to count by then.
    with pytest.raises(ChildProcessError):
        while True:
            os.wait()  # This would wait for ever for a search that went on.


def test_the_guide_runs(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, check=True)
    assert "void pump(" in (tmp_path / "pump.h").read_text()
    subprocess.run([sys.executable, "-m", "plica", "check", "trend.cert", "pump.json"], cwd=tmp_path, check=True)
