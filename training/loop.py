"""The loop that the networks are trained by. It saves as it goes, and takes up where it stopped."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

T = TypeVar("T")

_SAVE_STEPS = 100


def save(network: nn.Module, path: Path) -> None:
    save_file({name: value.half().contiguous() for name, value in network.state_dict().items()}, path)


def load(network: nn.Module, path: Path) -> None:
    network.load_state_dict(load_file(path))


def train(network: nn.Module, batches: Sequence[T], loss_of: Callable[[T], Tensor], rate: float, result: Path) -> None:
    """Make one pass over the batches, at a rate that rises and then falls to nothing."""
    optimiser = torch.optim.AdamW(network.parameters(), rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    progress, first = result.with_suffix(".progress"), 0
    if progress.exists():
        first, weights, moments = torch.load(progress)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    began, losses = time.monotonic(), []
    for step in range(first, len(batches)):
        optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 40, 1, 1.6 * (1 - step / len(batches)))
        loss = loss_of(batches[step])
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if (step + 1) % _SAVE_STEPS == 0:
            torch.save((step + 1, network.state_dict(), optimiser.state_dict()), progress)
            mean, minutes = sum(losses) / len(losses), (time.monotonic() - began) / 60
            print(f"{result.stem}: step {step + 1} of {len(batches)}, loss {mean:.3f}, {minutes:.1f} min", flush=True)
            losses = []
    save(network, result)
    progress.unlink(missing_ok=True)
