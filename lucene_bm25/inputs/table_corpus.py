"""CSV and TSV corpora, whose other columns become typed metadata."""

from collections.abc import Iterator

from ..documents import Batch
from ..errors import InputError
from .cells import Records, column_kinds, with_values
from .delimited import head_rows
from .records import Converter
from .roles import DOCUMENT, ReadOptions
from .tables import DELIMITERS, text_table, without_totals
from .text_files import TextFile


def table_options(file: TextFile, converter: Converter) -> ReadOptions:
    """The options, with the remembered columns that the first rows name."""
    if not converter.destination.remembered or converter.options.columns:
        return converter.options
    tops = (cells for delimiter in DELIMITERS for _, cells in head_rows(file, delimiter)[:5])
    return converter.options_for({cell: None for cells in tops for cell in cells})


def table_batches(file: TextFile, converter: Converter) -> Iterator[Batch]:
    """The documents of a table."""
    table = text_table(file, DOCUMENT, table_options(file, converter))
    records: Records = table.records(file)
    try:
        layout = converter.layout(table.keys)
    except InputError as error:
        raise file.error(max(table.start - 1, 1), error) from None
    records = without_totals(records, layout.text, file)
    names = [name for name in layout.others if name not in converter.fields]
    if file.path.is_file():
        with TextFile(file.path, file.encoding) as again:
            ahead = without_totals(table.records(again), layout.text)
            kinds = column_kinds(ahead, names, table.delimiter)
    else:
        records = list(records) if names else records  # a pipe cannot be read twice
        kinds = column_kinds(records, names, table.delimiter)
    return converter.batches(with_values(records, names, kinds, file.place), file.place)
