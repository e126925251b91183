"""What an index remembers about itself, in every commit."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import msgspec

from ..analysis import Analyzer, AnalyzerLike, Tokenizer, as_analyzer, from_stored, to_stored
from ..documents import Document
from ..errors import DamagedIndexError, InputError, UnsupportedError
from ..scoring import Scoring
from . import attachments
from .metadata import Schema, values_at
from .passages import Passages

if TYPE_CHECKING:
    from ..mapping import Field, ServerMapping

COMMIT_KEY = "lucene_bm25"
FORMAT = 2
CONTENTS = "contents"

_RESERVED = ("meta.", "length.", "words.")
_DEFINITION = ("fields", "mapping")
_SINCE_FORMAT_2 = ("words", "vectors", "columns", "batches")
_INLINE_BYTES = 16 << 10
_encode = msgspec.json.encode

Fields = Iterable[str] | Mapping[str, AnalyzerLike | None]


@dataclass(frozen=True)
class Settings:
    """The analyzer of each text field, the default scoring, and what is stored.

    `format` is the version of the index's format. `words` says that it keeps words as they are
    written, and `vectors` that its documents are weights by token. `columns` holds the `_column`
    options of the build, by role. `batches` counts the batches of documents ever added.
    `mapping` is that of the server's index that this one is a copy of.
    """

    fields: dict[str, Analyzer]
    scoring: Scoring
    store: bool = True
    positions: bool = True
    passages: Passages | None = None
    metadata: Schema = field(default_factory=dict)
    next_id: int = 0
    format: int = field(default_factory=lambda: FORMAT)
    words: bool = False
    vectors: bool = False
    columns: dict[str, Any] = field(default_factory=dict)
    batches: int = 0
    mapping: "ServerMapping | None" = field(default=None, repr=False)
    # The file that holds the definition, if that is too large for the commit.
    attachment: str | None = field(default=None, compare=False, repr=False)

    def to_json(self) -> str:
        """All the settings, for `from_json`."""
        return _encode(self._definition() | self._rest()).decode()

    def save(self, folder: Path) -> tuple[Self, str]:
        """The form kept with a commit, and these settings with the attachment that it names."""
        name = self.attachment
        if name is None:
            definition = self._definition()
            if len(content := _encode(definition)) <= _INLINE_BYTES or self.format == 1:
                return self, _encode(definition | self._rest()).decode()
            name = attachments.write(folder, content)
        return replace(self, attachment=name), _encode(self._rest() | {"attachment": name}).decode()

    def _definition(self) -> dict[str, Any]:
        """The part that only a rebuild changes, and that word lists can make large."""
        fields = {name: to_stored(analyzer) for name, analyzer in self.fields.items()}
        return {"fields": fields} | ({"mapping": self.mapping} if self.mapping else {})

    def _rest(self) -> dict[str, Any]:
        left_out = (*_DEFINITION, "attachment", *(_SINCE_FORMAT_2 if self.format == 1 else ()))
        rest = {name: value for name, value in vars(self).items() if name not in left_out}
        return rest | {"scoring": asdict(self.scoring), "next_id": str(self.next_id)}

    @classmethod
    def from_json(
        cls,
        text: str,
        tokenizer: Tokenizer | None = None,
        folder: Path = Path(),
        known: "Settings | None" = None,
    ) -> Self:
        """The inverse of `to_json` and `save`. A custom analyzer needs its tokenizer again.

        An attachment is read from `folder`, unless it is that of the settings already `known`.
        """
        try:
            stored: dict[str, Any] = msgspec.json.decode(text)
        except msgspec.DecodeError as error:
            raise DamagedIndexError(f"the index's settings are damaged: {error}") from None
        if (version := stored["format"]) > FORMAT:
            raise UnsupportedError(
                f"the index is too new: its format is {version}, and this lucene-bm25 reads up to"
                f" {FORMAT}; upgrade it"
            )
        if (name := stored.get("attachment")) is None:
            stored |= _restored(stored, tokenizer)
        elif known and known.attachment == name:
            stored |= {part: getattr(known, part) for part in _DEFINITION}
        else:
            stored |= _restored(msgspec.json.decode(attachments.read(folder, name)), tokenizer)
        stored["scoring"] = Scoring(**stored["scoring"])
        stored["passages"] = stored["passages"] and Passages(**stored["passages"])
        stored["next_id"] = int(stored["next_id"])
        return cls(**stored)

    def require_format(self, version: int, purpose: str, path: Path) -> None:
        """Refuse an index whose format is too old for something."""
        if self.format < version:
            command = shlex.join(["lucene-bm25", "upgrade", str(path)])
            raise UnsupportedError(
                f"{purpose} needs an index of format {version}, and this one has format"
                f" {self.format}; run: {command}"
            )

    def text(self, document: Document, name: str) -> str:
        """The text of one field of a document."""
        if self.mapping:
            return "\n".join(self.indexed_texts(document, name))
        return field_text(document, name)

    def analyzer_of(self, field: "Field") -> Analyzer | None:
        """For a field of the `mapping`: a text's analyzer, a keyword's normalizer, or None."""
        assert self.mapping
        if field.kind == "text":
            return self.fields[self.mapping.root(field).local]
        return self.mapping.analyzer(field)

    def texts(self, document: Document) -> dict[str, str]:
        """The text of each indexed field of a document."""
        return {name: self.text(document, name) for name in self.fields}

    def tokens(self, document: Document, name: str) -> list[str]:
        """What one field of a document is indexed as. Ready tokens are the main field's."""
        if document.vector is not None:
            return list(document.vector)
        if document.tokens is not None and name == self.field_named(None):
            return document.tokens
        texts = self.indexed_texts(document, name)
        return [token for tokens in self.fields[name].analyze_many(texts) for token in tokens]

    def indexed_texts(self, document: Document, name: str) -> list[str]:
        """The texts of a field that are analyzed one by one, so that no token spans two."""
        if mapping := self.mapping:
            return mapping.texts(mapping.source(document), mapping.by_local_name[name])
        if name != CONTENTS or not document.title:
            return field_texts(document, name)
        if (joint := self.title_joint) is None:
            return [document.title, document.text]
        return [f"{document.title}{joint}{document.text}"]

    @property
    def title_joint(self) -> str | None:
        """What joins title and text for the analyzer of `contents`; None if nothing safely does.

        A server analyzes the two apart. The default analyzer pairs Chinese characters across one
        line break, and a chain may join anything.
        """
        analyzer = self.fields[self.field_named(None)]
        if analyzer.name == "chain":
            return None
        return "\n\n" if analyzer.name == "mixed" and analyzer.version > 1 else "\n"

    def field_named(self, name: str | None) -> str:
        """The field of this name, checked; for None, the main one."""
        if name is None and self.mapping and self.mapping.main:
            return self.mapping.main.local
        if name is None:
            return next(main for main in (CONTENTS, "text", *self.fields) if main in self.fields)
        if name not in self.fields:
            hint = "; build it with fields=[...]" if [*self.fields] == [CONTENTS] else ""
            raise InputError(
                f"the index has no field {name!r}, only {', '.join(self.fields)}{hint}"
            )
        return name


