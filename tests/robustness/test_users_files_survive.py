"""No command destroys an edit or an input."""

import os
from pathlib import Path

import pytest

import tierod
from support import probes
from support.foreign import Fault, foreign_fmu
from support.systems import component, ssd


def test_every_edit_of_a_parameter_file_is_kept():
    for number in range(3):
        tierod.info(probes.Gain, set={"gain": number}, output="p.ssv")
        Path("p.ssv").write_text(Path("p.ssv").read_text() + f"<!-- edit {number} -->")
    tierod.info(probes.Gain, parameters="p.ssv", output="p.ssv")
    kept = [Path(name).read_text()[-10:-4] for name in ("p.ssv.bak", "p.ssv.bak2", "p.ssv.bak3")]
    assert kept == ["edit 0", "edit 1", "edit 2"]


def test_pack_does_not_write_over_a_package_within_its_system():
    inner = tierod.pack(ssd([component("a", "Gain")]), output="sub.ssp", platform="host").read_bytes()
    outer = ssd(['<ssd:Component name="sub" source="sub.ssp" type="application/x-ssp-package"/>'])
    with pytest.raises(tierod.InputError, match=r"would overwrite .*sub\.ssp"):
        tierod.pack(outer, output="sub.ssp", platform="host")
    assert Path("sub.ssp").read_bytes() == inner


def test_the_rows_of_a_failed_run_do_not_replace_its_input():
    Path("r.partial.csv").write_text(log := "time,u\n0,1\n1,1\n")
    with pytest.raises(tierod.RunError, match=r"are in r\.partial2\.csv"):
        tierod.run(foreign_fmu("f.fmu"), input="r.partial.csv", set={"fault": Fault.error}, output="r.csv")
    assert Path("r.partial.csv").read_text() == log


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX's links and modes")
def test_an_output_keeps_its_link_and_its_mode():
    Path("store").mkdir()
    (real := Path("store/r.csv")).touch(0o600)
    Path("r.csv").symlink_to(real)
    tierod.run(probes.Gain, stop_time=0, output="r.csv")
    assert Path("r.csv").is_symlink() and real.read_text().startswith("time") and real.stat().st_mode & 0o777 == 0o600
