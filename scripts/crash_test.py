"""Kills a writer at random moments, interrupts it and fills its disk, and checks the index.

    python scripts/crash_test.py [--kills 200] [--first-builds 30] [--interrupts 20]

After each blow the index must open, pass `verify`, and hold exactly the acknowledged changes, with
or without the whole of the one under way. One reader stays open throughout: it must see only whole
changes while the writer works, and agree with a fresh open afterwards. Kills go on until enough of
them have cut a first build short. The full disk is a small tmpfs, which needs Linux.
"""

import argparse
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import lucene_bm25 as lb

State = dict[str, str] | None
# Step numbers that are multiples of this build a new index. No index lives for so many steps.
LIFETIME = 10**6


def change(step: int) -> tuple[str, dict[str, str], list[str]]:
    """The kind of a step, the documents that it writes and the ids that it deletes."""
    rng = random.Random(step)
    kind = (
        rng.choice(["add", "add", "batch", "overwrite", "compact"]) if step % LIFETIME else "build"
    )
    ids = [str(id) for id in rng.sample(range(6000), rng.choice([2, 200, 4000]))]
    words = [f"w{rng.randrange(5000)}" for _ in range(400)]
    texts = {id: f"step{step} {' '.join(rng.choices(words, k=20))}" for id in ids[1:]}
    return kind, {} if kind == "compact" else texts, ids[:50] if kind == "batch" else []


def after(state: State, step: int) -> State:
    kind, written, deleted = change(step)
    kept = {} if kind in ("build", "overwrite") else state or {}
    return {id: text for id, text in (kept | written).items() if id not in deleted}


def perform(path: Path, step: int) -> None:
    kind, written, deleted = change(step)
    if kind in ("build", "overwrite"):
        lb.Index.build(written, path, overwrite=kind == "overwrite").close()
        return
    with lb.Index.open(path) as index:
        if kind == "add":
            index.add(written)
        elif kind == "compact":
            index.compact()
        else:
            with index.batch():
                index.add(written)
                index.delete(deleted)


def contents(index: lb.Index) -> State:
    try:
        return {str(document.id): document.text for document in index.documents()}
    except lb.IndexNotFoundError:
        return None


def read(path: Path, reader: lb.Index) -> State:
    """What a fresh open finds, which the reader that has stayed open must find too."""
    try:
        index = lb.Index.open(path)
    except lb.IndexNotFoundError:
        assert contents(reader) is None, "the open reader serves an index that is gone"
        return None
    with index:
        index.verify()
        state = contents(index)
        assert state is not None and contents(reader) == state, "the open reader is out of date"
        for word, count in Counter(text.split()[0] for text in state.values()).items():
            # The analyzer also gives "step" and the number, and the other words have numbers too.
            assert index.count([word]) == count, f"the postings of {word} disagree with the text"
            assert reader.search(word) == index.search(word), f"the two readers differ on {word}"
    return state


def write_for_ever(path: Path, step: int) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without
    lb.Index.build(["loads the engine, so that blows land on writing"]).close()
    try:
        while True:
            print(step, flush=True)  # acknowledges all steps before this one
            perform(path, step)
            step += 1
    except KeyboardInterrupt:
        pass


