"""A loader that sizes a component's tables to the files that fill them."""

from collections.abc import Sequence

from tierod.api.bench_tables import with_tables
from tierod.api.sources import Source
from tierod.api.targets import Loader
from tierod.master.network import Member
from tierod.ssp.document import Location
from tierod.ssp.flatten import Start


class TableLoader(Loader):
    def member(self, source: Source | Location, starts: Sequence[Start], name: str) -> tuple[Member, list[Start]]:
        if isinstance(source, Source):
            starts = with_tables(source.component, starts, f"{name}." if name else "")
        return super().member(source, starts, name)
