"""Where networks run, and how to make them repeat there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@contextmanager
def exact() -> Iterator[None]:
    """Keep cuDNN from trading a result's last digits, or its repeatability, for speed."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
        yield


def mixed_precision(wanted: bool) -> torch.autocast:
    """bfloat16 needs no loss scaling. A GPU that lacks it, or a CPU, keeps full precision."""
    able = device().type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device().type, torch.bfloat16, enabled=wanted and able)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Leaves the caller's random state as it was."""
    # On CUDA, fused attention adds up its gradients in no fixed order.
    attention = sdpa_kernel(SDPBackend.MATH) if device().type == "cuda" else nullcontext()
    with exact(), attention, torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(seed)
        yield
