from pathlib import Path

import numpy as np
import pytest

import tierod


def test_the_study_of_our_truck_and_of_another():
    study = tierod.study(report="study.html")
    assert [holds for _, holds, _ in study.conclusions] == [False, True, True, False, True, True, False]
    assert study.ideal_radius["AWS"] == pytest.approx(np.hypot(2 / np.tan(0.55), 0.1), rel=0.01)
    for case in study.cases.values():
        assert (case.sideslip_gain, case.yaw_rate_gain) == pytest.approx(case.exact_gains, rel=0.05, abs=0.04)
    assert Path("study.html").read_text(encoding="utf-8").count('<div class="plot">') == 12

    other = tierod.study(set={"axle_position_2": -1.0, "mass": "12 t"})
    assert other.ideal_radius["1-3AS"] == pytest.approx(np.hypot(2.9 / np.tan(0.55), 1.0), rel=0.01)
    assert abs(other.cases["zero_sideslip", "AWS"].sideslip_gain) < 0.04
