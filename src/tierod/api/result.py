"""A result as users get it: it knows what made it, and saves and plots itself."""

import html
from collections.abc import Iterable
from typing import Any

from tierod import files
from tierod.arguments import File, expanded
from tierod.errors import InputError
from tierod.interrupt import deferring_interrupts
from tierod.master import result
from tierod.master.recording import copied
from tierod.master.result import Interrupted

MAX_PLOTS = 40


class Result(result.Result):
    @classmethod
    def of(cls, plain: result.Result, provenance: dict[str, Any], names: Iterable[str] | None = None) -> "Result":
        """With only the signals in `names`, if those are given."""
        every = list(plain)
        chosen = every if names is None else ["time", *names]
        table = plain.table if chosen == every else copied(plain.table, [every.index(name) for name in chosen])
        made = cls(plain.name, [plain.variables[name] for name in chosen[1:]], table)
        made.figures, made.provenance = plain.figures, provenance
        return made

    @classmethod
    def load(cls, path: File) -> "Result":
        """A result file, or a log."""
        from tierod.formats.results import read_result

        plain = read_result(path)
        return cls.of(plain, plain.provenance)

    def save(self, path: File, units: bool = False) -> None:
        """As .csv, .parquet or .mat. With `units`, a CSV's header has them."""
        with deferring_interrupts() as interrupted:
            from tierod.formats.results import save_result

            files.check_not_read(path)
            save_result(self, path, units)
        if interrupted.is_set():
            raise Interrupted(f"stopped after the rows were written to {path}", self)

    def plot(self, *names: str) -> Any:
        """A plotly figure of these signals over time, which may have wildcards. By default, the main outputs."""
        from plotly.subplots import make_subplots

        from tierod.report.page import peaks

        signals = list(self)[1:]
        chosen = expanded(names, signals, signals, "the result has no signal") or self.main_signals
        if not 0 < len(chosen) <= MAX_PLOTS:
            raise InputError(f"a figure holds from 1 to {MAX_PLOTS} signals, not {len(chosen)}")
        # Plotly reads tags in its labels.
        titles = [html.escape(name, quote=False) for name in chosen]
        figure = make_subplots(
            len(chosen), shared_xaxes=True, subplot_titles=titles, vertical_spacing=0.25 / len(chosen)
        )
        for row, (name, title) in enumerate(zip(chosen, titles, strict=True), 1):
            kept, variable = peaks(self[name]), self.variables[name]
            shape = "linear" if variable.type == "Real" else "hv"
            figure.add_scatter(x=self.time[kept], y=self[name][kept], name=title, line_shape=shape, row=row, col=1)
            figure.update_yaxes(title_text=html.escape(variable.unit) if variable.unit != "1" else "", row=row)
        figure.update_xaxes(title_text="time [s]", row=len(chosen))
        layout = {"height": 180 + 180 * len(chosen), "showlegend": False, "template": "plotly_white"}
        return figure.update_layout(title_text=html.escape(self.name, quote=False), **layout)

    @property
    def main_signals(self) -> list[str]:
        """A system's own outputs, or else the first signals."""
        signals = list(self)[1:]
        return ([name for name in signals if "." not in name] or signals)[:MAX_PLOTS]
