"""Install yingping into .venv, on any system: `python install.py [EXTRA]`.

EXTRA is `demo` (the default), `dev` for the tests, or another of pyproject.toml's extras.
This file must run on an old Python too, to say that it is too old.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
OLDEST, NEWEST = (3, 11), (3, 13)
INDEX_VARIABLE = "YINGPING_TORCH_INDEX"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def main() -> None:
    parser = argparse.ArgumentParser(description="Install yingping into .venv.")
    parser.add_argument("extra", nargs="?", default="demo", help="demo (the default), or dev")
    extra = parser.parse_args().extra

    python = environment(ROOT / ".venv")
    pip = [str(python), "-m", "pip", "install", "--quiet"]
    # Only on Linux does torch's usual build bring CUDA.
    if sys.platform == "linux" and not has_nvidia_gpu():
        install_cpu_torch(pip)
    say("Installing yingping and its libraries. This takes a few minutes.")
    if not succeeds([*pip, "--constraint", "constraints.txt", "--editable", f".[{extra}]"]):
        sys.exit("The install failed; pip's message is above. Run this again to go on.")
    say(f"Installed. The command is {python.with_name('yingping').relative_to(ROOT)}")


def environment(folder: Path) -> Path:
    """The virtual environment's Python. The environment is made if there is none."""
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
            f"`py -{newest} install.py`."
        )


def has_nvidia_gpu() -> bool:
    return bool(shutil.which("nvidia-smi")) and succeeds(["nvidia-smi", "-L"], quiet=True)


def install_cpu_torch(pip: "list[str]") -> None:
    """From pip's own index if that has it, else from PyTorch's, else leave it to pip."""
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
    output = subprocess.DEVNULL if quiet else None
    return subprocess.call(command, cwd=str(ROOT), stdout=output, stderr=output) == 0


def say(message: str) -> None:
    print(message, flush=True)


if __name__ == "__main__":
    main()
