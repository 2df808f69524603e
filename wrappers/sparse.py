"""A policy for MaskablePPO that scores only the legal actions, and a buffer that keeps masks as bits.

Saved models name these classes by their module, so they must stay importable from here.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.distributions import MaskableCategorical
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.buffers import RolloutBuffer
from torch import Tensor
from torch.distributions import Categorical

from ..envs import SpecError

IMPOSSIBLE = -1e8  # the logit that sb3-contrib gives a masked action
CROWDED = 1 / 32  # with a larger share of the actions legal, one matrix product costs less than gathering weights


class SparseDistribution:
    """Stands in for sb3-contrib's masked distribution. Nothing is scored until the masks are known.

    `score(rows, actions)` gives the logits of those pairs. Each row's are then packed to the left of a table that is
    as wide as the longest list of legal actions.
    """

    def __init__(self, score: Callable[[Tensor, Tensor], Tensor], shape: tuple[int, int], device: Any) -> None:
        self._score, self._shape, self._device = score, shape, device
        self.apply_masking(None)

    def apply_masking(self, masks: Any) -> None:
        masks = np.ones((), bool) if masks is None else torch.as_tensor(masks).bool().cpu().numpy().reshape(self._shape)
        self._masks = np.broadcast_to(masks, self._shape)
        vars(self).pop("_packed", None)

    @functools.cached_property
    def _packed(self) -> tuple[Tensor, Any]:
        """Action ids [n, width], padded with -1, and the distribution over those columns."""
        count, action_count = self._shape
        rows, actions = np.divmod(np.flatnonzero(self._masks), action_count)  # many times faster than torch.nonzero
        columns = np.arange(len(rows)) - np.searchsorted(rows, np.arange(count))[rows]
        width = int(columns.max(initial=0)) + 1
        owners, legal, cells = torch.as_tensor(np.stack([rows, actions, rows * width + columns]), device=self._device)
        logits = self._score(owners, legal)
        table = logits.new_full((count * width,), IMPOSSIBLE).scatter(0, cells, logits)
        ids = legal.new_full((count * width,), -1).scatter(0, cells, legal)
        return ids.view(count, width), Categorical(logits=table.view(count, width), validate_args=False)

    def get_actions(self, deterministic: bool = False) -> Tensor:
        ids, packed = self._packed
        columns = packed.mode if deterministic else packed.sample()
        return ids.gather(1, columns[:, None])[:, 0].clamp(min=0)  # a row without legal actions holds only padding

    def sample(self) -> Tensor:
        return self.get_actions()

    def mode(self) -> Tensor:
        return self.get_actions(deterministic=True)

    def log_prob(self, actions: Tensor) -> Tensor:
        ids, packed = self._packed
        found, columns = (ids == actions.reshape(-1, 1)).max(1)
        return torch.where(found, packed.logits.gather(1, columns[:, None])[:, 0], IMPOSSIBLE)

    def entropy(self) -> Tensor:
        entropy: Tensor = self._packed[1].entropy()
        return entropy

    def _spread(self, values: Tensor, rest: float) -> Tensor:
        """Packed values at their action ids, [n, actions]. The padding lands in a first column, which is dropped."""
        count, action_count = self._shape
        return values.new_full((count, 1 + action_count), rest).scatter_(1, self._packed[0] + 1, values)[:, 1:]

    def probabilities(self) -> Tensor:
        """[n, actions]"""
        return self._spread(self._packed[1].probs, 0.0)

    @property
    def distribution(self) -> MaskableCategorical:
        """The torch distribution over all actions, for code that was written for the dense policy."""
        return MaskableCategorical(logits=self._spread(self._packed[1].logits, IMPOSSIBLE), masks=self._masks.copy())


class SparsePolicy(MaskableActorCriticPolicy):
    """sb3-contrib's `MlpPolicy`, with its options, weights, probabilities and gradients, for large Discrete spaces."""

    def __init__(self, observation_space: Any, action_space: Any, *arguments: Any, **options: Any) -> None:
        if not isinstance(action_space, spaces.Discrete):
            raise SpecError(f"{type(self).__name__} needs a Discrete action space, not {action_space}.")
        self.action_count = int(action_space.n)
        super().__init__(observation_space, action_space, *arguments, **options)

    def score(self, latent: Tensor, rows: Tensor, actions: Tensor) -> Any:
        """The logit of each of `actions`, given the row of `latent` that `rows` names."""
        layer: Any = self.action_net
        if len(actions) > CROWDED * len(latent) * self.action_count:
            return layer(latent).flatten().index_select(0, rows * self.action_count + actions)
        products = latent.index_select(0, rows) * layer.weight.index_select(0, actions)
        return products.sum(1) + layer.bias.index_select(0, actions)

    def _get_action_dist_from_latent(self, latent_pi: Tensor) -> Any:
        shape = len(latent_pi), self.action_count
        return SparseDistribution(functools.partial(self.score, latent_pi), shape, latent_pi.device)


class SparseBuffer(MaskableRolloutBuffer):
    """A rollout buffer whose masks take a bit for each action, where sb3-contrib's take a float."""

    def reset(self) -> None:
        space: Any = self.action_space
        self.mask_dims = (int(space.n) + 7) // 8
        self.action_masks = np.full((self.buffer_size, self.n_envs, self.mask_dims), 0xFF, np.uint8)
        RolloutBuffer.reset(self)

    def add(self, *arguments: Any, action_masks: Any = None, **options: Any) -> None:
        bits = None if action_masks is None else np.packbits(np.asarray(action_masks, bool), axis=-1)
        super().add(*arguments, action_masks=bits, **options)

    def _get_samples(self, batch_inds: Any, env: Any = None) -> MaskableRolloutBufferSamples:  # type: ignore[override]
        space: Any = self.action_space
        samples = super()._get_samples(batch_inds, env)
        masks = np.unpackbits(samples.action_masks.cpu().numpy(), axis=1, count=int(space.n)).view(bool)
        return samples._replace(action_masks=torch.from_numpy(masks))
