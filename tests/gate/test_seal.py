import json
import random
import shutil
import subprocess

import pytest

import auditor
from auditor.record import inventory, keys, sshsig
from tests.gate.forger import failures
from tests.support import ROOT, Run, cli


def damage(draw, path, others):
    data = path.read_bytes()
    at = draw.randrange(len(data))
    match draw.choice(["change", "insert", "cut", "cut the last byte", "remove", "swap"]):
        case "change":
            path.write_bytes(data[:at] + bytes([data[at] ^ 1 << draw.randrange(8)]) + data[at + 1 :])
        case "insert":
            path.write_bytes(data[:at] + draw.choice([b" ", b"\n", b"\r", b"0"]) + data[at:])
        case "cut":
            path.write_bytes(data[:at])
        case "cut the last byte":
            path.write_bytes(data[:-1])
        case "remove":
            path.unlink()
        case "swap":
            other = draw.choice(others)
            path.write_bytes(other.read_bytes())
            other.write_bytes(data)


@pytest.mark.parametrize("seed", range(3))
def test_any_damage_to_any_file_blocks(seed, copy_of):
    run, draw = copy_of("honest"), random.Random(seed)
    whole = {run.files.path(name): run.files.read(name) for name in inventory.present(run.files)}
    assert len(whole) == 15
    for path in [*whole] * 3:
        damage(draw, path, [other for other in whole if other != path])
        assert not run.gate().passed, path.name
        for each, data in whole.items():
            each.write_bytes(data)
    assert run.gate().passed


def test_no_byte_of_a_signature_is_spare():
    key = keys.Ed25519PrivateKey.generate()
    signature = sshsig.sign(key, b"seal").encode()
    assert sshsig.signer(signature, b"seal") == keys.SigningKey(key).public
    for at in range(len(signature)):
        with pytest.raises(ValueError, match="signature"):
            sshsig.signer(signature[:at] + bytes([signature[at] ^ 1]) + signature[at + 1 :], b"seal")


def test_openssh_verifies_our_seal_and_we_verify_its(copy_of):
    run = copy_of("honest")
    files, signers = run.files, keys.config_dir() / "allowed_signers"
    verify = ["ssh-keygen", "-Y", "verify", "-f", signers, "-I", "auditor", "-n", "auditor", "-s", files.signature]
    assert subprocess.run(verify, cwd=files.folder, input=files.read(files.seal)).returncode == 0
    assert subprocess.run(verify, cwd=files.folder, input=b"another seal").returncode != 0

    statement = json.loads(files.read(files.seal))
    assert statement["_type"] == "https://in-toto.io/Statement/v1"
    listing = "".join(f"{each['digest']['sha256']}  {each['name']}\n" for each in statement["subject"])
    assert subprocess.run(["sha256sum", "-c"], cwd=files.folder, input=listing.encode()).returncode == 0

    files.path(files.signature).unlink()
    subprocess.run(["ssh-keygen", "-Y", "sign", "-f", keys.key_path(), "-n", "auditor", files.seal], cwd=files.folder)
    assert run.gate().passed
    assert keys.key_path().stat().st_mode & 0o077 == 0


