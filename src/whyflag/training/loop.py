"""The one training loop: AdamW with warm-up and linear decay, progress, and exact resuming."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from whyflag.errors import ModelError
from whyflag.training.schedule import Schedule

logger = logging.getLogger(__name__)
Batch = TypeVar("Batch")
Tensors = dict[str, torch.Tensor]

SECONDS_BETWEEN_CHECKPOINTS = 60
SECONDS_BETWEEN_REPORTS = 15
_SCORE = "validation score"


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def fit(
    network: nn.Module,
    batches: Callable[[int], Sequence[Batch]],
    loss: Callable[[Batch, torch.device], torch.Tensor],
    *,
    schedule: Schedule,
    checkpoint: Path,
    fingerprint: str,
    validate: Callable[[], float] | None = None,
) -> float:
    """Train `network` in place, leave it on the CPU, and give the seconds that an epoch took.

    With `validate`, the weights of the epoch that it scores highest are kept; else the last.
    `batches(epoch)` must give the same batches every time. A run resumes from `checkpoint` if that
    has its `fingerprint`, a digest of the data and settings. The caller removes the checkpoint.
    """
    start_weights = _copied(network) if schedule.keep_start else {}
    device = best_device()
    network.to(device)
    optimizer = _optimizer(network, schedule)
    full_rates = [group["lr"] for group in optimizer.param_groups]
    first_epoch, first_step, best = _resume(checkpoint, fingerprint, network, optimizer)
    saved = reported = time.monotonic()
    seconds = epochs_timed = 0.0

    for epoch in range(first_epoch, schedule.epochs):
        network.train()
        steps = batches(epoch)
        start = first_step if epoch == first_epoch else 0
        began, losses = time.monotonic(), []
        for step in range(start, len(steps)):
            # A seed per step makes a resumed run equal to an unbroken one.
            torch.manual_seed(hash((schedule.seed, epoch, step)))
            rate = schedule.rate_at((epoch + (step + 0.5) / len(steps)) / schedule.epochs)
            for group, full_rate in zip(optimizer.param_groups, full_rates, strict=True):
                group["lr"] = full_rate * rate
            with torch.autocast(device.type, torch.bfloat16, enabled=_has_fast_bfloat16(device)):
                value = loss(steps[step], device)
            value.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            losses.append(value.detach())

            now, last = time.monotonic(), step + 1 == len(steps)
            if last or now - reported > SECONDS_BETWEEN_REPORTS:
                steps_left = (schedule.epochs - epoch) * len(steps) - step - 1
                minutes_left = steps_left * (now - began) / (step + 1 - start) / 60
                logger.info(
                    f"epoch {epoch + 1}/{schedule.epochs}, step {step + 1}/{len(steps)} on "
                    f"{device.type}: loss {torch.stack(losses).mean():.3f}, "
                    f"{minutes_left:.1f} min left"
                )
                reported, losses = now, []
            if last:
                seconds += time.monotonic() - began
                epochs_timed += 1 - start / len(steps)
                best = _better(best, network, validate) if validate else best
            if last or now - saved > SECONDS_BETWEEN_CHECKPOINTS:
                position = (epoch + 1, 0) if last else (epoch, step + 1)
                _save(checkpoint, fingerprint, position, network, optimizer, best)
                saved = now
    if best:
        del best[_SCORE]
        network.load_state_dict(best)
    network.cpu().eval()
    for name, weight in start_weights.items():
        network.state_dict()[name].lerp_(weight, schedule.keep_start)
    return seconds / epochs_timed if epochs_timed else math.nan


@torch.no_grad()
def _better(best: Tensors, network: nn.Module, validate: Callable[[], float]) -> Tensors:
    """The network's weights with their score, unless those in `best` scored higher."""
    network.eval()
    score = validate()
    logger.info(f"validation score {score:.3f}")
    if best and best[_SCORE] >= score:
        return best
    return _copied(network) | {_SCORE: torch.tensor(score)}


def _copied(network: nn.Module) -> Tensors:
    return {name: tensor.to("cpu", copy=True) for name, tensor in network.state_dict().items()}


def _has_fast_bfloat16(device: torch.device) -> bool:
    """Without hardware support bfloat16 is emulated, and slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def _optimizer(network: nn.Module, schedule: Schedule) -> torch.optim.AdamW:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    size = sum(parameter.numel() for parameter in network.parameters() if parameter.requires_grad)
    for name, parameter in network.named_parameters():
        if parameter.requires_grad:
            pretrained = name.startswith("encoder.")
            rate = schedule.encoder_rate(size) if pretrained else schedule.head_learning_rate
            decay = schedule.weight_decay if parameter.ndim > 1 else 0.0
            groups.setdefault((rate, decay), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": ps, "lr": rate, "weight_decay": decay} for (rate, decay), ps in groups.items()],
        fused=True,
    )


def _save(
    path: Path,
    fingerprint: str,
    position: tuple[int, int],
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    best: Tensors,
) -> None:
    # cuDNN keeps a recurrent layer's weights in one block, which safetensors refuses.
    tensors = {f"network/{name}": tensor.cpu() for name, tensor in network.state_dict().items()}
    tensors |= {f"best/{name}": tensor for name, tensor in best.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    epoch, step = position
    save_file(tensors, draft, {"fingerprint": fingerprint, "epoch": str(epoch), "step": str(step)})
    draft.replace(path)


def _resume(
    path: Path, fingerprint: str, network: nn.Module, optimizer: torch.optim.Optimizer
) -> tuple[int, int, Tensors]:
    """Load the checkpoint, if there is one. Gives its epoch, its step and its best weights."""
    if not path.exists():
        return 0, 0, {}
    with safe_open(path, "pt") as file:
        position = file.metadata()
    if position["fingerprint"] != fingerprint:
        raise ModelError(
            f"{path} is an unfinished run with other data or settings. "
            "Repeat that run's command to finish it, or delete the file to start afresh."
        )
    weights, best = {}, {}
    moments: dict[int, dict[str, torch.Tensor]] = {}
    for key, tensor in load_file(path).items():
        match key.split("/"):
            case ["network", name]:
                weights[name] = tensor
            case ["best", name]:
                best[name] = tensor.clone()
            case ["optimizer", index, name]:
                moments.setdefault(int(index), {})[name] = tensor.clone()
    network.load_state_dict(weights)
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    epoch, step = int(position["epoch"]), int(position["step"])
    logger.info(f"resuming after {epoch} whole epochs and {step} steps")
    return epoch, step, best
