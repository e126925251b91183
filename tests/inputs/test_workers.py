import subprocess
import sys

import psutil
import pytest

PARENT = """
import os, time
from lucene_bm25.workers import worker_pool
with worker_pool(2) as pool:
    print(pool.submit(os.getpid).result(), flush=True)
    time.sleep(600)
"""


@pytest.mark.slow
def test_workers_end_with_a_parent_that_is_killed():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    try:
        worker.wait(30)
    except psutil.TimeoutExpired:  # where nothing reaps orphans, one that has ended stays listed
        status = worker.status()
        worker.kill()
        assert status == psutil.STATUS_ZOMBIE
