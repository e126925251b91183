"""An index's documents into Solr, or into files that it takes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from os import PathLike
from pathlib import Path

from ...documents import Document
from ...errors import InputError, ServerError
from ...scoring import Scoring
from ...search.commit import Commit
from ...servers.addresses import is_url
from ...servers.layout import Layout
from ...servers.solr import Solr
from ...storage.folders import as_path
from ...storage.settings import field_text
from ..bulk import FILE_BYTES, REQUEST_BYTES, chunks
from ..options import ExportOptions
from ..pages import stored_documents
from ..staging import staged
from ..token_check import require_equal, require_total
from .config_set import config_set, solr_documents
from .places import Place, new_place

# Solr shows the tokens after every step of an analyzer, so the sample is small.
_SAMPLED_DOCUMENTS, _SAMPLED_CHARACTERS = 10, 300


def export_to_solr(
    commit: Commit, layout: Layout, totals: dict[str, int], target: object, options: ExportOptions
) -> Scoring:
    """`totals` has the number of tokens in each field that can be compared.

    Returns the scoring that Solr gives: it has no (k1+1) factor.
    """
    if options.settings or options.mappings:
        raise InputError("Solr has no settings or mappings; export to a folder and edit its conf")
    if not re.fullmatch(r"[\w.-]{1,200}", options.name, re.ASCII):
        raise InputError("a name on Solr has up to 200 ASCII letters, digits and any of . _ -")
    scoring = Scoring("lucene", options.scoring.k1, options.scoring.b)
    files = config_set(layout, scoring)
    if isinstance(target, str | PathLike) and not is_url(target):
        with staged(as_path(target), options.overwrite) as folder:
            _write_files(folder, files, _bodies(commit, layout, FILE_BYTES))
        return scoring
    with new_place(solr := Solr(target), options) as place:
        place.create(files)
        _compare_sample(place, layout, next(stored_documents(commit), []))
        for body in _bodies(commit, layout, REQUEST_BYTES):
            solr.update(place.draft, body)
        solr.update(place.draft, b'{"commit": {}}')
        if (held := solr.count(place.draft)) != commit.size:
            raise ServerError(f"{solr.label} holds {held:,} documents of {commit.size:,}")
        for name, ours in totals.items():
            require_total(solr.label, name, ours, _total(place, layout.field(name)))
        place.go_live()
    return scoring


def _write_files(folder: Path, files: dict[str, str], bodies: Iterable[bytes]) -> None:
    (folder / "conf").mkdir()
    for name, content in files.items():
        (folder / "conf" / name).write_bytes(content.encode())
    for number, body in enumerate(bodies):
        (folder / f"documents-{number:05}.json").write_bytes(body)


def _bodies(commit: Commit, layout: Layout, limit: int) -> Iterator[bytes]:
    pages = stored_documents(commit)
    rows = (("", one) for page in pages for one in solr_documents(page, layout))
    return (b"[%b]\n" % b",\n".join(one for _, one in chunk) for chunk in chunks(rows, limit))


def _compare_sample(place: Place, layout: Layout, documents: list[Document]) -> None:
    for name, analyzer in layout.analyzed.items():
        texts = (field_text(document, name)[:_SAMPLED_CHARACTERS] for document in documents)
        for text in islice(filter(str.strip, texts), _SAMPLED_DOCUMENTS):
            for as_query in (False, True):
                theirs = place.solr.terms(place.draft, layout.field(name), text, as_query=as_query)
                ours = analyzer.analyze(text, query=as_query)
                require_equal(place.solr.label, f"{text!r:.80}", Counter(ours), Counter(theirs))


def _total(place: Place, field: str) -> int:
    asked = {"q": "*:*", "rows": "1", "fl": "total:sumtotaltermfreq($field)", "field": field}
    answers = (place.solr.ask(place.draft, "select", **asked | shard) for shard in place.shards())
    return sum(found["total"] for answer in answers for found in answer["response"]["docs"])
