"""Which other programs can open an index. docs/compatibility.md gives the evidence.

A Lucene reads what its own and the previous major version wrote, but nothing newer than itself.
"""

# For each program, its first known release with each Lucene.
_RELEASES = {
    "Pyserini": [("1.6", "9.9.1"), ("2.1", "10.4.0"), ("2.4", "10.5.0")],
    "OpenSearch": [
        ("2.19", "9.12.1"),
        ("3.0", "10.1.0"),
        ("3.1", "10.2.1"),
        ("3.2", "10.2.2"),
        ("3.3", "10.3.1"),
        ("3.4", "10.3.2"),
    ],
}
_NOTES = {"OpenSearch": ", through `export`"}


def opens_in(lucene_version: str) -> dict[str, str]:
    """By program, the versions that can read an index written by this Lucene."""
    written = _numbers(lucene_version)
    found = {"Lucene": f"{lucene_version} to {written[0] + 1}.x"}
    for program, releases in _RELEASES.items():
        able = [release for release, lucene in releases if _numbers(lucene) >= written]
        found[program] = (
            f"{able[0]} or later{_NOTES.get(program, '')}"
            if able
            else f"only a release with Lucene {lucene_version} or later"
        )
    return found


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))
