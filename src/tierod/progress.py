"""A progress bar that appears only on a terminal, and only once the wait is long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

PATIENCE = 1.0  # s


@contextmanager
def progress(activity: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share that is done. Until it is called, the bar pulses."""
    if not sys.stderr or not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), *Progress.get_default_columns()[1:3], TimeElapsedColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(activity, total=None)
    timer = threading.Timer(PATIENCE, bar.start)
    timer.start()
    try:
        yield lambda share: bar.update(task, total=1, completed=share)
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()
