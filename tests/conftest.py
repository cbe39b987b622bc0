import gc
import os
import shutil

import pytest

import auditor
from tests.support import ModelServer, Run


@pytest.fixture(scope="session", autouse=True)
def own_settings(tmp_path_factory):
    """Tests sign with a key of their own, and see none of the developer's settings. Only the cache is shared."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            ours = name.startswith("AUDITOR_") and name not in ("AUDITOR_CACHE_DIR", "AUDITOR_CONDA_CHANNEL")
            if ours or name.endswith(("_API_KEY", "_BASE_URL", "_AZURE_KEY", "_GATEWAY_TOKEN")):
                patch.delenv(name)
        patch.setenv("AUDITOR_CONFIG_DIR", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(scope="session")
def scripted_runs(tmp_path_factory):
    """Each scripted model's audit on the direct runtime, made once. Tests that change one take `copy_of`."""
    made = {}

    def run(script, profile="classic"):
        if (script, profile) not in made:
            out = tmp_path_factory.mktemp(script) / "Audit-Report"
            result = auditor.run_audit(f"scripted/{script}", runtime="direct", profile=profile, seed=1, out=out)
            made[script, profile] = Run(out, result)
        return made[script, profile]

    return run


@pytest.fixture
def copy_of(scripted_runs, tmp_path):
    def copy(script, to=None):
        run = scripted_runs(script)
        return Run(shutil.copytree(run.out, to or tmp_path / "Audit-Report"), run.result)

    return copy


@pytest.fixture
def serve():
    servers = []

    def start(*arguments, **options):
        servers.append(ModelServer(*arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def audit(serve, tmp_path):
    """Audits a script of the test's own, behind a real HTTP server."""

    def run(script, trouble=None, runtime="direct", **options):
        server, out = serve(script, trouble), tmp_path / "Audit-Report"
        options = {"profile": "classic"} | options
        return Run(out, auditor.run_audit("lab-model", base_url=server.url, runtime=runtime, out=out, **options))

    return run


@pytest.fixture
def no_waits(monkeypatch):
    monkeypatch.setattr("auditor.models.endpoint.RETRY_WAITS", (0, 0))
    monkeypatch.setattr("auditor.models.endpoint.RATE_LIMIT_WAITS", (0,) * 5)


def pytest_collection_modifyitems(items):
    """The slow tests go first, and the slowest before them, so that no worker is left with one at the end."""
    items.sort(key=lambda item: (item.get_closest_marker("slow") is None, "local_model" not in item.nodeid))


def pytest_collection_finish():
    """What has been imported and collected stays to the end, and need not be searched for garbage again and again."""
    gc.freeze()
    gc.set_threshold(20_000)
