import html
import json
import re
import shutil
import subprocess
from base64 import b64decode
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import tierod
from tierod.loading.catalogue import systems
from tierod.loading.loader import Loader
from tierod.loading.settings import given
from tierod.model.variable import Variable
from tierod.network.links import Link
from tierod.report.diagram import diagram
from tierod.report.run_page import run_page
from tierod.ssp.wires import Port
from tierod.tables.plots import peaks
from tierod.tables.result import Figure, Result

BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome", "msedge"])), None)
MARKUP = '</script><img src=x onerror="window.ran=1"><b>&amp;'

# Uses the page as a reader would, and leaves what it saw in the title.
PROBE = """<script>
const seen = { errors: [] }, all = selector => [...document.querySelectorAll(selector)];
onerror = message => seen.errors.push(message);
const pause = () => new Promise(done => setTimeout(done, 50));
onload = async () => {
  while (all(".plot .scatterlayer").length < 3) await pause();
  const [first, second] = all(".plot"), drag = first.querySelector(".nsewdrag"), area = drag.getBoundingClientRect();
  const mouse = (target, type, share) => target.dispatchEvent(new MouseEvent(type, {
    bubbles: true, buttons: 1, clientX: area.left + share * area.width, clientY: area.top + 20 }));
  Object.assign(seen, {
    drawn: all(".plot .scatterlayer").length, plots: all(".plot").length,
    lines: second.querySelectorAll(".js-line").length, whole: [...second._fullLayout.yaxis.range],
    text: document.body.innerText, boxes: all(".box title").map(e => e.textContent),
  });
  mouse(drag, "mousedown", 0.5); mouse(document, "mousemove", 0.75); mouse(document, "mouseup", 0.75);
  await pause();
  seen.zoomed = second._fullLayout.xaxis.range;
  Plotly.Fx.hover(first, [{ curveNumber: 1, pointNumber: first.data[1].x.findIndex(x => x > 3) }]);
  await pause();
  seen.hover = first.querySelector(".hoverlayer").textContent;
  Object.assign(all("nav input")[0], { value: "VEHICLE slip_angle" }).dispatchEvent(new Event("input"));
  seen.found = all("figure").filter(e => e.offsetParent).map(e => e.querySelector("b").textContent);
  seen.fetched = performance.getEntriesByType("resource").length;
  document.title = JSON.stringify({ ...seen, images: all("img").length });
};
</script>"""


def load(name, **settings):
    return Loader(Path.cwd()).load(name, given(settings, None))


def made(name, time, unit="", **columns):
    variables = [Variable(each, "output", unit=unit) for each in columns]
    return Result(name, variables, np.array([time, *columns.values()], float).T)


def sections(page):
    return {each.title: each for each in page.sections}


def drawn(page):
    """The size of the saved page, and the y of every trace in it."""
    page.save(Path("page.html"))
    text = Path("page.html").read_text(encoding="utf-8")
    plots, arrays = (json.loads(re.search(rf"^const {name} = (.*);$", text, re.M)[1]) for name in ("plots", "arrays"))
    return len(text), [np.frombuffer(b64decode(arrays[each["y"]])) for plot in plots for each in plot["traces"]]


@pytest.mark.skipif(not BROWSER, reason="no Chromium-based browser is installed")
def test_in_a_browser_plots_are_drawn_and_linked_and_names_stay_text():
    result, network = tierod.run("rack_pinion_car", stop_time=4), load("rack_pinion_car")
    network = replace(network, members={**network.members, MARKUP: network.members["gear"]})
    result.variables["yaw_rate"] = replace(result.variables["yaw_rate"], unit=MARKUP, description=MARKUP)
    result.figures = {MARKUP: Figure(MARKUP, MARKUP)}
    other = made("<b>bold</b>", [0, 2.5, 3.1, 4], yaw_rate=[0, 0, 0.1, np.nan], lateral_acceleration=[-50, 0, 0, 0])
    page = Path("page.html").absolute()
    run_page(result, MARKUP, {MARKUP: MARKUP}, network, [other]).save(page)
    page.write_text(page.read_text(encoding="utf-8").replace("<head>", "<head>" + PROBE, 1), encoding="utf-8")
    options = "--headless --no-sandbox --disable-gpu --no-first-run --disable-background-networking --disable-sync"
    options += " --disable-component-update --window-size=1400,900 --virtual-time-budget=20000 --dump-dom"
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={page.parent / 'profile'}"]
    done = subprocess.run([BROWSER, *options.split(), *offline, page.as_uri()], capture_output=True, timeout=120)
    seen = json.loads(html.unescape(re.search(r"<title>(.*?)</title>", done.stdout.decode())[1]))

    assert (seen["errors"], seen["images"], seen["fetched"]) == ([], 0, 0)
    assert seen["drawn"] < seen["plots"] == len(result)
    assert seen["lines"] == 2
    assert seen["whole"][0] <= -50
    assert seen["zoomed"] == pytest.approx([2, 3], abs=0.05)
    assert seen["text"].count(MARKUP) >= 8
    assert seen["boxes"][-1].startswith(MARKUP)
    assert "<b>bold</b>" in seen["hover"]
    assert seen["found"] == ["slip_angle_1", "slip_angle_2"]


