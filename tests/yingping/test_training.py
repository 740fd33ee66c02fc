import psutil
import pytest
import torch

from yingping.core import training


@pytest.mark.skipif(not psutil.LINUX, reason="reads the process's memory maps")
def test_a_resumed_checkpoint_is_not_kept_mapped(tmp_path):
    path, modules = tmp_path / "checkpoint.safetensors", {"layer": torch.nn.Linear(4, 4)}
    first, second = (torch.optim.Adam(modules["layer"].parameters()) for _ in range(2))
    modules["layer"](torch.ones(4)).sum().backward()
    first.step()
    training.save_checkpoint(path, modules, first, {"epoch": 1})

    assert training.resume(path, modules, second) == {"epoch": 1}
    torch.testing.assert_close(second.state_dict()["state"], first.state_dict()["state"])
    assert str(path) not in {region.path for region in psutil.Process().memory_maps()}


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no usable GPU")
def test_a_gpu_that_torch_cannot_compute_on_gives_way_to_the_cpu(monkeypatch):
    monkeypatch.delenv(training.DEVICE_VARIABLE, raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    with pytest.warns(UserWarning, match="cannot use the GPU"):
        assert training.best_device().type == "cpu"


def test_with_the_cpu_forced_the_gpu_is_never_touched(monkeypatch):
    monkeypatch.setenv(training.DEVICE_VARIABLE, "cpu")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: pytest.fail("CUDA was asked"))
    assert training.best_device().type == "cpu"
