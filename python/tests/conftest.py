from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def pump():
    """The synthetic pump log, with its gaps."""
    frame = pd.read_csv(ROOT / "examples/pump.csv").dropna(subset="power_w")
    return frame.assign(fluid=frame["fluid"].str.lower())