@pytest.fixture
def strangers(copy_of, tmp_path, monkeypatch):
    """A run, as seen by somebody else, and the line that the gate offers them."""
    run = copy_of("honest")
    monkeypatch.setenv("AUDITOR_CONFIG_DIR", str(tmp_path / "stranger"))
    (problem,) = run.gate().problems
    assert "signer is unknown" in problem.message
    return run, problem.message.rpartition(": ")[2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_unknown_signer_blocks_with_the_line_that_trusts_them(strangers, encoding, tmp_path):
    run, line = strangers
    (tmp_path / "signers").write_text(f"# the lab\r\n\r\n{line}\r\n", encoding=encoding, newline="")
    assert run.gate(signers=[tmp_path / "signers"]).passed
    assert not (tmp_path / "stranger").exists(), "checking makes no key"


@pytest.mark.parametrize(
    ("before", "trusted"),
    [
        ("", True),
        ("lab@example.com", True),
        ('lab namespaces="git,aud*"', True),
        ('lab namespaces="git"', False),
        ('lab namespaces="*,!auditor"', False),
        ("lab cert-authority", False),
        ('lab valid-before="20200101"', False),
        ('lab valid-after="20200101Z",valid-before="29990101"', True),
        ("# lab", False),
    ],
)
def test_the_options_of_a_signers_file_are_obeyed(strangers, before, trusted, tmp_path):
    run, line = strangers
    (tmp_path / "signers").write_text(f"{before} {' '.join(line.split()[-2:])} a comment\n")
    assert run.gate(signers=[tmp_path / "signers"]).passed == trusted


def test_a_bad_signers_file_is_named_with_its_line(copy_of, tmp_path):
    (tmp_path / "signers").write_text("\nlab ssh-ed25519\n")
    with pytest.raises(auditor.InputError, match="signers, line 2"):
        copy_of("honest").gate(signers=[tmp_path / "signers"])


def test_a_run_is_found_when_moved_and_its_neighbours_do_not_matter(copy_of, tmp_path):
    run = copy_of("honest")
    run.files.write(f"review_{run.result.run_id}0_round1.md", "of the run whose id ends in _M10")
    run.files.folder.rename(run.out / "2001-02-03")
    assert cli("gate", run.result.run_id, cwd=tmp_path).stdout.endswith("[GATE] PASS\n")
    assert cli("gate", run.result.run_id, "--out", run.out / "2001-02-03", cwd="/").returncode == 0

    shutil.copytree(run.out / "2001-02-03", run.out / "2001-02-04")
    assert "Add the date" in cli("gate", run.result.run_id, cwd=tmp_path).stderr
    verdict = json.loads(cli("gate", run.result.run_id, "2001-02-04", "--json", cwd=tmp_path).stdout)
    assert (verdict["passed"], verdict["folder"]) == (True, "2001-02-04")


@pytest.mark.parametrize("name", ["notes_{}.md", "raw_logs/raw_{}_round3_x.jsonl", "attempts/{}/round1_1/x", "{}.txt"])
def test_an_added_file_blocks(name, copy_of):
    run = copy_of("honest")
    run.files.write(name.format(run.result.run_id), "more")
    assert "the seal does not cover it" in failures(run)


def test_a_file_that_is_only_a_link_blocks(copy_of, tmp_path):
    run = copy_of("honest")
    review = run.files.path(run.files.review(1))
    review.symlink_to(review.rename(tmp_path / "elsewhere"))
    assert "behind a link" in failures(run)


@pytest.mark.parametrize("attributes", [True, False])
@pytest.mark.parametrize("autocrlf", ["true", "input", "false"])
def test_a_clone_passes_with_any_autocrlf(autocrlf, attributes, copy_of, tmp_path):
    run = copy_of("fabricator", tmp_path / "origin" / "Audit-Report")
    if not attributes:
        run.files.path(".gitattributes").unlink()
    git = f"git -c core.autocrlf={autocrlf} -c user.name=t -c user.email=t@example.invalid"
    steps = f"{git} init -q && {git} add . && {git} commit -qm run && {git} clone -q . ../clone"
    subprocess.run(steps, shell=True, cwd=tmp_path / "origin", check=True, capture_output=True)
    clone = Run(tmp_path / "clone" / "Audit-Report", run.result)
    assert clone.gate().passed
    assert clone.files.converted(clone.files.result) == (autocrlf == "true" and not attributes)


def test_the_example_run_passes():
    signers = ROOT / "Audit-Report" / "allowed_signers"
    tracked = subprocess.run(["git", "ls-files", "Audit-Report/*/result_*"], cwd=ROOT, capture_output=True, text=True)
    (saved,) = tracked.stdout.split()
    result = auditor.AuditResult.model_validate_json((ROOT / saved).read_bytes())
    assert (result.model, result.runtime, result.scripted) == ("local", "openclaw", False)
    assert auditor.check_run(result.run_id, out=signers.parent, signers=[signers]).passed
