from math import pi

import pytest

import tierod
from tierod.model.variable import Variable
from tierod.values import coerce


@pytest.mark.parametrize(
    ("text", "unit", "expected"),
    [
        ("72km/h", "m/s", 20),
        (" 72 kph ", "m/s", 20),
        ("1e3 mm", "m", 1),
        ("\N{MINUS SIGN}90°", "rad", -pi / 2),
        ("60rpm", "rad/s", 2 * pi),
        ("2 Nm/deg", "N.m/rad", 360 / pi),
        ("130kN/rad", "N/rad", 130e3),
        ("5 kg*m^2", "kg.m2", 5),
        ("5 kgm2", "kg.m2", 5),
        ("3 m/s²", "m/s2", 3),
        ("20 degC", "K", 293.15),
        ("212degF", "degC", 100),
        ("10 mOhm", "Ohm", 0.01),
        ("40 µH", "H", 4e-5),
        ("1.5t", "kg", 1500),
        ("50%", "1", 0.5),
        ("2 1/km", "1/m", 0.002),
        ("2/s", "Hz", 2),
        ("1 kJ/(kg.K)", "J/(kg.K)", 1000),
    ],
)
def test_units_as_people_type_them(text, unit, expected):
    assert coerce(text, Variable("x", "parameter", unit=unit)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    ["1 Hz", "1 rad/s.m", "1 ton", "1 000", "1,000", "1.2.3", "1e999", "1 s**9**9**9", "1 s^99", "1 (", "", None],
)
def test_what_is_ambiguous_or_wrong_is_refused(text):
    with pytest.raises(tierod.InputError, match=r"^x"):
        coerce(text, Variable("x", "parameter", unit="rad/s"))
