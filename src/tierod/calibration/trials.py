"""The trial runs of a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import ceil

import numpy as np

from tierod.arrays import Array
from tierod.calibration.search import Model
from tierod.errors import RunError, TierodError
from tierod.fmu.library import is_spoilt
from tierod.master.master import Master
from tierod.master.settings import MasterSettings
from tierod.network.network import Network
from tierod.network.stimulus import TIMINGS


class Trials:
    """The network's signals at the log's times, for any values of the free parameters."""

    def __init__(
        self, network: Network, settings: MasterSettings, names: Sequence[str], time: Array, clocks: Mapping[str, Array]
    ) -> None:
        self._network, self._settings, self._names, self._time = network, settings, names, time
        self._clocks = {name: clock[: clock.searchsorted(time[-1]) + 1] for name, clock in clocks.items()}
        last = max(clock[-1] for clock in self._clocks.values())
        self._stop_time = (
            settings.start_time + ceil((last - settings.start_time) / settings.step - 1e-6) * settings.step
        )
        self._master: Master | None = None
        self._timed, self.count, self.failed = dict[str, Network](), 0, 0

    def models(self, timing: str | None, start: Array) -> dict[str, Model]:
        """One for the timing that is given, or for each that can make a difference."""
        varies = any(np.ptp(column) for column in self._network.stimulus.columns.values())
        timings = [timing] if timing else TIMINGS if varies else TIMINGS[:1]
        self._check(timings[0], start)
        return {timing: partial(self._trial, timing) for timing in timings}

    def close(self) -> None:
        if self._master:
            self._master.close()
        self._master = None

    def _check(self, timing: str, values: Array) -> None:
        """The first run must succeed, since a failure gives the search no direction."""
        try:
            signals = self._run(timing, values)
        except RunError as error:
            raise RunError(f"the run with the starting values failed: {error}") from error
        if len(faults := np.argwhere(~np.isfinite(signals))):
            row, column = faults[0]
            raise RunError(
                f"{list(self._network.signals)[column]} is not a number at {self._time[row]:g} s with the starting"
                " values: leave it out with --match, or that time with --skip"
            )

    def _trial(self, timing: str, values: Array) -> Array:
        self.count += 1
        try:
            return self._run(timing, values)
        except TierodError:
            self.failed += 1
            if any(is_spoilt(member.fmu) for member in self._network.members.values()):
                raise
            return np.full((len(self._time), len(self._network.signals)), np.nan)

    def _run(self, timing: str, values: Array) -> Array:
        if timing not in self._timed:
            self._timed[timing] = replace(self._network, stimulus=self._network.stimulus.with_timing(timing))
        network = self._timed[timing].with_starts(dict(zip(self._names, values.tolist(), strict=True)))
        if self._master:
            self._master.start(network, self._stop_time)
        else:
            self._master = Master(network, self._settings, self._stop_time)
        result = self._master.run(self._stop_time)
        if self._master.stopped and result.time[-1] < self._time[-1]:
            raise RunError(f"{self._master.stopped}, before the log ends: give a --stop-time")
        # A channel that was logged at a rate of its own is sampled and joined up here just as it was there.
        samples = ((clock, np.interp(clock, result.time, result[name])) for name, clock in self._clocks.items())
        return np.column_stack([np.interp(self._time, *sample) for sample in samples])
