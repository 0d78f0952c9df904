"""Writes values.txt: for each function and hard point, the two float64s around its true value."""

import math
import random
from pathlib import Path

import mpmath as mp

mp.mp.prec = 1400
random.seed(1)
HUGE = 1.7976931348623157e308


def neighbours(*centres: float) -> list[float]:
    return [y for x in centres for y in (math.nextafter(x, -math.inf), x, math.nextafter(x, math.inf))]


def spread(lo: float, hi: float) -> list[float]:
    return [random.uniform(lo, hi) for _ in range(12)]


TINY = [0.0, 5e-324, 1e-300, -1e-160, 1e-17, -1e-8, 1e-3]
QUARTERS = [float(k * mp.pi / 2) for k in (1, 2, 3, -4, 29, 58, 355 * 2, 204551, 10**9 + 7, 2 * 10**13)]
ANGLES = TINY + neighbours(math.pi / 4, *QUARTERS) + spread(-20, 20) + spread(-3e13, 3e13)
UNIT = TINY + neighbours(0.2, 0.5, -0.7071067811865476) + [1 - 2**-53, 2**-53 - 1, 0.999999] + spread(-1, 1)
GROWTH = TINY + neighbours(0.35, -0.35, math.log(2) / 2, 0.5, 700) + [19, -37.5, 709.6, -708.5] + spread(-9, 9)
POSITIVE = neighbours(1, 2, math.sqrt(0.5), 2**60) + [5e-324, 1e-310, HUGE, 1 + 1e-9, 10] + spread(0, 3)
ERF = TINY + neighbours(2, -2) + [0.84375, 5.9, -6, 26, 27.2, 28.5] + spread(-3, 3) + spread(2, 9)
FUNCTIONS = {
    "exp": (mp.exp, [*GROWTH, *neighbours(709.782712893384, -745.1332191019411), 711, -800]),
    "expm1": (mp.expm1, GROWTH),
    "log": (mp.log, POSITIVE),
    "log1p": (mp.log1p, UNIT + neighbours(-0.3, 0.45) + [HUGE]),
    "sqrt": (mp.sqrt, POSITIVE),
    "logistic": (lambda x: 1 / (1 + mp.exp(-x)), GROWTH),
    "sinh": (mp.sinh, [*GROWTH, 710.4, -711]),
    "cosh": (mp.cosh, [*GROWTH, 710.4, -711]),
    "tanh": (mp.tanh, [x for x in GROWTH if abs(x) < 400]),
    "asinh": (mp.asinh, TINY + POSITIVE),
    "acosh": (mp.acosh, [x for x in POSITIVE if x >= 1]),
    "atanh": (mp.atanh, UNIT),
    "sin": (mp.sin, ANGLES),
    "cos": (mp.cos, ANGLES),
    "tan": (mp.tan, ANGLES),
    "asin": (mp.asin, [*UNIT, 1, -1]),
    "acos": (mp.acos, [*UNIT, 1, -1]),
    "atan": (mp.atan, UNIT + POSITIVE),
    "erf": (mp.erf, ERF),
    "erfc": (mp.erfc, ERF),
    "pow0.3": (lambda x: x ** mp.mpf(0.3), POSITIVE),
}

lines = []
for name, (function, points) in FUNCTIONS.items():
    for point in map(float, points):
        value = function(mp.mpf(point))
        lo = hi = max(-HUGE, min(HUGE, float(value)))
        lo = math.nextafter(lo, -math.inf) if lo > value else lo
        hi = math.nextafter(hi, math.inf) if hi < value else hi
        lines.append(f"{name} {point!r} {lo!r} {hi!r}\n")
Path(__file__).with_suffix(".txt").write_text("".join(lines))
