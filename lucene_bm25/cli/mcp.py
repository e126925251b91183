"""The command that serves an index to agents."""

from collections.abc import Callable

from ..index import Index
from . import options as shared


def mcp(directory: shared.Directory, analyzer: shared.ForeignAnalyzer = None) -> None:
    """Serve an index, read-only, to an agent over standard input and output.

    \b
    lucene-bm25 mcp my-index
    """
    from ..integrations.mcp import mcp_server

    with Index.open(directory, analyzer=analyzer) as index:
        mcp_server(index).run()


COMMANDS: list[Callable[..., None]] = [mcp]
