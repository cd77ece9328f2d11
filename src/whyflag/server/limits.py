"""What one request may ask for, and how much the service holds at once."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Limits:
    # JSON may spell one byte as six, and every post of up to 1 MB must fit.
    body_bytes: int = 8_000_000
    # Of all the bodies in hand. A request within `small_body_bytes` is always let in.
    held_bytes: int = 32_000_000
    small_body_bytes: int = 64_000
    # For a body to arrive.
    read_seconds: float = 30
    posts_a_request: int = 1000
    text_bytes_a_request: int = 2_000_000
    # The cost of all the texts that an explanation has the model read: about that of a 1 MB post.
    explanation_cost: int = 1_000_000
    explained_bytes: int = 100_000
    # Multiplies the work that each lane may hold.
    backlog: float = 1
