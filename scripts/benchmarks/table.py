"""A suite's figures, as Markdown and as JSON."""

import os
import platform
import re
import shlex
import sys
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

OURS = "ours"


@dataclass
class Row:
    """One measure, by column."""

    better: Literal["higher", "lower"] | None
    values: dict[str, float] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)

    def ratio(self) -> tuple[float, str] | None:
        """How many times better we are than the best peer, and that peer's name."""
        peers = {name: value for name, value in self.values.items() if not name.startswith(OURS)}
        ours = next((value for name, value in self.values.items() if name not in peers), None)
        if not (self.better and peers and ours):
            return None
        if self.better == "higher":
            best = max(peers, key=peers.__getitem__)
            return ours / peers[best], best
        best = min(peers, key=peers.__getitem__)
        return peers[best] / ours, best


@dataclass
class Table:
    """Rows and columns appear in the order of their first figure.

    The first column whose name begins with "ours" is compared with the best of the other kind.
    `packages` are the distributions whose versions are reported. `failures` say where the
    figures cannot be trusted, and make the command fail.
    """

    title: str
    packages: list[str] = field(default_factory=list)
    rows: dict[str, Row] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def add(
        self,
        row: str,
        column: str,
        value: float,
        better: Literal["higher", "lower"] | None = None,
        remark: str = "",
    ) -> None:
        """Records a figure. A row without `better` gets no ratio."""
        figures = self.rows.setdefault(row, Row(better))
        figures.values[column] = value
        if remark:
            figures.remarks[column] = remark

    def as_dict(self) -> dict[str, Any]:
        """Everything that `markdown` shows, unrounded."""
        rows = {name: asdict(row) | {"ratio": row.ratio()} for name, row in self.rows.items()}
        return asdict(self) | {
            "rows": rows,
            "packages": self._versions(),
            "hardware": _hardware(),
            "command": shlex.join(sys.argv),
        }

    def markdown(self) -> str:
        """The table, its notes, the hardware and the versions."""
        columns = list(dict.fromkeys(name for row in self.rows.values() for name in row.values))
        compared = any(row.ratio() for row in self.rows.values())
        grid = [["", *columns] + ["ours, times better than the best peer"] * compared]
        grid.append(["---"] + ["---:"] * (len(grid[0]) - 1))
        for name, row in self.rows.items():
            ratio = "{:.2f} ({})".format(*row.ratio()) if row.ratio() else ""
            grid.append([name, *(_cell(row, column) for column in columns)] + [ratio] * compared)
        versions = ", ".join(f"{name} {number}" for name, number in self._versions().items())
        notes = [*self.notes, *(f"**Failed:** {failure}" for failure in self.failures)]
        if any(row.remarks for row in self.rows.values()):
            notes.append(
                "Brackets say how much an engine did before its time box ran out (q: queries)."
            )
        notes += [f"{_hardware()}.", f"{versions}.", f"`{shlex.join(sys.argv)}`"]
        lines = [f"| {' | '.join(cells)} |" for cells in grid]
        return "\n".join([f"### {self.title}", "", *lines, "", *(f"- {note}" for note in notes)])

    def _versions(self) -> dict[str, str]:
        packages = {name: version(name) for name in self.packages}
        return {"Python": platform.python_version()} | packages


def _cell(row: Row, column: str) -> str:
    if column not in row.values:
        return ""
    value = row.values[column]
    figure = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{figure} ({row.remarks[column]})" if column in row.remarks else figure


def _hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores,"
        f" {memory:.0f} GiB, {platform.system()}"
    )
