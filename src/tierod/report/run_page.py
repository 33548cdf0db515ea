"""The page of plots for a run."""

from collections.abc import Mapping

from tierod.master.result import Result
from tierod.report.page import Page, Plot, Section, Table, Trace


def run_page(result: Result, description: str, facts: Mapping[str, str]) -> Page:
    groups: dict[str, list[Plot]] = {}
    for name, variable in list(result.variables.items())[1:]:
        owner, dot, short = name.partition(".")
        plot = Plot(short or name, [Trace(result.time, result[name])], variable.unit, variable.description)
        groups.setdefault(owner if dot else "Outputs", []).append(plot)
    sections = [Section(owner, plots=plots) for owner, plots in groups.items()]
    if result.figures:
        rows = [[name, *figure] for name, figure in result.figures.items()]
        sections.insert(0, Section("Figures", tables=[Table(["Figure", "Value", "Unit"], rows)]))
    return Page(result.name, description, facts, sections)
