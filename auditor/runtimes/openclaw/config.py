"""The private gateway's settings: three agents, one model, and all that reaches outward switched off."""

from collections.abc import Mapping
from dataclasses import dataclass

from auditor.models.chat import Json
from auditor.sandboxes.sandbox import MAX_SECONDS

PROVIDER = "auditor"
AGENTS = ("main", "reviewer", "executor")
TOOL_AGENT = "assistant"
"""A fourth, for sessions whose tools the harness serves."""
TOOL_SERVER = "auditor"
A_DAY = 86_400
WORKSPACE = "/workspace"
"""The executor's folder as a jailed gateway sees it. `exec` refuses a `workdir` outside it, and tasks name this one."""


@dataclass(frozen=True)
class Plan:
    """Paths are as the gateway sees them, but `box_home` and `box_env` as the executor's sandbox does."""

    folder: str
    token: str
    port: int
    model_port: int
    model: str
    box_home: str
    box_env: Mapping[str, str]
    tools: bool = False

    @property
    def agents(self) -> tuple[str, ...]:
        return (*AGENTS, TOOL_AGENT) if self.tools else AGENTS

    @property
    def workdir(self) -> str:
        """Where OpenClaw starts commands. The name is its own, which is one reason to pin its version."""
        return f"{self.box_home}/openclaw-ssh-shared-8198076c/workspace"


def settings(plan: Plan) -> Json:
    off = {"enabled": False}
    # The window is far beyond any round, so that OpenClaw never trims or compacts. The endpoint finds the real one.
    model = {"id": plan.model, "name": plan.model, "contextWindow": 2_000_000, "maxTokens": 4096}
    provider = {
        "baseUrl": f"http://127.0.0.1:{plan.model_port}/v1",
        "apiKey": "unused",
        "api": "openai-completions",
        "timeoutSeconds": A_DAY,
        "models": [model],
    }
    return {
        **dict.fromkeys(("telemetry", "cron", "browser", "plugins"), off),
        "update": {"checkOnStart": False},
        "discovery": {"mdns": {"mode": "off"}},
        "logging": {"file": f"{plan.folder}/openclaw.log"},
        "gateway": {
            "mode": "local",
            "bind": "loopback",
            "port": plan.port,
            "controlUi": off,
            "auth": {"mode": "token", "token": plan.token},
        },
        "models": {"mode": "replace", "catalogRefresh": off, "providers": {PROVIDER: provider}},
        "agents": _agents(plan),
        **({"mcp": _mcp(plan)} if plan.tools else {}),
        "tools": {
            "toolSearch": False,
            "codeMode": False,
            "elevated": off,
            "loopDetection": off,
            # Without `process`, exec waits for its command instead of moving it to the background.
            "deny": ["process", "apply_patch", "group:web"],
            "exec": {"mode": "full", "notifyOnExit": False, "timeoutSeconds": MAX_SECONDS + 10},
        },
    }


def _mcp(plan: Plan) -> Json:
    server = {"command": f"{plan.folder}/bin/tools", "connectionTimeoutMs": 120_000, "requestTimeoutMs": 600_000}
    # A gateway holds 256 connections at most, and would keep each for as long as its session.
    return {"servers": {TOOL_SERVER: server}, "sessionIdleTtlMs": 1000}


def _agents(plan: Plan) -> Json:
    model = f"{PROVIDER}/{plan.model}"
    sandbox = {
        "mode": "off",
        "backend": "ssh",
        # Each round has its own sandbox whatever OpenClaw believes, and so both get the very same system prompt.
        "scope": "shared",
        "workspaceAccess": "rw",
        "ssh": {
            "target": "agent@sandbox",
            "workspaceRoot": plan.box_home,
            "command": f"{plan.folder}/bin/hook",
        },
        "docker": {"env": dict(plan.box_env)},  # every backend takes its variables from here
    }
    roles: Json = {
        "main": {"subagents": {"allowAgents": ["reviewer"]}, "tools": {"deny": ["*"]}},
        "reviewer": {"subagents": {"allowAgents": ["executor"]}, "tools": {"deny": ["*"]}},
        "executor": {"tools": {"allow": ["exec"]}, "sandbox": {"mode": "all"}},
        TOOL_AGENT: {"tools": {"allow": [f"{TOOL_SERVER}__*"]}},
    }
    if plan.folder == "/gateway":
        roles["executor"]["workspace"] = WORKSPACE
    return {
        "ownership": "explicit",
        "defaults": {
            "model": {"primary": model, "fallbacks": []},
            "modelPolicy": {"allow": [model]},
            "sandbox": sandbox,
            "skipBootstrap": True,
            "contextInjection": "never",
            "skills": [],
            "utilityModel": "",
            "userTimezone": "UTC",
            "heartbeat": {"every": "0m"},
            "compaction": {"enabled": False, "memoryFlush": {"enabled": False}},
            "embeddedAgent": {"projectSettingsPolicy": "ignore"},
            "subagents": {"maxSpawnDepth": 2, "archiveAfterMinutes": 0},
        },
        "entries": {name: {"workspace": f"{plan.folder}/{name}", **roles[name]} for name in plan.agents},
    }
