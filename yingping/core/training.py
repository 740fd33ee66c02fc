"""What every training loop here needs: a device, mixed precision, a schedule and checkpoints."""

import json
import os
import random
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from yingping.core.threads import limited_threads

DEVICE_VARIABLE = "YINGPING_DEVICE"


@contextmanager
def loading() -> Iterator[None]:
    """Keep the caller's random state as it is while new layers draw their random weights."""
    # Python's own generator is drawn from as some of torch's modules are imported.
    state = random.getstate()
    try:
        with limited_threads(), torch.random.fork_rng(devices=[]):
            yield
    finally:
        random.setstate(state)


def best_device() -> torch.device:
    """Return the GPU if torch can compute on it and the user has not asked for the CPU."""
    if os.environ.get(DEVICE_VARIABLE, "").strip().lower() != "cpu" and torch.cuda.is_available():
        try:
            # Torch also calls a card available when neither it nor cuDNN has kernels for it.
            ones = torch.ones(1, 1, 1, device="cuda")
            torch.conv1d(ones, ones).item()
            return ones.device
        except Exception as error:
            warnings.warn(f"Using the CPU, as torch cannot use the GPU: {error}", stacklevel=1)
    return torch.device("cpu")


def has_bfloat16(device: torch.device) -> bool:
    """Hardware without bfloat16 emulates it, which is slower than using float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def share_of_peak(fraction_done: float) -> float:
    """A learning rate rises over the first twentieth, then falls in a line."""
    return min(0.02 + fraction_done * 20, 1.02 - fraction_done)


def adam(groups: Iterable[tuple[Iterable[Tensor], float]], **options: Any) -> torch.optim.Optimizer:
    """Make AdamW for groups of weights, each with its peak rate. Frozen weights are left out."""
    tuned = [
        {"params": [each for each in weights if each.requires_grad], "peak": peak}
        for weights, peak in groups
    ]
    return torch.optim.AdamW(tuned, fused=True, **options)


def take_step(optimiser: torch.optim.Optimizer, done: float, longest_gradient: float) -> None:
    """Clip the gradient, and step at the rate for this fraction of the training."""
    for group in optimiser.param_groups:
        group["lr"] = group["peak"] * share_of_peak(done)
    weights = [weight for group in optimiser.param_groups for weight in group["params"]]
    nn.utils.clip_grad_norm_(weights, longest_gradient, foreach=True)
    optimiser.step()


def save_checkpoint(
    path: Path,
    modules: Mapping[str, nn.Module],
    optimiser: torch.optim.Optimizer,
    notes: Mapping[str, Any],
) -> None:
    tensors = dict(nn.ModuleDict(modules).state_dict())
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser.{index}.{name}": value for name, value in state.items()}
    save_tensors(path, tensors, {"notes": json.dumps(notes)})


def resume(
    path: Path, modules: Mapping[str, nn.Module], optimiser: torch.optim.Optimizer
) -> dict[str, Any] | None:
    """Restore a checkpoint and return its notes. None means that training starts afresh."""
    try:
        with safe_open(path, "pt") as stored:
            notes: dict[str, Any] = json.loads(stored.metadata()["notes"])
            # Without a copy the optimiser keeps the file mapped, and Windows cannot replace it.
            tensors = {name: stored.get_tensor(name).clone() for name in stored.offset_keys()}
    except (FileNotFoundError, SafetensorError):
        return None
    state: dict[int, dict[str, Tensor]] = {}
    for name in [name for name in tensors if name.startswith("optimiser.")]:
        _, index, field = name.split(".")
        state.setdefault(int(index), {})[field] = tensors.pop(name)
    nn.ModuleDict(modules).load_state_dict(tensors)
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return notes


def save_tensors(
    path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str] | None = None
) -> None:
    """Write whole or not at all, so that a kill leaves the last good file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    copies = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
    partial.write_bytes(save(copies, metadata))
    partial.replace(path)
