#!/usr/bin/env python3
"""Print the test accuracy of plica and of scikit-learn's MLPClassifier on Fashion-MNIST, each with its defaults.

It needs scikit-learn, and Debian's dataset-fashion-mnist:

    python bench/fashion.py ./plica
"""

import gzip
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.neural_network import MLPClassifier

FOLDER = Path("/usr/share/datasets/fashion-mnist")
PIXELS = 28 * 28


def read(part: str) -> NDArray[np.uint8]:
    """Return a row for each picture: its label, and then its pixels."""
    labels = np.frombuffer(gzip.decompress((FOLDER / f"{part}-labels-idx1-ubyte.gz").read_bytes()), np.uint8, offset=8)
    pixels = np.frombuffer(gzip.decompress((FOLDER / f"{part}-images-idx3-ubyte.gz").read_bytes()), np.uint8, offset=16)
    return np.column_stack([labels, pixels.reshape(-1, PIXELS)])


def main() -> None:
    plica, train, test = Path(sys.argv[1]).resolve(), read("train"), read("t10k")
    with tempfile.TemporaryDirectory() as folder:
        header = ",".join(["label", *(f"p{i}" for i in range(PIXELS))])
        for name, rows in (("train.csv", train), ("test.csv", test)):
            np.savetxt(Path(folder) / name, rows, fmt="%d", delimiter=",", header=header, comments="")
        began = time.monotonic()
        subprocess.run([plica, "fit", "train.csv", "--target", "label", "--task", "classify", "-o", "m.json"], cwd=folder, check=True, capture_output=True)
        seconds = time.monotonic() - began
        score = json.loads(subprocess.check_output([plica, "score", "m.json", "test.csv", "--json", "-q"], cwd=folder))
    print(f"plica: {score['accuracy']:.2%} in {seconds:.0f} s", flush=True)
    began = time.monotonic()
    peer = MLPClassifier(random_state=0).fit((train[:, 1:] / 255).astype(np.float32), train[:, 0])
    print(f"scikit-learn: {peer.score(test[:, 1:] / 255, test[:, 0]):.2%} in {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
