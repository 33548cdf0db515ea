"""Where a run takes place: here, in a child process, or in FMPy's master."""

from dataclasses import dataclass, replace

from tierod.api.result import Result
from tierod.loading.targets import Loader
from tierod.master import result as plain
from tierod.master.method import Method
from tierod.master.network import Network
from tierod.master.provenance import provenance
from tierod.master.simulation import Simulation
from tierod.progress import progress


@dataclass(frozen=True)
class Running:
    method: Method
    loader: Loader
    in_fmpy: bool = False
    time_limit: float | None = None  # With one, it is isolated.
    manoeuvre: str | None = None

    def __call__(self, network: Network, stop_time: float, final: bool = True, interval: float | None = None) -> Result:
        """A run that is not `final` only prepares a test, and is the default master's."""
        if not final:
            return replace(self, method=replace(self.method, master="gauss-seidel"), in_fmpy=False)(network, stop_time)
        origin = provenance(network, self.method)
        origin |= {"manoeuvre": self.manoeuvre} if self.manoeuvre else {}
        origin["method"]["master"] = "fmpy" if self.in_fmpy else self.method.master
        try:
            return Result.of(self._rows(network, stop_time, interval), origin)
        except (plain.Failed, plain.Interrupted) as ending:
            ending.result = Result.of(ending.result, origin)
            raise

    def _rows(self, network: Network, stop_time: float, interval: float | None) -> plain.Result:
        with progress(f"Running {network.name}") as show:
            if self.in_fmpy:
                from tierod.api.fmpy_run import run_in_fmpy

                return run_in_fmpy(network, self.method, stop_time, self.loader)
            if self.time_limit:
                from tierod.master.isolated import run_isolated

                return run_isolated(
                    network, self.method, stop_time, interval, show, self.time_limit, self.loader.folder
                )
            with Simulation(network, self.method, stop_time) as simulation:
                return simulation.run(stop_time, show, interval)
