"""The picture of a grid of parameters."""

import os
from pathlib import Path
from types import ModuleType

from ..atomic import check_target, new_file
from ..errors import InputError, import_extra

_MOST_LABELS = 15


def check_heat_map(path: str | os.PathLike[str], overwrite: bool) -> ModuleType:
    """Refuse a heat map that could not be saved; otherwise return matplotlib's figure module."""
    if Path(path).suffix.lower() != ".png":
        raise InputError(f"the heat map is a PNG file, so its name must end in .png: {path}")
    check_target(path, overwrite)
    return import_extra("matplotlib.figure", "plot")


def save_heat_map(
    path: str | os.PathLike[str],
    overwrite: bool,
    title: str,
    parameters: dict[str, list[float]],
    grid: list[list[float]],
    best: dict[str, float],
) -> None:
    """Draw the first parameter upward and any second to the right, with no display or pyplot."""
    figure = check_heat_map(path, overwrite).Figure(figsize=(8, 6), dpi=150, layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(grid, origin="lower", aspect="auto", cmap="viridis")
    figure.colorbar(image)
    axes.set_title(title, parse_math=False)
    axes.set_xticks([])
    for axis, (name, values) in zip((axes.yaxis, axes.xaxis), parameters.items(), strict=False):
        ticks = range(0, len(values), 1 + (len(values) - 1) // _MOST_LABELS)
        axis.set_ticks(ticks, [f"{values[tick]:g}" for tick in ticks])
        axis.set_label_text(name)
    if max(len(grid), len(grid[0])) <= _MOST_LABELS:
        size = min(10, 85 / len(grid[0]))
        for y, row in enumerate(grid):
            for x, value in enumerate(row):
                color = "black" if image.norm(value) > 0.5 else "white"
                axes.text(x, y, f"{value:.4f}", ha="center", va="center", color=color, size=size)
    y, x, *_ = *(values.index(best[name]) for name, values in parameters.items()), 0
    corners_x = [x + side for side in (-0.5, 0.5, 0.5, -0.5)]
    corners_y = [y + side for side in (-0.5, -0.5, 0.5, 0.5)]
    axes.fill(corners_x, corners_y, fill=False, color="red", linewidth=2, clip_on=False, zorder=3)
    with new_file(path, overwrite) as draft:
        figure.savefig(draft, format="png")
