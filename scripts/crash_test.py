"""Kills a writer at random moments, interrupts it and fills its disk, and checks the index.

    python scripts/crash_test.py [--kills 200] [--interrupts 20]

After each blow the index must open, pass `verify`, and hold exactly the acknowledged changes, with
or without the whole of the one under way. The full disk is a small tmpfs, which needs Linux.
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


def read(path: Path) -> State:
    try:
        index = lb.Index.open(path)
    except lb.IndexNotFoundError:
        return None
    with index:
        index.verify()
        state = {str(document.id): document.text for document in index.documents()}
        for word, count in Counter(text.split()[0] for text in state.values()).items():
            assert index.count(word) == count, f"the postings of {word} disagree with the text"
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


def strike(folder: Path, blows: list[signal.Signals]) -> None:
    rng, path, hit = random.Random(1), folder / "index", Counter[str]()
    state: State = None
    step = 0
    for blow in blows:
        if state is not None and rng.random() < 0.08:
            shutil.rmtree(path)
            state, step = None, (step // LIFETIME + 1) * LIFETIME
        command = [sys.executable, __file__, "--write", str(path), str(step)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
            assert writer.stdout
            first = writer.stdout.readline()
            time.sleep(0.002 + rng.random() * rng.choice([0.2, 0.6, 1.5]))
            writer.send_signal(blow)
            under_way = int((first + writer.stdout.read()).split()[-1])
        assert writer.returncode == (-blow if blow == signal.SIGKILL else 0), writer.returncode
        for done in range(step, under_way):
            state = after(state, done)
        found, whole = read(path), after(state, under_way)
        assert found in (state, whole), f"step {under_way} left part of a change, or lost one"
        state, step = found, under_way + (found == whole)
        hit[f"{blow.name} in {change(under_way)[0]}"] += 1
    print(*(f"{count} x {what}" for what, count in sorted(hit.items())), sep="\n")


def fill(disk: Path) -> None:
    """Runs with a tmpfs of 2 MB on `disk`."""
    index = lb.Index.build(change(1)[1], disk / "index")
    before, rng = read(index.path), random.Random(2)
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
        assert read(index.path) == before
    assert not (disk / "new").exists()
    ballast.unlink()
    assert len(index.add(large[:10])) == 10
    print("3 x full disk")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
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
            strike(Path(folder), [signal.SIGKILL] * args.kills + [signal.SIGINT] * args.interrupts)
            private_mounts = ["unshare", "--mount", "--map-root-user"]
            subprocess.run(
                [*private_mounts, sys.executable, __file__, "--fill", folder], check=True
            )
        print("nothing was lost")


if __name__ == "__main__":
    main()
