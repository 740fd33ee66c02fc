"""install.py's choices, with its commands recorded and not run, and a clone as Windows makes it."""

import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

import install

CHECKOUT = Path(__file__).parents[1]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Runs the script on a described machine, and gives the commands that it ran."""
    (tmp_path / "constraints.txt").write_text("torch==2.5.0\n", encoding="utf-8")
    monkeypatch.setattr(install, "ROOT", tmp_path)
    monkeypatch.delenv(install.INDEX_VARIABLE, raising=False)
    monkeypatch.setattr("sys.argv", ["install.py", "dev"])

    def run(platform="linux", version=(3, 12), gpu=False, fails=lambda command: False):
        def succeeds(command, quiet=False):
            run.commands.append(" ".join(command))
            return not fails(run.commands[-1])

        def leave(message):
            raise SystemExit(message)

        system = SimpleNamespace(
            platform=platform, version_info=version, executable="py", exit=leave
        )
        monkeypatch.setattr(install, "sys", system)
        monkeypatch.setattr(install, "succeeds", succeeds)
        monkeypatch.setattr(install, "has_nvidia_gpu", lambda: gpu)
        install.main()
        return run.commands

    run.commands = []
    return run


def test_the_cpu_build_comes_from_the_configured_index_where_that_has_it(machine):
    venv, torch, project = machine()
    assert "-m venv" in venv
    assert torch.endswith("--no-deps torch==2.5.0+cpu")
    assert project.endswith("--constraint constraints.txt --editable .[dev]")


def test_pytorchs_index_is_asked_second_and_for_torch_alone(machine):
    *_, torch, project = machine(fails=lambda command: command.endswith("+cpu"))
    assert torch.endswith(f"--index-url {install.CPU_INDEX}")
    assert "--no-deps" in torch
    assert "index" not in project.partition(" install ")[2]


def test_with_no_second_index_no_other_host_is_asked(machine, monkeypatch, capsys):
    monkeypatch.setenv(install.INDEX_VARIABLE, "")
    commands = machine(fails=lambda command: "+cpu" in command)
    assert not any("--index-url" in command for command in commands)
    assert "--editable" in commands[-1]
    assert "3 GB" in capsys.readouterr().out


@pytest.mark.parametrize("kind", [{"gpu": True}, {"platform": "win32"}, {"platform": "darwin"}])
def test_other_machines_take_the_usual_build(machine, kind):
    _, project = machine(**kind)
    assert "--editable" in project
    assert ("Scripts" in project) == (kind.get("platform") == "win32")


@pytest.mark.parametrize("version", [(3, 10), (3, 14)])
def test_an_unsupported_python_is_refused_before_anything_is_done(machine, version):
    with pytest.raises(SystemExit, match=rf"3\.11 to 3\.13, and this is 3\.{version[1]}"):
        machine(version=version)
    assert machine.commands == []


def test_an_existing_environment_is_judged_by_its_own_python(machine, tmp_path):
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/python").touch()
    (tmp_path / ".venv/pyvenv.cfg").write_text("version = 3.14.0\n", encoding="utf-8")
    with pytest.raises(SystemExit, match=r"this is 3\.14\. Delete"):
        machine()
    (tmp_path / ".venv/pyvenv.cfg").write_text("version = 3.12.1\n", encoding="utf-8")
    assert not any("-m venv" in command for command in machine(version=(3, 14)))


def test_a_failed_install_is_a_failure(machine):
    with pytest.raises(SystemExit, match="install failed"):
        machine(fails=lambda command: "--editable" in command)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_clone_with_autocrlf_keeps_every_byte(tmp_path):
    def git(*arguments):
        command = ["git", "-c", "core.autocrlf=true", *arguments]
        subprocess.run(command, cwd=origin, check=True, capture_output=True)

    origin, clone = tmp_path / "origin", tmp_path / "clone"
    files = [path for name in ("yingping", "tests") for path in (CHECKOUT / name).rglob("*")]
    files += [CHECKOUT / name for name in (".gitattributes", "Makefile", ".ci/run")]
    contents = {
        path.relative_to(CHECKOUT): path.read_bytes()
        for path in files
        if path.is_file() and path.suffix != ".pyc" and path.stat().st_size < 1 << 20
    }
    contents[Path("tests/line_ends.csv")] = b"a\r\nb\r\n"
    for name, content in contents.items():
        (origin / name).parent.mkdir(parents=True, exist_ok=True)
        (origin / name).write_bytes(content)
    git("init")
    git("add", ".")
    git("checkout-index", "--all", f"--prefix={clone.as_posix()}/")

    assert [
        name for name, content in contents.items() if (clone / name).read_bytes() != content
    ] == []
