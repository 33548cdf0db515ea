import json
from math import radians
from pathlib import Path

import pytest

import tierod
from support import CASES

RACK = (CASES / "rack_pinion_hmmwv_sine" / "parameters.json").read_text()


def starts(text, encoding="utf-8"):
    Path("gear.json").write_text(text, encoding=encoding)
    return {each["name"]: each["start"] for each in tierod.info("gear.json")["variables"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_comments_commas_and_encodings_change_nothing(encoding):
    text = "// 转向\n" + RACK.replace("0.1,", "0.25, /* m */").replace(": 50", ": 40, // 角度").replace("\n", "\r\n")
    found = starts(text.replace('"Type"', '"Remark": "measured", "Type"'), encoding)
    assert (found["pinion_radius"], found["max_angle"]) == pytest.approx((0.25, radians(40)))


def test_the_old_spelling_is_in_radians():
    assert starts(RACK.replace(' (deg)": 50', '": 0.87'))["max_angle"] == 0.87


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"Mass"', '"Mas"', "\"Steering Link\": there is no entry 'Mas'; the nearest is 'Mass'"),
        ('"Mass": 9.072,', "", '"Steering Link" > "Mass" is missing'),
        ("9.072", "-1", '"Steering Link" > "Mass": rack_mass is -1, but must be at least 0 kg'),
        ("9.072", '"heavy"', '"Mass" is "heavy", but must be a finite number'),
        ("9.072", "NaN", "must be a finite number"),
        ("9.072", "true", "must be a finite number"),
        ("9.072", "9,072", "not valid JSON: line 6"),
        ("9.072", '1, "Mass": 2', "Duplicate key"),
        (" (deg)", "", "50 can only be degrees"),
        (": 50", ': 50, "Maximum Angle": 1', "given again"),
        ('"RackPinion"', '"RackPinon"', "the nearest is 'RackPinion'"),
        ("9.072", "[" * 600, "limit"),
    ],
)
def test_a_bad_entry_is_named_with_its_place(old, new, words):
    with pytest.raises(tierod.InputError) as raised:
        starts(RACK.replace(old, new))
    assert str(raised.value).startswith("gear.json")
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("stem", "name"), [("Front gear-2", "Front_gear_2"), ("4x4", "RackPinion_4x4"), ("前", "RackPinion_u524d")]
)
def test_the_fmu_is_named_after_the_file(stem, name):
    Path(f"{stem}.json").write_text(json.dumps(json.loads(RACK)))
    assert tierod.build(f"{stem}.json", platform="host") == [Path("fmus", f"{name}.fmu")]