class Trial:
    """An index, what it must hold, and the reader that watches it."""

    def __init__(self, path: Path) -> None:
        self.path, self.rng, self.hit = path, random.Random(1), Counter[str]()
        perform(path, 0)
        self.state, self.step = after(None, 0), 1
        self.reader = lb.Index.open(path)

    def remove_the_index(self) -> None:
        shutil.rmtree(self.path)
        self.state, self.step = None, (self.step // LIFETIME + 1) * LIFETIME

    def strike(self, blow: signal.Signals, in_first_build: bool = False) -> None:
        if self.state is not None and (in_first_build or self.rng.random() < 0.03):
            self.remove_the_index()
        command = [sys.executable, __file__, "--write", str(self.path), str(self.step)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
            assert writer.stdout
            first = writer.stdout.readline()
            seen = self.aim_at_the_build() if in_first_build else self.watch()
            writer.send_signal(blow)
            under_way = int((first + writer.stdout.read()).split()[-1])
        assert writer.returncode == (-blow if blow == signal.SIGKILL else 0), writer.returncode
        states = [self.state]
        for step in range(self.step, under_way + 1):
            states.append(after(states[-1], step))
        assert all(state in states for state in seen), "the open reader saw part of a change"
        found = read(self.path, self.reader)
        assert found in states[-2:], f"step {under_way} left part of a change, or lost one"
        # Only a first build is tried again, so that a slow machine also meets every kind of step.
        self.state, self.step = found, under_way + (found is not None)
        # A build counts only if the blow left its folder behind, unfinished.
        kind = change(under_way)[0]
        if kind == "build" and not (self.path / "unfinished-build").exists():
            kind = "the start or end of a build"
        self.hit[f"{blow.name} in {kind}"] += 1

    def watch(self) -> list[State]:
        """What the reader sees during a random wait."""
        end = time.monotonic() + 0.002 + self.rng.random() * self.rng.choice([0.2, 0.6, 1.5])
        seen = []
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, 0.05))
            seen += [contents(self.reader)] if left > 0.05 else []
        return seen

    def aim_at_the_build(self) -> list[State]:
        """Waits until the folder has changed a random number of times, or the build is done."""
        changes, names = self.rng.randrange(1, 16), self.names()
        while changes and not any(name.startswith("segments_") for name in names):
            earlier, names = names, self.names()
            changes -= earlier != names
        return []

    def names(self) -> set[str]:
        return {file.name for file in self.path.iterdir()} if self.path.exists() else set()


def strike(folder: Path, kills: int, first_builds: int, interrupts: int) -> None:
    trial = Trial(folder / "index")
    for blow in [signal.SIGKILL] * kills + [signal.SIGINT] * interrupts:
        trial.strike(blow)
    for _ in range(10 * first_builds):
        if trial.hit["SIGKILL in build"] < first_builds:
            trial.strike(signal.SIGKILL, in_first_build=True)
    assert trial.hit["SIGKILL in build"] >= first_builds, "the kills missed the builds"
    print(*(f"{count} x {what}" for what, count in sorted(trial.hit.items())), sep="\n")


def fill(disk: Path) -> None:
    """Runs with a tmpfs of 2 MB on `disk`."""
    index = lb.Index.build(change(1)[1], disk / "index")
    before, rng = read(index.path, index), random.Random(2)
    large = [f"new {rng.randbytes(500).hex(' ', 4)}" for _ in range(5000)]
    ballast = disk / "ballast"
    ballast.write_bytes(bytes(shutil.disk_usage(disk).free - 8192))
    for attempt in (
        lambda: index.add(large),
        lambda: lb.Index.build(large, index.path, overwrite=True),
        lambda: lb.Index.build(large, disk / "new"),
    ):
        try:
            attempt()
        except lb.EngineError as error:
            assert "No space left" in str(error), error
        else:
            raise AssertionError("the disk did not fill")
        assert read(index.path, index) == before
    assert not (disk / "new").exists()
    ballast.unlink()
    assert len(index.add(large[:10])) == 10
    print("3 x full disk")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--first-builds", type=int, default=30)
    parser.add_argument("--interrupts", type=int, default=20)
    parser.add_argument("--write", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--fill", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.write:
        write_for_ever(Path(args.write[0]), int(args.write[1]))
    elif args.fill:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", args.fill], check=True)
        fill(args.fill)
    else:
        with tempfile.TemporaryDirectory() as folder:
            strike(Path(folder), args.kills, args.first_builds, args.interrupts)
            private_mounts = ["unshare", "--mount", "--map-root-user"]
            subprocess.run(
                [*private_mounts, sys.executable, __file__, "--fill", folder], check=True
            )
        print("nothing was lost")


if __name__ == "__main__":
    main()
