import os
import signal
from contextlib import closing

from distributed import LocalCluster

from core.data.sources import MNIST
from core.recipe.presets import DIGITS, table_recipe
from core.runs.config import Config
from core.runs.lab import Lab
from core.runs.processes import ENVIRONMENT
from core.runs.run import Status
from tests.helpers import assert_same_weights, eventually
from tests.runs.tables import ROWS, offer_shop


def test_a_dask_cluster_gives_the_same_results_and_survives_a_lost_worker(
    session, visitor, train, tmp_path
):
    recipe, for_table = DIGITS["Default"], table_recipe(ROWS)
    options = {"host": "127.0.0.1", "dashboard_address": None, "env": ENVIRONMENT}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        closing(Lab(Config(home=tmp_path, dask=cluster.scheduler_address))) as remote,
    ):
        far = remote.session(visitor)
        own = far.wait(far.start(offer_shop(far), for_table), 300)
        remote.wait_until_warm()
        pid = remote._scheduler._pool[0].worker.call(os.getpid)
        run = far.start(MNIST, recipe)
        eventually(lambda: run.step)
        os.kill(pid, signal.SIGKILL)
        assert run.step < run.steps
        assert far.wait(run, 300).status is Status.FINISHED
    assert_same_weights(run.checkpoint, train(MNIST, recipe).checkpoint)
    assert_same_weights(own.checkpoint, train(offer_shop(session), for_table).checkpoint)
