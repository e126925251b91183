"""What must be known of all documents before the first goes into a snapshot."""

from dataclasses import dataclass, field, replace

from .. import limits
from ..documents import Batch
from ..errors import InputError
from ..servers.layout import WHOLE_AND_PARTS
from ..servers.metadata_fields import Misfit, misfits
from ..storage.metadata import Indexer, Schema
from ..storage.settings import Settings, field_text


@dataclass
class MetadataSurvey:
    """The keys of the metadata, the types that they do not fit, and the fields that have text."""

    schema: Schema = field(default_factory=dict)
    misfits: set[Misfit] = field(default_factory=set)
    filled: set[str] = field(default_factory=set)

    def add(self, batch: Batch, settings: Settings) -> None:
        """Take in more documents. An error names the one that causes it."""
        indexer = Indexer(self.schema)
        for place, document in enumerate(batch.documents):
            if document.metadata:
                try:
                    indexer.fields(document.metadata)
                    self.filled.update(n for n in self._empty(settings) if field_text(document, n))
                except InputError as error:
                    raise InputError(f"{batch.locate(place)}: {error}") from None
                self.misfits.update(misfits(document.metadata))
        self.schema = indexer.schema

    def merge(self, other: "MetadataSurvey") -> None:
        """Take in the survey of other documents."""
        for key, kinds in other.schema.items():
            self.schema[key] = sorted({*self.schema.get(key, ()), *kinds})
        limits.check("the number of metadata keys", len(self.schema), limits.METADATA_KEYS)
        self.misfits |= other.misfits
        self.filled |= other.filled

    def applied(self, settings: Settings) -> Settings:
        """The settings of an index of these documents."""
        return replace(settings, metadata=self.schema)

    def check_fields(self, settings: Settings) -> None:
        """Refuse a field that no document has, as a build does: its name is likely misspelt."""
        if empty := self._empty(settings):
            raise InputError(f"no document has text in the field {min(empty)!r}")

    def _empty(self, settings: Settings) -> set[str]:
        return settings.fields.keys() - self.filled - {*WHOLE_AND_PARTS}
