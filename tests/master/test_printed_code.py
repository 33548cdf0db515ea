"""Routines and plans as C."""

import sys

import numpy as np
import pytest

import tierod
from support.systems import component, ssd, wire
from tierod.master.compiled import routine
from tierod.toolchain import compiler


def test_a_printed_routine_gives_what_the_same_python_gives(tmp_path, monkeypatch):
    (tmp_path / "sums.py").write_text(
        "from tierod.toolchain.routines import Floats\nLIMIT = 0.5\n"
        "def mix(values: Floats, count: int) -> int:\n"
        "    kept = 0\n"
        "    for place in range(count):\n"
        "        if place % 3 == 1 and not values[place] < LIMIT:\n"
        "            continue\n"
        "        values[place] = max(-abs(values[place]), place / count - 1) if place // 2 else float(kept >> 1)\n"
        "        kept += values[place] <= -LIMIT or place == 7\n"
        "    return kept\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    mix = __import__("sums").mix
    for seed in range(20):
        ours, python = (np.random.default_rng(seed).normal(size=seed + 1) for _ in range(2))
        assert routine(mix)(ours.ctypes.data, len(ours)) == mix(python, len(python))
        assert ours.tolist() == python.tolist()
    del sys.modules["sums"]


def test_systems_of_one_shape_share_their_code(monkeypatch):
    def chain(first, second, factor):
        scale = f'<ssc:LinearTransformation factor="{factor}"/>'
        return ssd([component(first, "Wave"), component(second, "Gain")], [wire(f"{first}.y", f"{second}.u", scale)])

    tierod.run(chain("a", "b", 2), stop_time=0)
    monkeypatch.delattr(compiler, "compile_freestanding")
    result = tierod.run(chain("wave", "gain", 5), step=0.1)
    assert result["gain.y"] == pytest.approx(10 * np.sin(result.time))


def test_a_large_system_of_unlike_members_passes_every_value():
    random, names = np.random.default_rng(0), [f"g{number}" for number in range(80)]
    factors = random.choice([1, -1], len(names) - 1)
    wires = [
        wire(f"{source}.y", f"{target}.u", '<ssc:LinearTransformation factor="-1"/>' if factor < 0 else "")
        for source, target, factor in zip(names, names[1:], factors, strict=False)
    ]
    file = ssd([component(name, "Gain") for name in names], wires)
    result = tierod.run(file, stop_time=0.003, input={"time": [0, 1], "g0.u": [1, 1001]})
    assert result["g79.y"] == pytest.approx(2.0**80 * factors.prod() * np.array([1, 2, 3, 4]))
