"""How a spatial vehicle starts when it is not symmetric."""

import pytest

import tierod
from support.driving import built


@pytest.mark.parametrize("speed", [20, -5])
def test_a_vehicle_starts_along_its_unsteered_wheels(speed):
    """A load on one side rolls the body, and the roll steers the rear wheels."""
    settings = {"initial_speed": speed, "lateral_offset": 0.1, "suspension_2_bump_steer": 0.5}
    settings |= {f"suspension_2_{name}": 0 for name in ("toe", "camber")}
    settings |= {f"tyre_2_{name}": 0 for name in ("LGAY", "LHY", "LVY")}
    result = tierod.run(built("SpatialVehicle"), set=settings, stop_time=0.01)
    thrust_angle = (result["steer_2_left"][0] + result["steer_2_right"][0]) / 2
    assert abs(thrust_angle) > 3e-3
    assert result["axle_force_2"][0] == pytest.approx(0, abs=0.01)
    assert result["lateral_velocity"][0] / speed == pytest.approx(thrust_angle, rel=0.1)
