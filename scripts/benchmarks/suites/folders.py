"""Building from a folder of files, and syncing it when nothing or little has changed.

The corpus's documents, repeated as needed, are written as files, a hundred to a subfolder: all as
Markdown, and then with one in ten each as HTML, Word and PDF. A new process builds the index,
syncs it five times, and syncs it again after ten edits. Java has started before the clock does.
Another process builds on one thread, which also extracts on one core.

The command fails if a sync reports other changes than were made.
"""

import argparse
import html
import textwrap
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from .. import inputs, process
from ..table import Table

MIXES = {"Markdown": ["md"], "mixed": ["html", "docx", "pdf", *["md"] * 7]}
EDITS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_arguments(parser, queries=False)
    parser.add_argument("--files", type=int, default=20_000, help="default: 20,000")
    parser.add_argument("--mixes", nargs="+", choices=MIXES, default=MIXES, help="default: all")


def run(args: argparse.Namespace) -> Table:
    table = Table(f"Folders: {args.files:,} files, {args.threads} threads", ["lucene-bm25"])
    for mix in args.mixes:
        folder = args.work / f"files-{mix}-{args.files}"
        if not folder.exists():
            process.progress(f"writing the {mix} files")
            records = islice(cycle(inputs.records(args)), args.files)
            for number, (record, type) in enumerate(zip(records, cycle(MIXES[mix]))):
                _write(folder / str(number // 100) / f"{number}.{type}", record)
        process.progress(f"building and syncing the {mix} files")
        alone = process.call(_measure, folder=folder, threads=1).value
        figures = process.call(_measure, folder=folder, threads=args.threads).value
        table.add("Build, s", mix, figures["build"])
        table.add("Build on one thread, s", mix, alone["build"])
        table.add("First sync with no change, s", mix, figures["first"])
        table.add("Later syncs with no change, s", mix, figures["later"])
        table.add("Build over first sync", mix, figures["build"] / figures["first"])
        table.add(f"Sync of {EDITS} edits, s", mix, figures["edits"])
        if not figures["is_right"]:
            table.failures.append(f"a sync of the {mix} files reported other changes")
    return table


def _write(path: Path, record: inputs.Record) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    title, text = record["title"], record["text"] or "none"
    if path.suffix == ".docx":
        import docx

        document = docx.Document()
        document.add_heading(title)
        document.add_paragraph(text)
        document.save(path)
    elif path.suffix == ".pdf":
        from reportlab.pdfgen.canvas import Canvas

        canvas = Canvas(str(path))
        lines = canvas.beginText(50, 800)
        lines.textLines([title, *textwrap.wrap(text, 90)])
        canvas.drawText(lines)
        canvas.save()
    elif path.suffix == ".html":
        path.write_text(f"<h1>{html.escape(title)}</h1><p>{html.escape(text)}", encoding="utf-8")
    else:
        path.write_text(f"# {title}\n\n{text}\n", encoding="utf-8")


def _measure(folder: Path, threads: int) -> dict[str, float]:
    import lucene_bm25 as lb

    lb.Index.build(["start Java"]).close()
    started = time.perf_counter()
    with lb.Index.build(folder, threads=threads) as index:
        build, times, found = time.perf_counter() - started, [], []
        edited = sorted(folder.rglob("*.md"))[:EDITS]
        for paths in [[]] * 5 + [edited]:
            for path in paths:
                path.write_bytes(path.read_bytes())
            started = time.perf_counter()
            found.append(index.sync(folder))
            times.append(time.perf_counter() - started)
    ids = sorted(path.relative_to(folder).as_posix() for path in edited)
    return {
        "build": build,
        "first": times[0],
        "later": median(times[1:5]),
        "edits": times[5],
        "is_right": found == [lb.Changes()] * 5 + [lb.Changes(changed=ids)],
    }
