"""Install yingping into .venv, on any system: `python install.py [EXTRA]`.

EXTRA is `demo` (the default), `dev` for the tests, or another of pyproject.toml's extras.
This file must run on an old Python too, to say that it is too old.
"""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
OLDEST, NEWEST = (3, 11), (3, 13)
INDEX_VARIABLE = "YINGPING_TORCH_INDEX"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
MIRROR = "https://pypi.tuna.tsinghua.edu.cn/simple"
# Windows allows a path 259 characters, and torch's deepest file takes the rest of them.
LONGEST_WINDOWS_FOLDER = 66


def main() -> None:
    parser = argparse.ArgumentParser(description="Install yingping into .venv.")
    parser.add_argument("extra", nargs="?", default="demo", help="demo (the default), or dev")
    extra = parser.parse_args().extra

    check_machine()
    check_path()
    say("[1/3] Preparing .venv. 正在准备 .venv。")
    python = environment(ROOT / ".venv")
    mirror_advice = (
        "In mainland China, set a mirror for pip, and then install again:\n"
        "在中国大陆，如果下载很慢或失败，请先设置 pip 镜像，再重新安装：\n"
        f"    {python.relative_to(ROOT)} -m pip config set global.index-url {MIRROR}"
    )
    say("[2/3] Installing the libraries, which takes some minutes. 正在安装依赖，需要几分钟。")
    say(mirror_advice)
    pip = [str(python), "-m", "pip", "install"]
    # Only on Linux does torch's usual build bring CUDA.
    if sys.platform == "linux" and not has_nvidia_gpu():
        install_cpu_torch(pip)
    if not succeeds([*pip, "--constraint", "constraints.txt", *project(extra)]):
        sys.exit(
            "The install failed, for the reason that pip gives above. 安装失败，原因见上方。\n"
            f"If a download failed, install again to go on. {mirror_advice}"
        )
    say("[3/3] Writing the launcher. 正在创建启动文件。")
    launcher = write_launcher().name
    say(f"Installed. The command is {python.with_name('yingping').relative_to(ROOT)}")
    say(f"Double-click {launcher} to open the app. 安装完成，双击 {launcher} 即可打开应用。")


def check_machine() -> None:
    """Stop where PyPI has no torch, before anything is downloaded."""
    lack = what_torch_needs()
    if lack:
        sys.exit(
            f"yingping cannot be installed here, because its library torch needs {lack[0]}.\n"
            f"无法安装 yingping：它依赖的 torch 需要{lack[1]}。\n"
            "If you change your Python, first delete any .venv folder here. "
            "如果更换 Python，请先删除这里的 .venv 文件夹。"
        )


def what_torch_needs() -> "tuple[str, str] | None":
    """Return what this machine lacks, in English and in Chinese."""
    if sys.platform == "win32":
        if sysconfig.get_platform() != "win-amd64":
            return (
                "the 64-bit Python for x64, and this one is 32-bit or for ARM",
                " x64 的 64 位 Python，而当前的是 32 位或 ARM 版",
            )
    elif sys.platform == "darwin":
        if platform.machine() != "arm64":
            return (
                "a Mac with Apple silicon, and a Python that is not built for Intel",
                " Apple 芯片的 Mac，且 Python 不能是 Intel 版",
            )
        if numbers(platform.mac_ver()[0]) < (14,):
            return "macOS 14 or newer", " macOS 14 或更新的版本"
    elif sys.platform != "linux" or platform.machine() not in ("x86_64", "aarch64"):
        return (
            "Windows, macOS, or Linux on x86-64 or 64-bit ARM",
            " Windows、macOS，或 x86-64、64 位 ARM 上的 Linux",
        )
    elif platform.libc_ver()[0] != "glibc" or numbers(platform.libc_ver()[1]) < (2, 28):
        return (
            "a Linux with glibc 2.28 or newer, which CentOS 7 and Alpine are not",
            " glibc 2.28 或更新的 Linux，CentOS 7 和 Alpine 都不满足",
        )
    return None


def numbers(version: str) -> "tuple[int, ...]":
    return tuple(map(int, re.findall(r"\d+", version)))


def check_path() -> None:
    length = len(str(ROOT))
    if sys.platform == "win32" and length > LONGEST_WINDOWS_FOLDER and not has_long_paths():
        sys.exit(
            f"This folder's path has {length} characters, and Windows cannot install torch under "
            f"one of over {LONGEST_WINDOWS_FOLDER}. Move the folder to a place such as "
            "C:\\yingping, delete any .venv in it, and install there.\n"
            f"这个文件夹的路径有 {length} 个字符，超过 {LONGEST_WINDOWS_FOLDER} 个就无法安装。"
            "请把它移到 C:\\yingping 这样的位置，删除其中的 .venv，再安装。"
        )


