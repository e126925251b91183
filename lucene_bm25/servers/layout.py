"""How an exported index is laid out on a server. Its mapping carries this description."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self
from urllib.parse import quote

import msgspec

from ..analysis import Tokenizer
from ..errors import UnsupportedError
from ..scoring import Scoring
from ..storage.settings import CONTENTS, Settings
from .metadata_fields import MetadataFields, escaped

META_KEY = "lucene_bm25"
_FORMAT = 1
_DEFAULT_FIELD_LIMIT = 1000
# The whitespace analyzer splits at blanks, and after 255 UTF-16 units.
_LONGEST_TOKEN = 255
_UNSAFE = re.compile(r"[\s%]")


def joined(tokens: Sequence[str]) -> str:
    """Text that a server's whitespace analyzer cuts into one term for each token."""
    lengths = set(map(len, tokens)) or {1}
    if (
        min(lengths) > 0
        and 2 * max(lengths) <= _LONGEST_TOKEN
        and not _UNSAFE.search("".join(tokens))
    ):
        return " ".join(tokens)
    return " ".join(map(_term, tokens))


def _term(token: str) -> str:
    term = _UNSAFE.sub(lambda sign: quote(sign[0]), token) or "%"
    if len(term.encode("utf-16-le")) > 2 * _LONGEST_TOKEN:
        return f"%sha256:{hashlib.sha256(token.encode()).hexdigest()}"
    return term


@dataclass(frozen=True)
class Layout:
    """`pretokenized` names the text fields that are cut here; the server analyzes the others."""

    settings: Settings
    pretokenized: list[str]
    plain_metadata: dict[str, str]

    @classmethod
    def from_mapping(cls, mapping: dict[str, Any], tokenizer: Tokenizer | None) -> Self | None:
        """The layout of an index that we exported, or None for any other."""
        if META_KEY not in mapping.get("_meta", {}):
            return None
        saved = msgspec.json.decode(mapping["_meta"][META_KEY])
        if saved["format"] > _FORMAT:
            raise UnsupportedError("a newer lucene-bm25 exported this index; upgrade")
        settings = Settings.from_json(saved["settings"], tokenizer)
        return cls(settings, saved["pretokenized"], saved["plain_metadata"])

    @cached_property
    def metadata(self) -> MetadataFields:
        """The fields that `where` filters."""
        return MetadataFields(self.settings.metadata, self.plain_metadata)

    def field(self, name: str) -> str:
        """The server's name for a text field."""
        if name in self.pretokenized:
            return f"analyzed.{escaped(name)}"
        return name if name in (CONTENTS, "title", "text") else f"fields.{escaped(name)}"

    def definition(
        self, scoring: Scoring, similarity: str, shards: int, replicas: int | None
    ) -> dict[str, Any]:
        """The body of the request that creates the index."""
        index: dict[str, Any] = {
            "number_of_shards": shards,
            "similarity": {"default": {"type": similarity, "k1": scoring.k1, "b": scoring.b}},
        }
        if replicas is not None:
            index["number_of_replicas"] = replicas
        fields = sum(max(1, len(kinds)) for kinds in self.settings.metadata.values())
        if 2 * fields > _DEFAULT_FIELD_LIMIT:
            index["mapping"] = {"total_fields": {"limit": fields + _DEFAULT_FIELD_LIMIT}}
        saved = {
            "format": _FORMAT,
            "settings": self.settings.to_json(),
            "pretokenized": self.pretokenized,
            "plain_metadata": self.plain_metadata,
        }
        mappings = {
            "_meta": {META_KEY: msgspec.json.encode(saved).decode()},
            "dynamic": False,
            "properties": self._properties(),
        }
        return {"settings": {"index": index}, "mappings": mappings}

    def _properties(self) -> dict[str, Any]:
        # Ties are sorted by `id`, since servers refuse to sort by `_id`.
        properties: dict[str, Any] = {"id": {"type": "keyword", "index": False}}
        for name, analyzer in self.settings.fields.items():
            is_cut = name in self.pretokenized
            mapping = {"type": "text", "analyzer": "whitespace" if is_cut else analyzer.server_name}
            if is_cut or not self.settings.positions:
                mapping["index_options"] = "freqs"
            parent, _, leaf = self.field(name).rpartition(".")
            level = (
                properties.setdefault(parent, {"properties": {}})["properties"]
                if parent
                else properties
            )
            level[leaf] = mapping
        if CONTENTS in properties:
            if self.settings.positions:  # a phrase may run from the title into the text
                properties[CONTENTS]["position_increment_gap"] = 0
            for part in ("title", "text"):
                properties.setdefault(part, {"type": "text", "index": False})["copy_to"] = CONTENTS
        if self.settings.passages:
            properties["passage"] = {"properties": {"parent": {"type": "keyword"}}}
        return properties | self.metadata.properties()