def _restored(definition: Mapping[str, Any], tokenizer: Tokenizer | None) -> dict[str, Any]:
    fields = definition["fields"].items()
    restored: dict[str, Any] = {
        "fields": {name: from_stored(spec, tokenizer) for name, spec in fields}
    }
    if "mapping" in definition:
        from ..mapping import ServerMapping

        restored["mapping"] = msgspec.convert(definition["mapping"], ServerMapping)
    return restored


def field_texts(document: Document, name: str) -> list[str]:
    """The title, the text, both as `contents`, or a metadata value, which may be several texts."""
    if name in (CONTENTS, "text", "title"):
        return [getattr(document, name)]
    values = values_at(document.metadata, name)
    if any(isinstance(item, Mapping | list) for item in values):
        raise InputError(f"the field {name!r} must be text or a list of texts")
    return [str(item) for item in values if item is not None]


def field_text(document: Document, name: str) -> str:
    """A field's texts as one, a line each."""
    return "\n".join(field_texts(document, name))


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
        if not is_name or name in ("id", "raw", "parent") or name.startswith(_RESERVED):
            raise InputError(f"a text field cannot be named {name!r}")
    analyzers = {name: default if own is None else as_analyzer(own) for name, own in chosen.items()}
    if len({analyzer.function for analyzer in analyzers.values()} - {None}) > 1:
        raise InputError("an index can have only one Python tokenizer")
    return analyzers
