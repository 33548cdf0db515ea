"""tierod study"""

from pathlib import Path

from tierod import files
from tierod.api.running import Running
from tierod.arguments import File, Files, Settings
from tierod.command import command
from tierod.files import workspace
from tierod.loading.design import AnyTarget
from tierod.loading.replacement import Replace
from tierod.loading.request import Request
from tierod.loading.targets import Loader
from tierod.manoeuvres import study as steering
from tierod.manoeuvres.driver import overruled
from tierod.manoeuvres.rig import Rig
from tierod.master.method import Method
from tierod.report.study_page import study_page


@command()
def study(
    system: AnyTarget = "three_axle_truck",
    *,
    kingpin_offset: float = 0.1,
    set: Settings = None,
    parameters: Files = None,
    replace: Replace = None,
    map: File | None = None,
    report: File | None = None,
) -> steering.Study:
    """Compare the four steering modes under both laws, on any system with an AxleSteering."""
    files.check_destination(report, ".html")
    with workspace() as folder:
        request, loader = Request(system, set, parameters, replace, map), Loader(folder)
        network = request.load(loader)
        request.check_effect(loader, network, overruled(network, ("speed", "amplitude"), "the study has its own steps"))
        running = Running(Method(network.experiment.with_choices().step), loader)
        rig = Rig(network, running, loader.component, request.chosen(loader, network))
        found = steering.study(rig, kingpin_offset)
    if report:
        study_page(found).save(Path(report))
    return found
