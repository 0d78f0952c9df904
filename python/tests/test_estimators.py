import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import plica

INPUTS = ["rpm", "temp C", "pressure_pa", "fluid"]

# docs/python.md names the same exceptions.
EXCEPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": "repeating a row changes the batches and the held-out rows",
}


@parametrize_with_checks(
    [plica.Regressor(hidden=16), plica.Classifier(hidden=16), plica.Regressor(), plica.Classifier()],
    expected_failed_checks=lambda _: EXCEPTIONS,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_requirements_are_built_in(pump):
    fit = plica.Regressor(hidden=8, increasing="rpm", output_range=(0, 6000), max_slope={0: 4})
    fit.fit(pump[INPUTS], pump["power_w"])
    assert [r["proved"] for r in fit.model_.summary["requirements"]] == [True] * 3
    assert fit.model_.outputs == ["power_w"]
    faster = pump[INPUTS].assign(rpm=pump["rpm"] + 5000)
    assert (fit.predict(pump[INPUTS]) <= fit.predict(faster)).all()
    assert fit.predict(faster).max() <= 6000


def test_intervals_cover_their_share(pump):
    fit = plica.Regressor().fit(pump[INPUTS][::2], pump["power_w"][::2])
    pump = pump[1::2]
    low, high = fit.predict_interval(pump[INPUTS], 0.9)
    assert 0.85 < pump["power_w"].between(low, high).mean() < 0.97


def test_pipelines_cross_validation_and_pickles():
    x = np.random.default_rng(0).normal(size=(300, 3))
    y = np.where(x[:, 0] + x[:, 1] > 0, 10, 9)  # As texts, these sort the other way.
    pipeline = make_pipeline(StandardScaler(), plica.Classifier(hidden=4, increasing=[0, 1], of=10))
    assert cross_val_score(pipeline, x, y, cv=3).min() > 0.93
    again = pickle.loads(pickle.dumps(pipeline.fit(x, y)))
    assert (again.predict_proba(x) == pipeline.predict_proba(x)).all()
    assert again[-1].model_.monotone()


def test_texts_and_numbers_arrive_as_they_are():
    levels = ["NA", "a", "A", " a", "1,5", "é", "Total"]
    frame = pd.DataFrame({"y": pd.Categorical(levels * 20), "flag": pd.array([True, None] * 70, dtype="boolean")})
    target = np.tile(np.arange(7.0), 20)
    fit = plica.Regressor(options={"linear": True}).fit(frame, target)
    assert fit.predict(frame) == pytest.approx(target, abs=1e-4)
    assert fit.predict(frame.astype({"y": object}).iloc[:3]) == pytest.approx(target[:3], abs=1e-4)


def test_a_counting_column_of_a_matrix_is_a_feature():
    x = np.column_stack([np.arange(200), np.random.default_rng(0).normal(size=200)])
    assert plica.Regressor(hidden=4).fit(x, x[:, 0]).model_.inputs == ["x0", "x1"]


def test_groups_are_held_out_whole(pump):
    fit = plica.Regressor(hidden=4).fit(pump[INPUTS], pump["power_w"], groups=np.arange(len(pump)) // 100)
    assert fit.report_["split"] == "groups"
    assert fit.model_.inputs == INPUTS


def test_errors_have_plicas_words(pump):
    with pytest.raises(plica.PlicaError, match='"speed"'):
        plica.Regressor(increasing="speed").fit(pump[INPUTS], pump["power_w"])
    with pytest.warns(plica.PlicaWarning, match='"id" is left out'):
        plica.Regressor(hidden=2).fit(pump[["id", "rpm"]], pump["power_w"])
