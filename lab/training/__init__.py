"""Training agents with Stable-Baselines3."""

from .ppo import train

__all__ = ["train"]
