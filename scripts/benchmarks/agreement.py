"""Checks that engines found the same documents."""

from .table import Table


def compare(table: Table, label: str, tops: dict[str, list[list[str]]], least: float) -> None:
    """Adds each engine's overlap with the first one's hits, and a failure if under `least`.

    `tops` holds, by engine, the best ids of each query. Engines differ in tokens, in lengths and
    in the order of ties, so even honest ones overlap less than wholly.
    """
    reference, expected = next(iter(tops.items()))
    for name, found in tops.items():
        pairs = list(zip(expected, found, strict=True))
        shared = sum(len(set(left) & set(right)) for left, right in pairs)
        overlap = shared / max(1, sum(max(len(left), len(right)) for left, right in pairs))
        table.add(f"top 10 shared with {reference}, {label}, %", name, 100 * overlap)
        if overlap < least:
            table.failures.append(f"{name} shares {overlap:.0%} of {reference}'s hits ({label})")
