import pytest
import torch

from whyflag.errors import ModelError
from whyflag.training import loop
from whyflag.training.encoder import ByteDropout
from whyflag.training.schedule import Schedule


def trained(checkpoint, *, stop_at=None, fingerprint="same", scores=None, **schedule):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(4, 8), ByteDropout(0.25), torch.nn.Linear(8, 1))
    seen = []

    def loss(step, device):
        if step == stop_at:
            raise KeyboardInterrupt
        seen.append(step)
        return network(torch.full((2, 4), step / 10, device=device)).float().square().mean()

    loop.fit(
        network,
        lambda epoch: range(epoch * 5, epoch * 5 + 5),
        loss,
        schedule=Schedule(epochs=2, **schedule),
        checkpoint=checkpoint,
        fingerprint=fingerprint,
        validate=scores and iter(scores).__next__,
    )
    return torch.cat([parameter.flatten() for parameter in network.parameters()]), seen


def test_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", -1)
    unbroken, _ = trained(tmp_path / "unbroken")
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "broken", stop_at=7)
    resumed, steps = trained(tmp_path / "broken")
    assert steps == [7, 8, 9]
    assert torch.equal(resumed, unbroken)


def test_the_best_epoch_is_kept_across_an_interruption(tmp_path):
    last, _ = trained(tmp_path / "last")
    assert torch.equal(trained(tmp_path / "second", scores=[0.1, 0.9])[0], last)
    first, _ = trained(tmp_path / "first", scores=[0.9, 0.1])
    assert not torch.equal(first, last)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "broken", scores=[0.9], stop_at=7)
    assert torch.equal(trained(tmp_path / "broken", scores=[0.1])[0], first)


def test_a_share_of_the_first_weights_can_be_kept(tmp_path):
    new, half, old = (trained(tmp_path / f"kept{n}", keep_start=n / 2)[0] for n in range(3))
    assert not torch.equal(new, old)
    assert torch.allclose(half, (new + old) / 2)


def test_another_runs_checkpoint_is_refused(tmp_path):
    trained(tmp_path / "checkpoint")
    with pytest.raises(ModelError, match="other data or settings"):
        trained(tmp_path / "checkpoint", fingerprint="other")


def test_byte_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = ByteDropout(0.25)(torch.ones(100_001))
    assert (dropped == 0).float().mean() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
