"""tierod sweep"""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tierod import files
from tierod.analysis import designs
from tierod.analysis.sweeps import Rows, Stopped, Sweep
from tierod.arguments import File, Files, Names, Settings, listed
from tierod.errors import InputError, RunError, warn
from tierod.files import workspace
from tierod.formats.journal import journal, resume
from tierod.formats.sweep_table import SUFFIXES, save_sweep
from tierod.isolation import check_time_limit
from tierod.loading.design import AnyTarget
from tierod.loading.inputs import driven, warn_outside
from tierod.loading.recipe import Recipe
from tierod.loading.replacement import Replace, replacements
from tierod.loading.settings import given
from tierod.loading.targets import Loader
from tierod.manoeuvres.procedures import find_procedure
from tierod.manoeuvres.rig import Rig
from tierod.master.method import Method
from tierod.master.network import Network
from tierod.progress import progress
from tierod.studies.sweep_job import Job, recording
from tierod.studies.variations import Vary, as_shown, named, read_variations
from tierod.studies.workers import Run, Workers, cores, local_workers
from tierod.toolchain import platforms

MAX_WORKERS = 1024

Columns = Mapping[str, NDArray[Any]]


def sweep(
    target: AnyTarget,
    *,
    vary: Vary,
    design: str | None = None,
    runs: int | None = None,
    seed: int = 0,
    figure: Names = None,
    manoeuvre: str | None = None,
    input: Any = None,
    column: Mapping[str, str] | None = None,
    stop_time: float | None = None,
    step: float | None = None,
    start_time: float | None = None,
    master: str = "gauss-seidel",
    tolerance: float | None = None,
    iterate: bool = False,
    component_step: Mapping[str, float] | None = None,
    workers: int | None = None,
    cluster: Any = None,
    platform: Names = None,
    time_limit: float = 30.0,
    restart: bool = False,
    backend: str = "native",
    set: Settings = None,
    parameters: Files = None,
    replace: Replace = None,
    map: File | None = None,
    output: File | None = None,
    report: File | None = None,
) -> Sweep:
    """Run a target for many values of its parameters, and give a row of figures for each run.

    `vary` maps each name to text such as "60km/h:120km/h:5", to a tuple (low, high, count), or to a list of values.
    With an `output`, finished runs are kept as they come, and the same call goes on where a stopped one left off.
    """
    files.check_destination(output, *SUFFIXES)
    files.check_destination(report, ".html")
    _check_numbers(runs, seed, workers, time_limit)
    if cluster is not None and workers is not None:
        raise InputError("a cluster has its own workers, so --cluster takes no --workers")
    files.check_not_read(output, input, *(set or {}).values())
    design, varied = designs.find_design(design, runs), named(vary)
    procedure = None if manoeuvre is None else find_procedure(manoeuvre)
    for name in varied.keys() & (set or {}).keys():
        raise InputError(f"{name} is both set and varied")
    with workspace() as folder:
        loader = Loader(folder, Recipe(platforms.choose(listed(platform) or "host"), backend))

        def load(more: Settings = None) -> Network:
            return loader.load(target, given({**(set or {}), **(more or {})}, parameters), replacements(replace, map))

        loaded = load()
        network = driven(loaded, input, column, measured=False, fixed=set or ())
        if procedure and network.outputs != loaded.outputs:
            raise InputError(f"the input replaces the commands that the manoeuvre {manoeuvre} would give")
        variations = read_variations(network, varied, load)
        if runs is None:
            values = designs.grid(variations)
        else:
            values = designs.sample(variations, runs, seed, stratified=design == "latin-hypercube")
        times = (loaded if procedure else network).experiment.with_choices(start_time, stop_time, step)
        warn_outside(network, times.start_time, times.stop_time)
        method = Method(times.step, times.start_time, master, tolerance, iterate, component_step or {})
        network, statistics = recording(network, listed(figure), bool(procedure))
        fed = (str(link.target) for name in varied for link in network.settable(name).links)
        end, chosen = stop_time if procedure else times.stop_time, [*(set or ()), *varied, *fed]
        job = Job(network, method, end, statistics, procedure and procedure.__name__, chosen, time_limit)
        job.check(here=cluster is None)
        if procedure:  # Refuses a system that is no vehicle.
            Rig(network, lambda *_: NotImplemented, loader.component)
        found = _carry_out(job, values, workers, cluster, Path(output) if output else None, restart)
    if report:
        from tierod.report.sweep_page import sweep_page

        facts = {"Seed": str(seed)} if runs else {}
        facts |= {"Manoeuvre": job.manoeuvre} if job.manoeuvre else {"Time": f"{times.start_time:g} to {end:g} s"}
        facts |= {"Step": f"{times.step:g} s", **{name: str(value) for name, value in (set or {}).items()}}
        sweep_page(found, design, network.description, facts).save(Path(report))
    if found.failed.all():
        raise RunError(f"every run failed; the first because {found.errors[0]}")
    if found.failed.any():
        first, count = int(found.failed.argmax()), f"{found.failed.sum()} of {len(found.runs)}"
        warn(f"{count} runs failed; run {found.runs[first]} because {found.errors[first]}")
    return found


