"""install.py's choices, with its commands recorded and not run, and a clone as Windows makes it."""

import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

import install

CHECKOUT = Path(__file__).parents[1]
USUAL = {
    "arguments": ["dev"],
    "macos": "14.0",
    "libc": ("glibc", "2.28"),
    "windows": "win-amd64",
    "long_paths": True,
}


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Runs the script on a described machine, and gives the commands that it ran."""
    (tmp_path / "constraints.txt").write_text("torch==2.5.0\n", encoding="utf-8")
    monkeypatch.setattr(install, "ROOT", tmp_path)
    monkeypatch.delenv(install.INDEX_VARIABLE, raising=False)

    def run(platform="linux", version=(3, 12), gpu=False, fails=lambda command: False, **facts):
        facts = USUAL | {"chip": "arm64" if platform == "darwin" else "x86_64"} | facts
        monkeypatch.setattr("sys.argv", ["install.py", *facts["arguments"]])
        described = SimpleNamespace(
            machine=lambda: facts["chip"],
            mac_ver=lambda: (facts["macos"],),
            libc_ver=lambda: facts["libc"],
            get_platform=lambda: facts["windows"],
        )
        monkeypatch.setattr(install, "platform", described)
        monkeypatch.setattr(install, "sysconfig", described)
        monkeypatch.setattr(install, "has_long_paths", lambda: facts["long_paths"])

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
    with pytest.raises(SystemExit, match=r"(?s)install failed.*pip config set global.index-url"):
        machine(fails=lambda command: "--editable" in command)
    assert not list(install.ROOT.glob("open-yingping.*"))


def test_a_user_gets_an_ordinary_install_with_its_progress_shown(machine):
    project = machine(arguments=[])[-1]
    assert project.endswith("pip install --constraint constraints.txt .[demo]")


def test_a_chinese_folder_on_windows_is_never_linked_to(machine, tmp_path, monkeypatch):
    monkeypatch.setattr(install, "ROOT", tmp_path / "影评")
    link = tmp_path / "影评/.venv/Lib/site-packages/_editable_impl_yingping.pth"
    link.parent.mkdir(parents=True)
    link.touch()
    assert machine("win32")[-1].endswith("constraints.txt .[dev]") and not link.exists()
    launcher = (tmp_path / "影评/open-yingping.bat").read_bytes()
    assert launcher.isascii() and b"yingping.exe app" in launcher


@pytest.mark.parametrize(
    ("facts", "need"),
    [
        ({"platform": "darwin", "chip": "x86_64"}, "Apple silicon"),
        ({"platform": "darwin", "macos": "13.6.1"}, "macOS 14"),
        ({"platform": "win32", "windows": "win-arm64"}, "x64"),
        ({"platform": "win32", "windows": "win32"}, "64-bit"),
        ({"libc": ("glibc", "2.17")}, "glibc 2.28"),
        ({"libc": ("", "")}, "glibc 2.28"),
        ({"chip": "loongarch64"}, "x86-64"),
    ],
)
def test_a_machine_with_no_torch_is_told_so_before_anything_is_done(machine, facts, need):
    with pytest.raises(SystemExit, match=need):
        machine(**facts)
    assert machine.commands == []


def test_a_path_too_long_for_windows_is_refused_unless_long_paths_are_on(machine, monkeypatch):
    monkeypatch.setattr(install, "LONGEST_WINDOWS_FOLDER", len(str(install.ROOT)) - 1)
    with pytest.raises(SystemExit, match="Move the folder"):
        machine("win32", long_paths=False)
    assert machine.commands == []
    assert machine("win32", long_paths=True) and machine("linux", long_paths=False)


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
@pytest.mark.parametrize("platform", ["darwin", "linux"])
def test_the_launcher_runs_the_app_in_the_projects_folder(machine, tmp_path, monkeypatch, platform):
    root = tmp_path / "我的 影评"
    monkeypatch.setattr(install, "ROOT", root)
    (root / ".venv/bin").mkdir(parents=True)
    (root / ".venv/bin/yingping").write_text('#!/bin/sh\necho "$@" > started')
    (root / ".venv/bin/yingping").chmod(0o755)
    machine(platform, gpu=True)
    (launcher,) = root.glob("open-yingping.*")
    if platform == "darwin":
        subprocess.run([launcher], cwd=tmp_path, check=True)
    else:
        entry = dict(line.split("=", 1) for line in launcher.read_text("utf-8").splitlines()[1:])
        subprocess.run(entry["Exec"].split(), cwd=entry["Path"], check=True)
    assert (root / "started").read_text() == "app\n"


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
