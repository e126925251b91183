"""The documents of a server's copy, as the columns that MappedFields.java takes."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..analysis import Preparer
from ..documents import Document
from ..mapping import Field, ServerMapping, values
from ..mapping.fields import EXISTS_FIELD
from ..storage.settings import Settings

_OPTIONS = {"docs": "docs", "freqs": "docs_and_freqs"}
_DEFAULT_GAP = 100


class MappedColumns:
    """`prepare` readies the texts of each text field for the engine."""

    def __init__(
        self,
        settings: Settings,
        mapping: ServerMapping,
        prepare: Mapping[str, Callable[[list[str]], Sequence[object]]],
    ) -> None:
        self._settings, self._mapping, self._prepare = settings, mapping, prepare
        analyzers = {field.name: settings.analyzer_of(field) for field in mapping.indexed}
        self._handles = {name: Preparer(own).handle() for name, own in analyzers.items() if own}

    def shaped(self, document: Document) -> Document:
        """The document as it would come from the server, however it was given."""
        return self._mapping.document(document.id, self._mapping.source(document))

    def pack(self, documents: list[Document]) -> tuple[list[object], list[dict[str, Any]]]:
        """The columns, and for each document the metadata that filters are to see."""
        mapping = self._mapping
        typed = [mapping.typed(mapping.source(document)) for document in documents]
        rows = [indexed for indexed, _ in typed]
        held = {name for row in rows for name in row}
        columns = [
            self._column(field, [row.get(field.name, []) for row in rows])
            for field in mapping.indexed
            if field.name in held
        ]
        present = Field(EXISTS_FIELD, "keyword", "keyword", (), {})
        columns.append(self._column(present, list(map(list, rows))) | {"name": EXISTS_FIELD})
        return list(columns), [filtered for _, filtered in typed]

    def _column(self, field: Field, rows: list[list[Any]]) -> dict[str, object]:
        has_positions = field.has_positions and self._settings.positions
        options = _OPTIONS.get(field.index_options, "docs_and_freqs")
        handle, analyzer = self._handles.get(field.name), None
        if handle:
            analyzer = self._settings.analyzer_of(field)
        column: dict[str, object] = {
            "name": field.local,
            "analyzer": handle and handle.number,
            "options": "docs_and_freqs_and_positions" if has_positions else options,
            "norms": field.norms,
            "discount_overlaps": analyzer is None or analyzer.discount_overlaps,
            "gap": int(field.options.get("position_increment_gap", _DEFAULT_GAP)),
            "shingles": field.shingles,
            "prefixes": field.prefixes,
        }
        match field.kind:
            case "float":
                return column | {
                    "numbers": [[values.rounded(field, n) for n in row] for row in rows]
                }
            case "integer" | "date":
                return column | {"numbers": rows}
            case "boolean":
                return column | {"texts": [list(map(values.boolean_term, row)) for row in rows]}
            case "text":
                prepare = self._prepare[self._mapping.root(field).local]
                prepared = iter(prepare([text for row in rows for text in row]))
                return column | {"texts": [[next(prepared) for _ in row] for row in rows]}
        return column | {"texts": rows}
