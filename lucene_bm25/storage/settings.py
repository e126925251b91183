"""What an index remembers about itself, in every commit."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import msgspec

from ..analysis import Analyzer, AnalyzerLike, Tokenizer, as_analyzer
from ..documents import Document
from ..errors import DamagedIndexError, InputError, UnsupportedError
from ..scoring import Scoring
from .metadata import Schema
from .passages import Passages

COMMIT_KEY = "lucene_bm25"
FORMAT = 1
CONTENTS = "contents"

Fields = Iterable[str] | Mapping[str, AnalyzerLike | None]


@dataclass(frozen=True)
class Settings:
    """The analyzer of each text field, the default scoring, and what is stored."""

    fields: dict[str, Analyzer]
    scoring: Scoring
    store: bool = True
    positions: bool = True
    passages: Passages | None = None
    metadata: Schema = field(default_factory=dict)
    next_id: int = 0

    def to_json(self) -> str:
        """The form kept with a commit."""
        fields = {name: analyzer._stored() for name, analyzer in self.fields.items()}
        changed = {"fields": fields, "scoring": asdict(self.scoring), "next_id": str(self.next_id)}
        return msgspec.json.encode({"format": FORMAT} | vars(self) | changed).decode()

    @classmethod
    def from_json(cls, text: str, tokenizer: Tokenizer | None = None) -> Self:
        """The inverse of `to_json`. A custom analyzer needs its tokenizer again."""
        try:
            stored: dict[str, Any] = msgspec.json.decode(text)
        except msgspec.DecodeError as error:
            raise DamagedIndexError(f"the index's settings are damaged: {error}") from None
        if (version := stored.pop("format")) > FORMAT:
            raise UnsupportedError(
                f"the index is too new: its format is {version}, and this lucene-bm25 reads up to"
                f" {FORMAT}; upgrade it"
            )
        fields = stored["fields"].items()
        stored["fields"] = {name: Analyzer._restore(spec, tokenizer) for name, spec in fields}
        stored["scoring"] = Scoring(**stored["scoring"])
        stored["passages"] = stored["passages"] and Passages(**stored["passages"])
        stored["next_id"] = int(stored["next_id"])
        return cls(**stored)

    def texts(self, document: Document) -> dict[str, str]:
        """The text of each indexed field of a document."""
        return {name: field_text(document, name) for name in self.fields}

    def tokens(self, document: Document, name: str) -> list[str]:
        """What one field of a document is indexed as. Ready tokens are the main field's."""
        if document.tokens is not None and name == self.field_named(None):
            return document.tokens
        return self.fields[name].analyze(field_text(document, name))

    def field_named(self, name: str | None) -> str:
        """The field of this name, checked; for None, the main one."""
        if name is None:
            return next(main for main in (CONTENTS, "text", *self.fields) if main in self.fields)
        if name not in self.fields:
            hint = "; build it with fields=[...]" if [*self.fields] == [CONTENTS] else ""
            raise InputError(
                f"the index has no field {name!r}, only {', '.join(self.fields)}{hint}"
            )
        return name


def field_text(document: Document, name: str) -> str:
    """The title, the text, both as `contents`, or a metadata value."""
    if name in (CONTENTS, "text", "title"):
        text: str = getattr(document, name)
        return text
    value = document.metadata.get(name)
    values = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(item, Mapping | list) for item in values):
        raise InputError(f"the field {name!r} must be text or a list of texts")
    return "\n".join(str(item) for item in values if item is not None)


def analyzers_by_field(fields: Fields | None, default: Analyzer) -> dict[str, Analyzer]:
    """The `fields` option of a build, checked."""
    if fields is None:
        return {CONTENTS: default}
    named = [fields] if isinstance(fields, str) else fields
    chosen = named if isinstance(named, Mapping) else dict.fromkeys(named)
    if not chosen:
        raise InputError("fields must name at least one field")
    for name in chosen:
        is_name = isinstance(name, str) and name.isprintable() and name
        if not is_name or name in ("id", "raw", "parent") or name.startswith(("meta.", "length.")):
            raise InputError(f"a text field cannot be named {name!r}")
    analyzers = {name: default if own is None else as_analyzer(own) for name, own in chosen.items()}
    if len({analyzer.tokenizer for analyzer in analyzers.values()} - {None}) > 1:
        raise InputError("an index can have only one Python tokenizer")
    return analyzers
