import os
import signal
from contextlib import closing

from distributed import LocalCluster

from core.config import Config
from core.presets import DIGITS, table_recipe
from core.runs.lab import Lab
from core.runs.run import MNIST, Status
from core.runs.workers import ENVIRONMENT
from tests.helpers import assert_same_weights, eventually
from tests.test_tabular import offer, shop


def test_a_dask_cluster_gives_the_same_results_and_survives_a_lost_worker(
    lab, visitor, train, tmp_path
):
    recipe, table = DIGITS["Default"], shop(curved=True)
    options = {"host": "127.0.0.1", "dashboard_address": None, "env": ENVIRONMENT}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        closing(Lab(Config(home=tmp_path, dask=cluster.scheduler_address))) as remote,
    ):
        own = remote.wait(
            remote.start(visitor, offer(remote, visitor, table, "price"), table_recipe(300)), 300
        )
        eventually(lambda: all(lane.warm for lane in remote.scheduler.lanes))
        pid = remote.scheduler.lanes[0].worker.call("os:getpid")
        run = remote.start(visitor, MNIST, recipe)
        eventually(lambda: run.step)
        os.kill(pid, signal.SIGKILL)
        assert run.step < run.steps
        assert remote.wait(run, 300).status is Status.FINISHED
    assert_same_weights(run.checkpoint, train(MNIST, recipe).checkpoint)
    assert_same_weights(
        own.checkpoint, train(offer(lab, visitor, table, "price"), table_recipe(300)).checkpoint
    )