def test_only_parameters_that_differ_from_their_defaults_are_listed():
    settings = {"mass": "3t", "yaw_inertia": load("LateralDynamics").start_value("yaw_inertia")}
    page = run_page(tierod.run("LateralDynamics", stop_time=0.01), "", {}, load("LateralDynamics", **settings))
    assert [(row[0], row[1], row[3]) for row in sections(page)["Parameters"].tables[0].rows] == [("mass", "3000", "kg")]
    assert sections(page)["Outputs"].plots[-1].to_scale


def test_overlays_are_converted_and_their_figures_stand_side_by_side():
    one, other = made("a", [0, 1], "m", y=[0, 1], z=[0, 0]), made("a", [0, 2], "mm", y=[0, 500])
    one.figures, other.figures = {"gain": Figure(1.0, "1/s")}, {"gain": Figure(2.0, "1/s")}
    page = run_page(one, "", {}, overlays=[other])
    assert [list(each) for each in drawn(page)[1]] == [[0, 1], [0, 0.5], [0, 0]]
    assert len({*page.legend}) == 2
    assert sections(page)["Figures"].tables[0].rows == [["gain", 1, 2, "1/s"]]
    with pytest.raises(tierod.InputError, match="has none of the signals"):
        run_page(one, "", {}, overlays=[made("b", [0], w=[0])])


def test_an_overlay_from_a_file_says_what_differs():
    tierod.run("rack_pinion_car", stop_time=0.1, set={"vehicle.mass": "3t"}, output="heavy.parquet")
    ours = tierod.run("rack_pinion_car", stop_time=0.1, set={"vehicle.mass": "2t"})
    page = run_page(ours, "", {}, overlays=[tierod.Result.load("heavy.parquet")])
    assert sections(page)["Differences between the runs"].tables[0].rows == [
        ["vehicle.mass", 2000, 3000],
        ["load.axle_load", *(pytest.approx(mass * 9.80665 * 1.778 / 3.378) for mass in (2000, 3000))],
    ]


def test_a_million_steps_make_a_small_page_with_every_peak():
    time = np.arange(1_000_001) / 1000
    values = np.sin(time)
    values[[123_456, 123_457, 123_458, 123_459]] = np.nan, 9, -7, np.inf
    page = run_page(made("long", time, y=values), "", {})
    size, (y,) = drawn(page)
    assert size < 6e6
    assert (np.nanmin(y), np.nanmax(y), np.isnan(y).sum()) == (-7, 9, 1)
    assert "Not finite at 123.456 s" in page.sections[0].plots[0].meaning


def test_thousands_of_signals_share_the_pages_points():
    values = np.random.default_rng(0).normal(size=(2000, 1000))
    columns = {f"part_{n // 10}.y_{n}": each for n, each in enumerate(values)}
    size, traces = drawn(run_page(made("wide", np.arange(1000), **columns), "", {}))
    assert size < 16e6
    assert [(each.min(), each.max()) for each in traces] == [(each.min(), each.max()) for each in values]


@pytest.mark.parametrize("count", [0, 1, 20, 21, 39, 1001])
def test_peaks_of_any_length(count):
    assert {*range(count)[:1], *range(count)[-1:]} <= {*peaks(np.full(count, np.nan), buckets=10)} <= {*range(count)}


def tangle():
    network, random = load("rack_pinion_car"), np.random.default_rng(0)
    pairs = [*pairwise(range(100)), *random.integers(0, 200, (200, 2))]
    links = [Link(Port(f"m{a}", "y"), Port(f"m{b}", "u")) for a, b in pairs]
    return replace(network, members={f"m{n}": network.members["gear"] for n in range(200)}, links=links)


@pytest.mark.parametrize("name", [*systems(), "tangle"])
def test_wires_join_their_boxes_and_cross_none(name):
    network = tangle() if name == "tangle" else load(name)
    picture = diagram(network)
    corners = {box.name: np.array([box.x, box.y]) for box in picture.boxes}
    low = np.array([*corners.values()])
    high = low + picture.box_size
    assert len({*map(tuple, low)}) == len(network.members)
    assert picture.width < 2500
    assert sum(len(wire.signals) for wire in picture.wires) == sum(
        bool(link.source.element and link.target.element) for link in network.links
    )
    for wire in picture.wires:
        points = np.array([each.split(",") for each in wire.points.split()], float)
        source, target = (corners[port.rpartition(".")[0]] for port in wire.signals[0].split(" → "))
        assert (points[0, 0], points[-1, 0]) == pytest.approx((source[0] + picture.box_size[0], target[0]), abs=0.1)
        assert 0 < points[0, 1] - source[1] < picture.box_size[1] > points[-1, 1] - target[1] > 0
        for leg in pairwise(points):
            assert not ((np.max(leg, 0) > low + 0.1) & (np.min(leg, 0) < high - 0.1)).all(1).any()
