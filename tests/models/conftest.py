import contextlib
import os
import socket
from unittest import mock

import pytest

from auditor.agents.rig import Rig
from auditor.agents.settings import AgentSettings
from auditor.models import providers
from tests.models import stand_ins


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """No variable of the developer's is seen, none is left behind, and no provider's real address can be reached."""
    resolve = socket.getaddrinfo

    def guarded(host, *more, **options):
        assert providers.is_loopback(host), f"a test tried to reach {host}"
        return resolve(host, *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setattr(providers, "_adopted", {})
    theirs = ("_API_KEY", "_AZURE_KEY", "_BASE_URL", "_PROXY")
    with mock.patch.dict(os.environ, {name: "" for name in os.environ if name.upper().endswith(theirs)}):
        yield


@pytest.fixture
def stand_in():
    """Starts one, and points a provider's variables at it."""
    with contextlib.ExitStack() as stack:

        def start(kind, prefix, **options):
            server = stack.enter_context(contextlib.closing(kind(**options)))
            os.environ[f"{prefix}_BASE_URL"] = server.url + ("/v1" if kind is stand_ins.StandIn else "")
            if kind is not stand_ins.Ollama:
                os.environ[f"{prefix}_API_KEY"] = stand_ins.KEY
            return server

        yield start


@pytest.fixture
def rig_for(tmp_path):
    with contextlib.ExitStack() as stack:

        def make(model, **options):
            settings = AgentSettings.settle(model=model, **options)
            rig = Rig(settings, settings.choice(), tmp_path)
            rig.private.mkdir(exist_ok=True)
            rig.calls = []
            rig.endpoint = rig.start_model(rig.choice, 0, rig.calls.append)
            return stack.enter_context(contextlib.closing(rig))

        yield make
