"""A Ray cluster of two nodes on loopback, which reports nothing and asks no cloud who it is."""

import os
import threading
from contextlib import contextmanager
from unittest import mock

ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps Ray on loopback
    "RAY_worker_niceness": "0",  # or any other work on the machine starves the workers
    "RAY_DATA_DISABLE_PROGRESS_BARS": "1",
}


@contextmanager
def two_nodes(store_bytes=200_000_000):
    """A head and a second node, with a core each. Enter it before importing Ray."""
    with mock.patch.dict(os.environ, ENVIRONMENT):
        import ray
        from ray._private import node, ray_constants
        from ray.cluster_utils import Cluster

        assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported too early"
        each = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": store_bytes}
        each |= {"node_ip_address": "127.0.0.1", "include_dashboard": False}
        # Even with no dashboard and no statistics, the API server would probe the addresses of
        # clouds' metadata.
        with mock.patch.object(node.Node, "start_api_server"):
            cluster = Cluster(True, head_node_args=each | {"no_monitor": True})
        try:
            cluster.add_node(**each)
            ray.init(cluster.address, _node_ip_address="127.0.0.1", log_to_driver=False)
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()


@contextmanager
def killing_a_writer(cluster, target):
    """Kills the first of the cluster's workers that is seen writing into a folder of `target`.

    Gives a list, which gets that worker's process id.
    """
    import psutil

    killed, done = [], threading.Event()
    raylets = [
        psutil.Process(one.all_processes["raylet"][0].process.pid)
        for one in cluster.list_all_nodes()
    ]

    def watch():
        while not done.wait(0.02) and not killed:
            # Looking at processes is slow, so it waits for the first part's folder.
            is_writing = any(target.glob("*/.partial-*/parts/*"))
            for worker in (child for raylet in raylets * is_writing for child in raylet.children()):
                try:
                    if any(file.path.startswith(str(target)) for file in worker.open_files()):
                        worker.kill()
                        killed.append(worker.pid)
                        break
                except psutil.Error:  # it has just ended
                    continue

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield killed
    finally:
        done.set()
        watcher.join()
