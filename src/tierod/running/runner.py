"""Where a run takes place: here, in a child process, or in FMPy's master."""

from dataclasses import dataclass, replace

from tierod.loading.loader import Loader
from tierod.master.master import Master
from tierod.master.provenance import noting, provenance
from tierod.master.settings import MasterSettings
from tierod.network.network import Network
from tierod.progress import progress
from tierod.tables.result import Result


@dataclass(frozen=True)
class Runner:
    settings: MasterSettings
    loader: Loader
    time_limit: float | None = None  # With one, it is isolated.
    manoeuvre: str | None = None

    def __call__(self, network: Network, stop_time: float, final: bool = True, interval: float | None = None) -> Result:
        """A run that is not `final` only prepares a test, and is the default master's."""
        settings = self.settings if final else replace(self.settings, master="gauss-seidel")
        origin = provenance(network, settings) | ({"manoeuvre": self.manoeuvre} if self.manoeuvre else {})
        with noting(origin) as noted, progress(f"Running {network.name}") as show:
            if settings.master == "fmpy":
                from tierod.running.fmpy_run import run_in_fmpy

                return noted(run_in_fmpy(network, settings, stop_time, self.loader))
            if self.time_limit:
                from tierod.master.isolated import run_isolated

                folder = self.loader.folder
                return noted(run_isolated(network, settings, stop_time, interval, show, self.time_limit, folder))
            with Master(network, settings, stop_time) as master:
                return noted(master.rows(stop_time, show, interval))
