"""The config set of an exported index, and its documents in the form that goes with it."""

from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...analysis import Analyzer
from ...analysis.definitions import Definition
from ...analysis.server_settings import ServerSettings
from ...documents import Document
from ...scoring import Scoring
from ...servers.layout import WHOLE_AND_PARTS, Layout
from ...storage.settings import CONTENTS, field_texts
from ..pages import encode, token_columns
from .factories import Factories

_TYPES = {
    "keyword": "solr.StrField",
    "boolean": "solr.BoolField",
    "long": "solr.LongPointField",
    "double": "solr.DoublePointField",
    "date": "solr.DatePointField",
}
# Holds the metadata as JSON, since Solr's own fields keep neither its nesting nor its gaps.
WHOLE_METADATA = "metadata"
_EPOCH = datetime(1970, 1, 1)
_CONFIG = """<?xml version="1.0" encoding="UTF-8"?>
<config>
  <luceneMatchVersion>9.0</luceneMatchVersion>
  <updateHandler class="solr.DirectUpdateHandler2">
    <updateLog/>
    <autoCommit><maxTime>15000</maxTime><openSearcher>false</openSearcher></autoCommit>
  </updateHandler>
  <!-- Shards score with the statistics of the whole collection. -->
  <statsCache class="org.apache.solr.search.stats.ExactStatsCache"/>
  <requestHandler name="/select" class="solr.SearchHandler">
    <lst name="defaults"><str name="df">{field}</str></lst>
  </requestHandler>
</config>
"""


def config_set(layout: Layout, scoring: Scoring) -> dict[str, str]:
    """The files, by name."""
    schema, factories = Element("schema", name="lucene-bm25", version="1.6"), Factories()
    SubElement(schema, "uniqueKey").text = "id"
    for name, kind in _TYPES.items():
        SubElement(schema, "fieldType", {"name": name, "class": kind, "docValues": "true"})
    SubElement(
        schema, "fieldType", {"name": "stored", "class": "solr.TextField", "indexed": "false"}
    )
    SubElement(schema, "field", name="id", type="keyword", required="true")
    SubElement(schema, "field", name="_version_", type="long", indexed="false", stored="false")
    for name in [WHOLE_METADATA] + ["title", "text"] * (CONTENTS not in layout.analyzed):
        SubElement(schema, "field", name=name, type="stored")
    texts = dict.fromkeys(layout.pretokenized, Analyzer("whitespace")) | layout.analyzed
    for number, (name, analyzer) in enumerate(texts.items(), 1):
        schema.append(_text_type(f"text_{number}", name, analyzer, scoring, factories))
        own = SubElement(schema, "field", name=layout.field(name), type=f"text_{number}")
        own.set("multiValued", str(name not in ("title", "text")).lower())
        if name in layout.pretokenized or not layout.settings.positions:
            own.set("omitPositions", "true")
        if layout.field(name) == CONTENTS:
            own.set("stored", "false")  # an update then makes it anew
            for part in ("title", "text"):
                SubElement(schema, "copyField", source=part, dest=CONTENTS)
    for field, kind in _value_fields(layout).items():
        SubElement(schema, "field", name=field, type=kind, multiValued="true")
    indent(schema)
    main = layout.field(layout.settings.field_named(None))
    return factories.files | {
        "managed-schema.xml": tostring(schema, "unicode") + "\n",
        "solrconfig.xml": _CONFIG.format(field=main),
    }


def _text_type(
    name: str, field: str, analyzer: Analyzer, scoring: Scoring, factories: Factories
) -> Element:
    kind = Element("fieldType", {"name": name, "class": "solr.TextField"})
    mapping = analyzer.to_mapping("own")
    settings = ServerSettings(analyzer.to_settings("own"), None)
    index = settings.named(mapping["analyzer"])
    query = settings.named(mapping.get("search_analyzer", mapping["analyzer"]))
    kind.extend([factories.analyzer("index", index), factories.analyzer("query", query)])
    if field != CONTENTS and "class" not in kind[0].attrib:  # Lucene's own classes take no gap
        kind.set("positionIncrementGap", "100")
    if _has_grams(query):
        kind.set("enableGraphQueries", "false")
    similarity = SubElement(kind, "similarity", {"class": "solr.BM25SimilarityFactory"})
    SubElement(similarity, "float", name="k1").text = str(scoring.k1)
    SubElement(similarity, "float", name="b").text = str(scoring.b)
    discounts = str(analyzer.discount_overlaps).lower()
    SubElement(similarity, "bool", name="discountOverlaps").text = discounts
    return kind


def _has_grams(chain: Definition) -> bool:
    """We search the grams of neighbouring tokens as stacked tokens, and not as paths."""
    kinds = (step if isinstance(step, str) else step["type"] for step in chain.get("filter", ()))
    return any(kind in ("shingle", "cjk_bigram") for kind in kinds)


def _value_fields(layout: Layout) -> dict[str, str]:
    """The type of each field that metadata and passages fill."""

    def leaves(properties: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
        for name, mapping in properties.items():
            if mapping.get("type") in _TYPES:
                yield prefix + name, mapping["type"]
            for inner in ("properties", "fields"):
                yield from leaves(mapping.get(inner, {}), f"{prefix}{name}.")

    passage = {"passage.parent": "keyword", "passage.start": "long", "passage.end": "long"}
    return dict(leaves(layout.metadata.properties(), "")) | (
        passage if layout.settings.passages else {}
    )


def solr_documents(documents: list[Document], layout: Layout) -> Iterator[bytes]:
    """Each document as JSON. Solr copies the title and the text to `contents` in this order."""
    tokens, types = token_columns(documents, layout), _value_fields(layout)
    named = [name for name in layout.analyzed if name not in WHOLE_AND_PARTS]
    for row, document in enumerate(documents):
        fields: dict[str, Any] = {"id": document.id, "title": document.title, "text": document.text}
        fields |= {layout.field(name): field_texts(document, name) for name in named}
        fields |= {field: column[row] for field, column in tokens.items()}
        if document.metadata:
            fields[WHOLE_METADATA] = encode(document.metadata).decode()
        for key in ("parent", "start", "end") if document.passage else ():
            fields[f"passage.{key}"] = getattr(document.passage, key)
        for field, value in layout.metadata.values(document.metadata):
            if types[field] == "date":
                value = f"{(_EPOCH + timedelta(milliseconds=int(value))).isoformat()}Z"
            fields.setdefault(field, []).append(value)
        yield encode({field: value for field, value in fields.items() if value not in ("", [])})
