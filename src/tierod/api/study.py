"""tierod study"""

from pathlib import Path

from tierod import files
from tierod.arguments import File, Files, Settings
from tierod.files import workspace
from tierod.loading.design import AnyTarget
from tierod.loading.settings import given
from tierod.loading.targets import Loader
from tierod.manoeuvres import study as steering
from tierod.manoeuvres.rig import Rig
from tierod.master.method import Method
from tierod.master.network import Network
from tierod.master.result import Result
from tierod.master.simulation import Simulation
from tierod.progress import progress
from tierod.report.study_page import study_page


def study(
    system: AnyTarget = "three_axle_truck",
    *,
    kingpin_offset: float = 0.1,
    set: Settings = None,
    parameters: Files = None,
    report: File | None = None,
) -> steering.Study:
    """Compare the four steering modes under both laws, on any system with an AxleSteering."""
    files.check_destination(report, ".html")

    def run(network: Network, duration: float, final: bool) -> Result:
        with Simulation(network, Method(network.experiment.with_choices().step)) as simulation:
            return simulation.run(duration)

    with workspace() as folder:
        loader = Loader(folder)
        rig = Rig(loader.load(system, given(set, parameters)), run, loader.component, list(set or ()))
        with progress("Running the study"):
            found = steering.study(rig, kingpin_offset)
    if report:
        study_page(found).save(Path(report))
    return found
