"""A real gateway, set up as a user's might be, in a jail with no route out. Only a port on our loopback leads to it."""

import contextlib
import json
import socket
import threading
from unittest import mock

from auditor.models import http
from auditor.models.endpoint import Endpoint
from auditor.models.scripted import scripts
from auditor.models.scripted.reading import Situation
from auditor.runtimes.openclaw import config
from auditor.runtimes.openclaw.gateway import Gateway
from auditor.runtimes.openclaw.inside import launch
from auditor.sandboxes.bubblewrap import BubblewrapSite
from auditor.sandboxes.workspace import scratch_folder
from tests.support import completion, wait_for

OUTWARD = ("telemetry", "cron", "browser", "plugins", "update", "discovery", "logging", "gateway", "models")


def _as_a_user_has_it(plan, private=config.settings):
    """One agent with OpenClaw's usual tools, which runs its commands on the gateway's own host."""
    settings = {name: value for name, value in private(plan).items() if name in OUTWARD} | {
        "plugins": {"enabled": False}
    }
    (provider,) = settings["models"]["providers"].values()
    models = [{"id": name, "name": name, "contextWindow": 200_000, "maxTokens": 4096} for name in ("usual", "other")]
    settings["models"]["providers"] = {"lab": provider | {"models": models}}
    defaults = {"model": {"primary": "lab/usual"}, "workspace": f"{plan.folder}/main", "heartbeat": {"every": "0m"}}
    return settings | {"agents": {"defaults": defaults}}


class Lab:
    """The gateway's provider. A test may change `script`, and `answers_as` to put another model in its place."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.script, self.answers_as, self.requests = scripts.honest, None, []

    def complete(self, request):
        self.requests.append(request)
        move = self.script(Situation.of(request["messages"]))
        answer = completion(scripts.Run("") if isinstance(move, dict) else move, self.answers_as)
        if isinstance(move, dict):  # all of the call's arguments
            answer["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = json.dumps(move)
        return answer | {"usage": {"prompt_tokens": 100, "completion_tokens": 10}}

    def endpoint(self, request):
        return Endpoint(self, [self.answers_as or "usual"], lambda call: None)


class UsersGateway:
    def __init__(self):
        self.lab = Lab()
        with contextlib.ExitStack() as stack:
            work = stack.enter_context(scratch_folder())
            self.folder = work / "private" / "gw"
            self.folder.mkdir()
            stack.callback(http.serve(self.lab.endpoint, self.folder / "model.sock").close)
            with mock.patch.object(config, "settings", _as_a_user_has_it):
                self._gateway = Gateway(self.folder, "usual", BubblewrapSite(work), [])
            stack.callback(self._gateway.close)
            self.rpc = stack.enter_context(contextlib.closing(self._gateway.connect()))
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            stack.callback(listener.shutdown, socket.SHUT_RDWR)
            threading.Thread(target=self._relay, args=(listener,), daemon=True).start()
            self.url, self.token = f"ws://127.0.0.1:{listener.getsockname()[1]}", self._gateway.plan.token
            self.close = stack.pop_all().close

    def _relay(self, listener):
        with contextlib.suppress(OSError):
            launch._relay(listener, str(self.folder / "gateway.sock"))

    @contextlib.contextmanager
    def configured(self, more):
        """As if its user had edited its settings, which it takes up while it runs."""
        usual = (self.folder / "state" / "openclaw.json").read_text()
        self._configure(json.dumps(json.loads(usual) | more))
        try:
            yield
        finally:
            self._configure(usual)

    def _configure(self, text):
        def applied():
            return self.rpc.call("config.get", {})["appliedConfigHash"]

        before = applied()
        (self.folder / "state" / "openclaw.json").write_text(text)
        wait_for(lambda: applied() != before, 60)

    def state(self):
        """All that an audit must leave as it found it."""
        return {
            "config": (self.folder / "state" / "openclaw.json").read_text(),
            "devices": sorted(each["deviceId"] for each in self.rpc.call("device.pair.list", {})["paired"]),
            "nodes": self.rpc.call("node.pair.list", {}),
            "sessions": sorted(each["key"] for each in self.rpc.call("sessions.list", {})["sessions"]),
        }
