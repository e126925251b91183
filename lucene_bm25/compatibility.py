"""Which other programs can open an index."""


def opens_in(lucene_version: str) -> dict[str, str]:
    """By program, the versions that can read an index written by this Lucene."""
    return {"Lucene": f"{lucene_version} or later"}
