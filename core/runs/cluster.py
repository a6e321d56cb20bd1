"""Training on a Dask cluster, whose workers can import `core`."""

from functools import partial

from distributed import Client

from core.runs.workers import Worker


def cluster_workers(address: str) -> list[Worker]:
    """One `Worker` for each of the cluster's. It prefers its own, whose caches are warm.

    When a Dask worker is lost, Dask itself runs the slice again on another.
    """
    client = Client(address, set_as_default=False)
    client.wait_for_workers(1, timeout=60)
    return [
        Worker(partial(client.get_executor, pure=False, workers=[name], allow_other_workers=True))
        for name in client.nthreads()
    ]
