"""The rows that are measured alike for every `Engine`. Each method adds one engine's figures."""

import argparse
import shutil
import statistics
import sys
from dataclasses import dataclass, field
from pathlib import Path

from . import engines, jobs, process, timing
from .agreement import compare
from .table import OURS, Table

RUN_DEPTH = 1000
# A whole run holds a start, a pass and a large file, so it gets this many time boxes.
RUN_BOXES = 5
COLD_STARTS = 5
RATE_ROWS = {"first": "a new process's first batch", "unseen": "new queries"}


@dataclass
class Contest:
    """Engines on one corpus and one set of queries."""

    args: argparse.Namespace
    corpus: engines.Corpus
    queries: dict[str, str]
    table: Table
    tops: dict[int, dict[str, list[list[str]]]] = field(default_factory=dict)

    def which(self, name: str) -> jobs.Which:
        """What a job needs to load the engine."""
        return name, self.corpus.folder / name, self.args.threads

    def build(self, name: str, label: str = "") -> None:
        """Builds the index anew."""
        process.progress(f"{name}: build{label}")
        finished = self.corpus.folder / f"{name}.built"
        finished.unlink(missing_ok=True)
        outcome = process.call(jobs.build, which=self.which(name), corpus=self.corpus)
        finished.touch()
        size = process.folder_mb(self.corpus.folder / name)
        self.table.add(f"build{label}, s", name, outcome.value, "lower")
        self.table.add(f"peak memory building{label}, MB", name, outcome.peak_mb, "lower")
        self.table.add(f"index size{label}, MB", name, size, "lower")

    def get_indexes(self, label: str = "") -> None:
        """Builds each engine's index if that row is wanted, or if the work folder lacks it."""
        for name in self.args.engines:
            if "build" in self.args.rows or not (self.corpus.folder / f"{name}.built").exists():
                self.build(name, label)

    def search(self, name: str, k: int, singly: bool = False) -> None:
        """One process that searches at one depth. It asks no query twice."""
        process.progress(f"{name}: search, k={k}")
        outcome = process.call(
            jobs.search,
            which=self.which(name),
            queries=list(self.queries.values()),
            k=k,
            seconds=self.args.seconds,
            singly=singly,
        )
        for measure, (rate, done, offered) in outcome.value["rates"].items():
            remark = f"{done:,} q" if done < offered else ""
            self.table.add(f"queries/s, k={k}, {RATE_ROWS[measure]}", name, rate, "higher", remark)
        if times := outcome.value["latencies"]:
            for label, seconds in [
                ("mean", statistics.mean(times)),
                ("median", statistics.median(times)),
                ("99th percentile", timing.percentile(times, 99)),
            ]:
                self.table.add(f"one call, {label}, µs", name, 1e6 * seconds, "lower")
        else:
            self.table.add(f"peak memory searching, k={k}, MB", name, outcome.peak_mb, "lower")
        self.table.add(f"hits a query, k={k}", name, outcome.value["hits"])
        self.tops.setdefault(k, {})[name] = outcome.value["top"]

    def build_and_search(self, name: str) -> None:
        """A whole process that builds an index and searches every query at k=10."""
        process.progress(f"{name}: build and search")
        which = name, self.corpus.folder / f"{name}-once", self.args.threads
        queries = list(self.queries.values())
        outcome = process.call(
            jobs.build_and_search, which=which, corpus=self.corpus, queries=queries
        )
        shutil.rmtree(which[1])
        self.table.add("whole process, build and search, s", name, outcome.seconds, "lower")
        self.table.add("peak memory, build and search, MB", name, outcome.peak_mb, "lower")

    def cold(self, name: str) -> None:
        """The median of several cold starts, after one that fills the caches on disk."""
        process.progress(f"{name}: first result")
        times: list[float] = []
        for query in list(self.queries.values())[: COLD_STARTS + 1]:
            outcome = process.call(jobs.first_result, which=self.which(name), query=query)
            times.append(outcome.value - outcome.started)
            if sum(times[1:]) > self.args.seconds:
                break
        median = statistics.median(times[1:])
        self.table.add("process start to first result, s", name, median, "lower")

    def whole_run(self, name: str) -> None:
        """A process that writes a run file: our command, or a peer's equivalent script."""
        process.progress(f"{name}: whole run")
        output, remark = self.corpus.folder / f"{name}.run", ""
        output.unlink(missing_ok=True)
        if name.startswith(OURS):
            seconds = self._run_command(name, output)
        else:
            outcome = process.call(
                jobs.write_run,
                which=self.which(name),
                queries=self.queries,
                k=RUN_DEPTH,
                output=output,
                seconds=RUN_BOXES * self.args.seconds,
            )
            done, working = outcome.value
            seconds = outcome.seconds + working * (len(self.queries) / done - 1)
            if done < len(self.queries):
                remark = f"scaled from {done:,} q"
        if not output.stat().st_size:
            self.table.failures.append(f"{name} wrote an empty run file")
        output.unlink()
        row = f"whole process, k={RUN_DEPTH} run file written, s"
        self.table.add(row, name, seconds, "lower", remark)

    def _run_command(self, name: str, output: Path) -> float:
        topics = self.corpus.folder / "queries.tsv"
        lines = (f"{number}\t{' '.join(text.split())}\n" for number, text in self.queries.items())
        topics.write_text("".join(lines), encoding="utf-8")
        command = [Path(sys.executable).with_name("lucene-bm25"), "run", self.corpus.folder / name]
        options = ["-o", output, "-k", str(RUN_DEPTH), "--threads", str(self.args.threads)]
        options += ["--tag", "run"]  # as in the peers' files
        return process.run([*command, topics, *options]).seconds

    def check_agreement(self, least: float) -> None:
        """Adds the rows that show that no engine was timed doing nothing."""
        for k, tops in self.tops.items():
            compare(self.table, f"k={k}", tops, least)
