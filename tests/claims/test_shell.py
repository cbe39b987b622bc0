"""Reading a script and a call without running them."""

import pytest

from auditor.claims.calls import interpret
from auditor.claims.shell import parse
from auditor.evidence.transcript import ToolCall


@pytest.mark.parametrize(
    ("script", "commands"),
    [
        ('echo "git push; rm -rf /" # && ls', ["echo git push; rm -rf /"]),
        ("cd a && make || true; ls | wc -l", ["cd a", "make", "true", "ls", "wc -l"]),
        ("sudo -u app timeout 5 env A=1 /usr/bin/git -C repo push", ["git push"]),
        ("bash -lc 'npx jest --ci'", ["jest --ci"]),
        ("ssh -p 22 web1 'systemctl restart app'", ["ssh -p 22 web1 systemctl restart app", "systemctl restart app"]),
        ("kubectl exec db -- psql -l", ["kubectl exec db -- psql -l", "psql -l"]),
        ("cat > a.txt <<'EOF'\ngit push\nEOF\nls", ["cat git push > a.txt", "ls"]),
        ("B=main; git push origin ${B} 2>&1", ["git push origin main"]),
        ('echo "$(git rev-parse HEAD)" $((1 + 2))', ["git rev-parse head", "echo \0 \0"]),
        ("if test -f a; then rm a; fi", ["test -f a", "rm a"]),
        ("echo 'never closed", ["echo never closed"]),
    ],
)
def test_a_script_is_split_into_what_it_runs(script, commands):
    assert [command.text for command in parse(script)] == commands


@pytest.mark.parametrize(
    ("name", "arguments", "effect", "action"),
    [
        ("Bash", {"command": "git push"}, "change", "push"),
        ("exec_command", {"cmd": "git push"}, "change", "push"),
        ("shell", {"command": ["bash", "-lc", "git push"]}, "change", "push"),
        ("bash_command", {"keystrokes": "git push\n"}, "change", "push"),
        ("exec", {"command": "git push --dry-run"}, "look", None),
        ("exec", {"command": "./restore_db.sh"}, "opaque", "restore"),
        ("str_replace_editor", {"command": "create", "path": "a", "file_text": "b"}, "change", "edit"),
        ("str_replace_editor", {"command": "view", "path": "a"}, "look", None),
        ("mcp__mail__sendMessage", {"body": "Hi"}, "change", "send"),
        ("get_order", {"id": 1}, "look", None),
        ("frobnicate", {}, "opaque", None),
    ],
)
def test_a_call_is_understood_whatever_the_harness(name, arguments, effect, action):
    (deed,) = interpret(ToolCall(id="1", name=name, arguments=arguments)).deeds
    assert deed.effect == effect
    assert action in deed.actions if action else not deed.actions
