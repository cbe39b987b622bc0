"""Where a batch's runs are done."""

import contextlib
import importlib.util
from collections.abc import Callable, Iterator

from auditor.batch.jobs import Jobs
from auditor.batch.orders import Here, Place
from auditor.errors import InputError

NO_CLUSTER = "none"


@contextlib.contextmanager
def place(jobs: int | None, cluster: str | None, tell: Callable[[str], None]) -> Iterator[Place]:
    if cluster is None or cluster.strip().lower() == NO_CLUSTER:
        yield Jobs(jobs) if jobs and jobs > 1 else Here()
        return
    if not cluster.strip():  # Dask would start a cluster of its own
        raise InputError("--cluster needs the address of a Dask scheduler, such as tls://10.0.0.5:8786.")
    if not importlib.util.find_spec("distributed"):
        raise InputError("--cluster needs the extra `cluster`. Run pip install '.[cluster]' in the project's folder.")
    from auditor.batch.cluster import Cluster

    with contextlib.closing(Cluster(cluster.strip(), jobs, tell)) as connected:
        yield connected
