"""Marks a query's matches in the text of its hits."""

from collections.abc import Mapping

from ..analysis import Preparer
from ..analysis.located import locate
from ..engine.operations import querying
from ..results.hits import Highlight, Hit
from ..storage.settings import CONTENTS
from .commit import Commit


def add_highlights(commit: Commit, hits: list[Hit], request: Mapping[str, object]) -> None:
    """Sets `highlights` on loaded hits. `contents` is shown as the title and the text."""
    settings = commit.settings
    targets: list[tuple[dict[str, Highlight], str, str]] = []
    texts: list[tuple[int, object]] = []
    for hit in hits:
        document, hit.highlights = hit._loaded(), {}
        for number, (field, analyzer) in enumerate(settings.fields.items()):
            for name in (
                ("title", "text") if field == CONTENTS and not settings.mapping else (field,)
            ):
                text = settings.text(document, name)
                if not text:
                    hit.highlights[name] = Highlight(text, [])
                    continue
                targets.append((hit.highlights, name, text))
                if document.tokens is not None and field == settings.field_named(None):
                    texts.append((number, locate(document.tokens, text)))
                else:
                    texts.append((number, Preparer(analyzer).documents([text])[0]))
    found = querying.highlight(commit, request, texts)
    for (highlights, name, text), offsets in zip(targets, found, strict=True):
        highlights[name] = Highlight(text, list(zip(offsets[::2], offsets[1::2], strict=True)))
