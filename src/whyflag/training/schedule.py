"""How long a network trains, and how fast it learns."""

from dataclasses import dataclass

_LARGE_NETWORK = 30_000_000  # trained weights


@dataclass(frozen=True, kw_only=True)
class Schedule:
    epochs: int = 3
    learning_rate: float | None = None  # by default it follows the network's size
    head_learning_rate: float = 1e-3  # for every parameter outside `network.encoder`
    warmup: float = 0.06
    weight_decay: float = 0.01
    # The trained weights are averaged with this share of the first ones, so that less is forgotten.
    keep_start: float = 0.0
    seed: int = 0

    def encoder_rate(self, weights: int) -> float:
        if self.learning_rate is not None:
            return self.learning_rate
        return 3e-5 if weights > _LARGE_NETWORK else 1e-4

    def rate_at(self, done: float) -> float:
        """The share of the full learning rate once `done` (0 to 1) of the training has passed."""
        return done / self.warmup if done < self.warmup else (1 - done) / (1 - self.warmup)
