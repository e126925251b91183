"""Rows from other libraries: pandas, Polars, Arrow, Parquet, Hugging Face and ir_datasets."""

import sys
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from ..errors import InputError, import_extra
from .roles import DOCUMENT, ReadOptions, assign
from .text_files import unreadable

_ROWS_AT_ONCE = 1_000
_PLAIN = frozenset({str, int, bool, type(None), date, datetime})
_IR_DATASETS = "irds:"


def _is(source: object, module: str, *classes: str) -> bool:
    """An isinstance check that imports nothing: no library, no object of its classes."""
    library = sys.modules.get(module)
    return any(isinstance(source, getattr(library, name, ())) for name in classes)


def is_frame(source: object) -> bool:
    """Whether `frame_records` takes this."""
    if _is(source, "datasets", "DatasetDict", "IterableDatasetDict"):
        splits = list(source)  # type: ignore[call-overload]
        raise InputError(f"this data set has the splits {splits}; pass one of them")
    return (
        _is(source, "pandas", "DataFrame", "Series")
        or _is(source, "polars", "DataFrame")
        or _is(source, "pyarrow", "Table")
        or _is(source, "datasets", "Dataset", "IterableDataset")
    )


def frame_records(frame: Any) -> Iterator[dict[Any, Any]]:
    """The rows of a frame as dicts of plain Python values, with None for a gap."""
    rows: Iterable[dict[Any, Any]]
    if _is(frame, "pandas", "DataFrame", "Series"):
        rows = _pandas_rows(frame)
    elif _is(frame, "polars", "DataFrame"):
        rows = frame.iter_rows(named=True)
    elif _is(frame, "pyarrow", "Table"):
        rows = (row for batch in frame.to_batches(_ROWS_AT_ONCE) for row in batch.to_pylist())
    else:
        rows = (
            dict(zip(columns, values, strict=True))
            for columns in frame.with_format(None).iter(_ROWS_AT_ONCE)
            for values in zip(*columns.values(), strict=True)
        )
    return map(_plain_record, rows)


def parquet_records(path: Path) -> Iterator[dict[str, Any]]:
    """The rows of a Parquet file."""
    arrow = import_extra("pyarrow", "parquet")
    try:
        with import_extra("pyarrow.parquet", "parquet").ParquetFile(path) as file:
            labels_are_ids = _lacks_id(file.schema_arrow.names)
            for batch in file.iter_batches(_ROWS_AT_ONCE):
                for row in batch.to_pylist():
                    label = row.pop("__index_level_0__", None)  # the index of a pandas frame
                    if labels_are_ids and isinstance(label, str):
                        row["id"] = label
                    yield _plain_record(row)
    except (arrow.ArrowException, OSError) as error:
        raise unreadable(path, error) from None


def as_ir_dataset(source: object) -> Any:
    """The ir_datasets data set that a source is, or names as "irds:NAME"; otherwise None."""
    if isinstance(source, str | Path) and str(source).startswith(_IR_DATASETS):
        name = Path(source).as_posix().removeprefix(_IR_DATASETS)
        library = import_extra("ir_datasets", "ir-datasets")
        try:
            return library.load(name)
        except KeyError:
            raise InputError(f"ir_datasets has no data set named {name!r}") from None
    return source if _is(source, "ir_datasets.datasets.base", "Dataset") else None


def ir_dataset_records(dataset: Any, part: str) -> Iterator[dict[str, Any]]:
    """The "docs", "queries" or "qrels" of an ir_datasets data set."""
    if not getattr(dataset, f"has_{part}")():
        raise InputError(f"this data set has no {part}; choose a subset of it that has")
    for item in getattr(dataset, f"{part}_iter")():
        record = {key: value for key, value in item._asdict().items() if type(value) is not bytes}
        if part == "docs" and "text" not in record and hasattr(item, "default_text"):
            # The library's own choice of text usually starts with the title.
            text = item.default_text().removeprefix(record.get("title") or "")
            record.pop("body", None)
            record["text"] = text.strip()
        yield _plain_record(record)


def _lacks_id(names: Iterable[Any]) -> bool:
    return "id" not in assign(names, DOCUMENT, ReadOptions())


def _pandas_rows(frame: Any) -> Iterator[dict[Any, Any]]:
    if frame.ndim == 1:
        frame = frame.to_frame("text")
    if not frame.columns.is_unique:
        raise InputError(f"two columns are named {frame.columns[frame.columns.duplicated()][0]!r}")
    names = frame.index.names
    if all(name is not None and name not in frame.columns for name in names):
        frame = frame.reset_index()
    elif names == [None] and frame.index.inferred_type == "string" and _lacks_id(frame.columns):
        frame = frame.rename_axis("id").reset_index()
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        part = frame.iloc[start : start + _ROWS_AT_ONCE]
        columns = [column.tolist() for _, column in part.items()]
        keys = list(map(str, part.columns))
        yield from (dict(zip(keys, values, strict=True)) for values in zip(*columns, strict=True))


def _plain_record(record: dict[Any, Any]) -> dict[Any, Any]:
    for key, value in record.items():
        if type(value) not in _PLAIN:
            record[key] = _plain(value)
    return record


def _plain(value: Any) -> Any:
    """A value without the types of NumPy and pandas."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, float):
        return float(value) if value == value else None
    if isinstance(value, dict):
        # Arrow gives every row all the keys that any row has.
        return {key: plain for key, item in value.items() if (plain := _plain(item)) is not None}
    if hasattr(value, "_asdict"):
        return _plain(value._asdict())
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "to_pydatetime"):
        return value.to_pydatetime(warn=False)
    if _is(value, "numpy", "ndarray", "generic"):
        return _plain((value.astype("M8[us]") if value.dtype.kind == "M" else value).tolist())
    if _is(value, "decimal", "Decimal"):
        return int(value) if value.as_tuple().exponent == 0 else _plain(float(value))
    if isinstance(value, time | timedelta) or _is(value, "uuid", "UUID"):
        return str(value)
    return value