def _check_numbers(runs: int | None, seed: int, workers: int | None, time_limit: float) -> None:
    for name, number, least in (("--runs", runs, 1), ("--seed", seed, 0), ("--workers", workers, 1)):
        if (number is not None or name == "--seed") and not (isinstance(number, Integral) and number >= least):
            raise InputError(f"{name} is {number!r}, but must be a whole number of {least} or more")
    if workers and workers > MAX_WORKERS:
        raise InputError(f"--workers is {workers}, and the limit is {MAX_WORKERS}")
    check_time_limit(time_limit)


def _carry_out(
    job: Job, values: Columns, workers: int | None, cluster: Any, output: Path | None, restart: bool
) -> Sweep:
    count = len(next(iter(values.values())))
    rows, variables = Rows(count), {name: job.network.settable(name).variable for name in values}
    shown = {name: as_shown(values[name], variable) for name, variable in variables.items()}
    units = {name: variable.unit for name, variable in variables.items()}
    kept = output and output.with_name(output.name + ".journal")
    partial = output and output.with_suffix(".partial" + output.suffix)
    fingerprint = job.fingerprint(values) if kept else ""
    if kept and not restart:
        resume(kept, fingerprint, rows)
    if resumed := bool(rows.done.any()):
        warn(f"going on from the {rows.done.sum()} finished runs in {kept}")
    # What made a run fail may have been put right since, as a licence or the time limit.
    left = np.flatnonzero(~rows.done | rows.errors.astype(bool))
    try:
        with ExitStack() as stack:
            somewhere = stack.enter_context(_workers(job, workers, cluster, len(left)))
            keep = stack.enter_context(journal(kept, fingerprint, not resumed)) if kept else lambda row: None
            show = stack.enter_context(progress(f"Sweeping {job.network.name}"))
            for done, row in enumerate(somewhere.rows(_runs(values, left), len(left)), count - len(left) + 1):
                keep(row)
                rows.add(row)
                show(done / count)
    except KeyboardInterrupt:
        so_far = Sweep(job.network.name, shown, units, rows)
        message = f"stopped after {len(so_far.runs)} of {count} runs"
        if partial and len(so_far.runs):
            save_sweep(so_far, partial)
            message += f", which are in {partial}; the same command goes on from there"
        raise Stopped(message, so_far) from None
    found = Sweep(job.network.name, shown, units, rows)
    if output and kept and partial and found.failed.all():
        save_sweep(found, partial)  # An earlier table is worth more than this one.
        kept.unlink(missing_ok=True)
    elif output and kept and partial:
        save_sweep(found, output)
        for path in (partial, kept) if resumed else (kept,):
            path.unlink(missing_ok=True)
    return found


def _workers(job: Job, workers: int | None, cluster: Any, runs: int) -> AbstractContextManager[Workers]:
    if cluster is None:
        return local_workers(job, max(min(workers or cores(), runs), 1))
    from tierod.studies.cluster import cluster_workers

    return cluster_workers(job, cluster)


def _runs(values: Columns, rows: NDArray[np.intp]) -> Iterator[Run]:
    for row in rows.tolist():
        yield row + 1, {name: column[row].item() for name, column in values.items()}
