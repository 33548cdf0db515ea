"""tierod bode"""

from pathlib import Path

from tierod import files
from tierod.analysis.frequency_response import FrequencyResponse
from tierod.arguments import File, Files, Names, Settings, listed
from tierod.command import command
from tierod.errors import warn
from tierod.files import workspace
from tierod.formats.frames import SUFFIXES
from tierod.formats.linear import save_response
from tierod.loading.design import AnyTarget
from tierod.loading.recipe import Recipe
from tierod.loading.replacement import Replace
from tierod.loading.request import Request
from tierod.loading.targets import Loader
from tierod.manoeuvres.driver import unread_until
from tierod.studies.frequencies import Frequencies, measure, read_frequencies
from tierod.studies.sine_rig import rig


@command()
def bode(
    target: AnyTarget,
    *,
    input: str | None = None,
    response: Names = None,
    amplitude: float | str | None = None,
    frequency: Frequencies = None,
    at: float | None = None,
    step: float | None = None,
    backend: str = "native",
    set: Settings = None,
    parameters: Files = None,
    replace: Replace = None,
    map: File | None = None,
    output: File | None = None,
    report: File | None = None,
) -> FrequencyResponse:
    """Gain, phase and bandwidth by stepped sine. A `frequency` is a number of Hz, or "LOW:HIGH:COUNT"."""
    files.check_destination(output, *SUFFIXES)
    files.check_destination(report, ".html")
    request = Request(target, set, parameters, replace, map)
    request.check_not_read(output)
    frequencies, notes = read_frequencies(frequency), list[str]()
    with workspace() as folder:
        loader = Loader(folder, Recipe(backend=backend))
        network = request.load(loader)
        request.check_effect(loader, network, unread_until(network, at))
        sine = rig(network, input, listed(response), amplitude, at, step, notes)
        curves = measure(sine, frequencies)
    if dead := [name for name, curve in curves.items() if not curve.gain.any()]:
        sentence = f"No response at the sine's frequency from {', '.join(dead)}"
        if response or len(dead) == len(curves):
            _warn(notes, f"{sentence}: if friction or play holds it, raise the amplitude.")
        else:
            notes.append(f"{sentence}.")
            curves = {name: curve for name, curve in curves.items() if name not in dead}
    for name, curve in curves.items():
        if not curve.settled.all():
            where = ", ".join(f"{each:.3g}" for each in curve.frequency[~curve.settled])
            _warn(notes, f"{name} did not settle at {where} Hz.")
    unit = sine.network.stimulus.variables[sine.column].unit
    found = FrequencyResponse(network.name, sine.column, sine.amplitude, unit, curves, notes)
    if output:
        save_response(found, Path(output))
    if report:
        from tierod.report.linear_pages import response_page

        response_page(found, request.facts).save(Path(report))
    return found


def _warn(notes: list[str], sentence: str) -> None:
    notes.append(sentence)
    warn(sentence.removesuffix("."))