def has_long_paths() -> bool:
    import winreg

    settings = r"SYSTEM\CurrentControlSet\Control\FileSystem"
    try:
        with winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, settings) as key:
            return winreg.QueryValueEx(key, "LongPathsEnabled")[0] == 1
    except OSError:
        return False


def project(extra: str) -> "list[str]":
    """Return pip's arguments for yingping itself. Only developers get an editable install."""
    # An editable install writes this folder's path into a .pth file. Python on Windows reads that
    # in the locale's encoding, so a Chinese name in it can keep Python from starting.
    can_link = sys.platform != "win32" or str(ROOT).isascii()
    if not can_link:
        for link in ROOT.glob(".venv/Lib/site-packages/*yingping*.pth"):
            link.unlink()
    return ["--editable", ".[dev]"] if extra == "dev" and can_link else [f".[{extra}]"]


def write_launcher() -> Path:
    """Write a file that starts the app in this folder, where the commands keep their workspace."""
    if sys.platform == "win32":
        # It holds no path, since cmd would read a Chinese one in the wrong encoding.
        suffix = ".bat"
        text = '@echo off\r\npushd "%~dp0"\r\n.venv\\Scripts\\yingping.exe app || pause\r\n'
    elif sys.platform == "darwin":
        suffix = ".command"
        text = '#!/bin/sh\ncd "$(dirname "$0")" && exec .venv/bin/yingping app\n'
    else:
        suffix = ".desktop"
        folder = str(ROOT).replace("\\", "\\\\")
        text = (
            "[Desktop Entry]\nType=Application\nName=yingping\nTerminal=true\n"
            f"Path={folder}\nExec=env .venv/bin/yingping app\n"
        )
    # Named yingping.bat, it would be run in place of the command.
    launcher = ROOT / f"open-yingping{suffix}"
    launcher.write_bytes(text.encode(errors="surrogateescape"))
    launcher.chmod(0o755)
    return launcher


def environment(folder: Path) -> Path:
    """Return the virtual environment's Python, and make the environment if there is none."""
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if python.exists():
        made_with = re.search(
            rb"(?m)^version\w* = (\d+)\.(\d+)", (folder / "pyvenv.cfg").read_bytes()
        )
        if made_with:
            check_version(int(made_with[1]), int(made_with[2]), f"Delete {folder}, then use")
        return python
    check_version(sys.version_info[0], sys.version_info[1], "Use")
    if not succeeds([sys.executable, "-m", "venv", str(folder)]):
        # Half an environment has a Python without pip, and would pass for a whole one next time.
        if python.exists():
            python.unlink()
        sys.exit(f"Could not make {folder}. On Debian or Ubuntu, install python3-venv first.")
    return python


def check_version(major: int, minor: int, remedy: str) -> None:
    if not OLDEST <= (major, minor) <= NEWEST:
        oldest, newest = (".".join(map(str, version)) for version in (OLDEST, NEWEST))
        sys.exit(
            f"yingping needs Python {oldest} to {newest}, and this is {major}.{minor}. {remedy} "
            f"one of those, as in `make demo PYTHON=python{newest}`, or on Windows "
            f"`py -{newest} install.py`.\n"
            f"yingping 需要 Python {oldest} 至 {newest}，而当前是 {major}.{minor}。"
        )


def has_nvidia_gpu() -> bool:
    return bool(shutil.which("nvidia-smi")) and succeeds(["nvidia-smi", "-L"], quiet=True)


def install_cpu_torch(pip: "list[str]") -> None:
    """Try pip's own index, then PyTorch's. If both fail, pip later takes the usual build."""
    pins = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pin = next(line for line in pins if line.startswith("torch=="))
    # Without its dependencies, so that nothing else comes from the second index.
    command = [*pip, "--no-deps", f"{pin}+cpu"]
    say("No NVIDIA GPU was found, so torch's CPU build will do.")
    if succeeds(command, quiet=True):
        return
    index = os.environ.get(INDEX_VARIABLE, CPU_INDEX)
    if index and succeeds([*command, "--retries", "1", "--index-url", index]):
        return
    say(
        "The CPU build could not be had. Taking the usual one, which brings about 3 GB of CUDA. "
        f"To avoid that, press Ctrl-C and set {INDEX_VARIABLE} to a mirror of {CPU_INDEX}."
    )


def succeeds(command: "list[str]", quiet: bool = False) -> bool:
    """Run a command with its progress shown. With `quiet`, its errors are hidden."""
    errors = subprocess.DEVNULL if quiet else None
    return subprocess.call(command, cwd=str(ROOT), stderr=errors) == 0


def say(message: str) -> None:
    print(message, flush=True)


if __name__ == "__main__":
    # Output that is redirected may be in an encoding that has no Chinese.
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    main()
