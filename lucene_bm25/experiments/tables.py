"""Comparisons as the tables of a paper: a row for each run, and a column for each measure."""

import re
from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

from ..display import harmless, table

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the end of a row these would be read as its options, and elsewhere as ligatures.
    **{character: f"{{{character}}}" for character in "[]*`"},
}


class Cell(NamedTuple):
    """A figure, and 1 or -1 if it is significantly above or below the baseline's."""

    value: float
    direction: int = 0


class Column(NamedTuple):
    """One measure's cells, by run."""

    collection: str
    measure: str
    cells: dict[str, Cell]


class Table(NamedTuple):
    """`note` says how the marks were decided."""

    runs: list[str]
    columns: list[Column]
    places: int
    note: str

    def text(self) -> str:
        """For a terminal."""
        rows = [[run, *self._cells(run, "{}", " +", " -")] for run in self.runs]
        measures = ["Run", *(column.measure for column in self.columns)]
        body = table(["", *(column.collection for column in self.columns)], [measures, *rows])
        return f"{body}\n\n+ and -: {harmless(self.note)}"

    def markdown(self) -> str:
        """With the best figure of each column in bold."""
        headings = [f"{column.collection} {column.measure}" for column in self.columns]
        lines = [["Run", *map(for_markdown, headings)], ["---"] + ["---:"] * len(headings)]
        lines += [[for_markdown(run), *self._cells(run, "**{}**", " ↑", " ↓")] for run in self.runs]
        return f"{markdown_rows(lines)}\n↑ and ↓: {for_markdown(self.note)}\n"

    def latex(self) -> str:
        """A `tabular` that needs no package, after a comment to make a caption from."""
        spans: dict[str, int] = {}
        for column in self.columns:
            spans[column.collection] = spans.get(column.collection, 0) + 1
        groups = [rf"\multicolumn{{{n}}}{{c}}{{{for_latex(name)}}}" for name, n in spans.items()]
        headings = [["", *groups]] if any(spans) else []
        headings.append(["Run", *(for_latex(column.measure) for column in self.columns)])
        marks = r"\textbf{{{}}}", r"$^{\uparrow}$", r"$^{\downarrow}$"
        rows = [[for_latex(run), *self._cells(run, *marks)] for run in self.runs]
        lines = [
            f"% Bold: the best of a column. Arrows: {for_latex(self.note)}",
            rf"\begin{{tabular}}{{l{'l' * len(self.columns)}}}",
        ]
        for part in (headings, rows):
            lines += [r"\hline", *(" & ".join(cells) + r" \\" for cells in part)]
        return "\n".join([*lines, r"\hline", r"\end{tabular}", ""])

    def _cells(self, run: str, best: str, above: str, below: str) -> list[str]:
        texts = []
        for column in self.columns:
            if run not in column.cells:
                texts.append("n/a")
                continue
            value, direction = column.cells[run]
            text, most = (
                f"{each:.{self.places}f}" for each in (value, max(column.cells.values())[0])
            )
            texts.append(
                (best.format(text) if text == most else text) + ("", above, below)[direction]
            )
        return texts


def mean_columns(columns: list[Column]) -> list[Column]:
    """Each measure's mean over the collections, for the runs that were made on all of them."""
    by_measure: dict[str, list[Mapping[str, Cell]]] = {}
    for column in columns:
        by_measure.setdefault(column.measure, []).append(column.cells)
    count = len({column.collection for column in columns})
    return [
        Column(
            f"Mean of {count}",
            measure,
            {
                run: Cell(fmean(cells[run].value for cells in each))
                for run in each[0]
                if all(run in cells for cells in each)
            },
        )
        for measure, each in by_measure.items()
        if count > 1
    ]


def markdown_rows(rows: list[list[str]]) -> str:
    """The lines of a table whose cells are already escaped."""
    return "".join(f"| {' | '.join(cells)} |\n" for cells in rows)


def for_markdown(text: str) -> str:
    """Text that Markdown shows as it is, on one line."""
    inert = harmless(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*_\[\]|~$]|:(?=//)|(?<=www)\.", r"\\\g<0>", inert)


def for_latex(text: str) -> str:
    """Text that LaTeX shows as it is, on one line."""
    escaped = "".join(_LATEX.get(character, character) for character in harmless(text))
    return re.sub(r"([-'])(?=\1)", r"\1{}", escaped)
