"""The files around the shards that make a folder an OpenSearch snapshot repository."""

import secrets
import string
import struct
import time
import zlib
from pathlib import Path
from typing import Any

import msgspec

from ..engine.operations.shards import routing_shards, smile
from ..servers.client import OPENSEARCH_MARK
from .additions import flat

# The first OpenSearch whose Lucene reads ours. A server refuses a snapshot labelled as newer.
OLDEST_SERVER = "3.4.0"
_OLDEST_SERVER_ID = 3_04_00_99 ^ OPENSEARCH_MARK
_DEFAULTS = {"index.number_of_replicas": "1"}
_HEADER_MAGIC, _FOOTER_MAGIC = 0x3FD76C17, 0xC02893E8


class Repository:
    """A repository with one snapshot of one index, both called `name`."""

    def __init__(self, folder: Path, name: str, shards: int) -> None:
        self._folder, self._name = folder, name
        self._snapshot_id, self._index_id = _uuid(), _uuid()
        self._now = time.time_ns() // 1_000_000
        self._index_folder = folder / "indices" / self._index_id
        self.shard_folders = [self._index_folder / str(shard) for shard in range(shards)]

    def describe(self, definition: dict[str, Any], lucene_version: str) -> None:
        """Complete the repository, once each of `shard_folders` holds a Lucene index."""
        generations = [self._describe_shard(shard, lucene_version) for shard in self.shard_folders]
        metadata_id = _uuid()
        self._write(
            self._index_folder / f"meta-{metadata_id}.dat",
            "index-metadata",
            {self._name: self._index_metadata(definition)},
        )
        self._write(self._folder / f"snap-{self._snapshot_id}.dat", "snapshot", self._summary())
        cluster = {"meta-data": {"version": 0, "cluster_uuid": "_na_", "templates": {}}}
        self._write(self._folder / f"meta-{self._snapshot_id}.dat", "metadata", cluster)
        snapshot = {
            "name": self._name,
            "uuid": self._snapshot_id,
            "state": 1,
            "version": OLDEST_SERVER,
            "index_metadata_lookup": {self._index_id: metadata_id},
        }
        index = {
            "id": self._index_id,
            "snapshots": [self._snapshot_id],
            "shard_generations": generations,
        }
        contents = {
            "snapshots": [snapshot],
            "indices": {self._name: index},
            "index_metadata_identifiers": {metadata_id: metadata_id},
        }
        (self._folder / "index-0").write_bytes(msgspec.json.encode(contents))
        (self._folder / "index.latest").write_bytes(struct.pack(">q", 0))

    def _summary(self) -> dict[str, Any]:
        return {
            "snapshot": {
                "name": self._name,
                "uuid": self._snapshot_id,
                "version_id": _OLDEST_SERVER_ID,
                "indices": [self._name],
                "data_streams": [],
                "state": "SUCCESS",
                "include_global_state": False,
                "start_time": self._now,
                "end_time": self._now,
                "total_shards": len(self.shard_folders),
                "successful_shards": len(self.shard_folders),
                "failures": [],
            }
        }

    def _index_metadata(self, definition: dict[str, Any]) -> dict[str, Any]:
        shards = len(self.shard_folders)
        identity = {
            "index.uuid": _uuid(),
            "index.creation_date": str(self._now),
            "index.version.created": str(_OLDEST_SERVER_ID),
        }
        return {
            "version": 1,
            "mapping_version": 1,
            "settings_version": 1,
            "aliases_version": 1,
            "routing_num_shards": routing_shards(shards),
            "state": "open",
            "settings": _DEFAULTS
            | {
                key: _text(value)
                for key, value in flat(definition["settings"])
                if value is not None
            }
            | identity,
            "mappings": [{"_doc": definition["mappings"]}],
            "aliases": {},
            "primary_terms": [1] * shards,
            "in_sync_allocations": {str(shard): [] for shard in range(shards)},
        }

    def _describe_shard(self, folder: Path, lucene_version: str) -> str:
        files = [_as_blob(file, lucene_version) for file in sorted(folder.iterdir())]
        snapshot = {
            "name": self._name,
            "index_version": 1,
            "start_time": self._now,
            "time": 0,
            "number_of_files": len(files),
            "total_size": sum(file["length"] for file in files),
            "files": files,
        }
        self._write(folder / f"snap-{self._snapshot_id}.dat", "snapshot", snapshot)
        generation = _uuid()
        members = {self._name: {"files": [file["name"] for file in files]}}
        self._write(
            folder / f"index-{generation}", "snapshots", {"files": files, "snapshots": members}
        )
        return generation

    def _write(self, path: Path, codec: str, body: dict[str, Any]) -> None:
        """A body in SMILE, between Lucene's header and checksummed footer."""
        header = struct.pack(f">I{len(codec) + 1}pI", _HEADER_MAGIC, codec.encode(), 1)
        data = header + smile(msgspec.json.encode(body)) + struct.pack(">II", _FOOTER_MAGIC, 0)
        path.write_bytes(data + struct.pack(">Q", zlib.crc32(data)))


def _as_blob(file: Path, lucene_version: str) -> dict[str, Any]:
    """Rename a Lucene file as a blob, and return its entry."""
    length = file.stat().st_size
    with file.open("rb") as stream:
        stream.seek(length - 8)
        checksum = int.from_bytes(stream.read())
    return {
        "name": file.rename(file.with_name(f"__{_uuid()}")).name,
        "physical_name": file.name,
        "length": length,
        "checksum": _base36(checksum),
        "written_by": lucene_version,
    }


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + (string.digits + string.ascii_lowercase)[digit]


def _text(setting: Any) -> str | list[Any]:
    """A server keeps every setting as a text, or a list of them."""
    if isinstance(setting, list):
        return list(map(_text, setting))
    return str(setting).lower() if isinstance(setting, bool) else str(setting)


def _uuid() -> str:
    return secrets.token_urlsafe(16)
