"""Stable-Baselines3 models as players."""

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from ..envs import Game, Parameter, SpecError, spaces
from ..envs.core.errors import shown
from ..envs.opponents.policy import NetworkPlayer
from .extra import require_train


def _actions(space: Any) -> Any:
    return getattr(space, "n", str(space))


def _may_be_normalized(model: Any, low: float, high: float) -> bool:
    """Told from the last input that the network was given, and the raw one that SB3 keeps.

    An off-policy model always keeps one. An on-policy model does only under VecNormalize, which may have scaled just
    the rewards; that can be seen only in a game whose observations are never negative.
    """
    raw, last = model._last_original_obs, model._last_obs
    if raw is None:
        return False
    is_outside = last is not None and not low <= last.min() <= last.max() <= high
    return is_outside or (not hasattr(model, "replay_buffer") and (last is None or low < 0))


class Sb3Model(NetworkPlayer):
    """A model in memory. Its policy is sampled, over the legal actions only. A continuous one plays its mean."""

    name = "sb3 model"

    def __init__(self, game: Game, model: Any) -> None:
        super().__init__(game)
        self._adopt(model)

    def _adopt(self, model: Any, *, raw: bool = False) -> None:
        ours, theirs = spaces.encoding_of(self.game), getattr(model.observation_space, spaces.ENCODING, None)
        if theirs not in (None, ours):
            raise SpecError(f"{self} was trained on the encoding {shown(theirs)}, but this game has {shown(ours)}.")
        needed = tuple(self.game.observation_tensor_shape()), _actions(spaces.action_space(self.game))
        if (found := (model.observation_space.shape, _actions(model.action_space))) != needed:
            raise SpecError(
                f"{self} takes observations of shape {found[0]} and has {found[1]} actions, but "
                f"{self.game.game_type.short_name} needs {needed[0]} and {needed[1]}."
            )
        if hasattr(model.policy, "lstm_actor") or not (
            hasattr(model.policy, "get_distribution") or hasattr(model, "q_net") or self.game.action_box
        ):
            raise SpecError(f"{self} is a {type(model).__name__}. MaskablePPO, PPO, A2C, TRPO and DQN models can play.")
        self.model, self._normalizer = model, model.get_vec_normalize_env()
        if not raw and self._normalizer is None and _may_be_normalized(model, *self.game.observation_bounds):
            raise SpecError(
                f"{self} was trained under VecNormalize, whose statistics its file lacks. "
                "Load it with that environment, and pass the model itself. With norm_obs=False, sb3(raw=True) will do."
            )

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Copies of an environment meet the same model."""
        memo[id(self.model)] = self.model
        return self

    def network(self, observations: Any, masks: Any) -> Any:
        import torch

        from .sparse import SparsePolicy

        policy = self.model.policy
        if self._normalizer is not None:
            observations = self._normalizer.normalize_obs(observations)
        if self.game.action_box:
            box = self.game.action_box
            return np.clip(policy.predict(observations, deterministic=True)[0], box.low, box.high)
        if policy.training:  # switching visits every module, which costs as much as a small batch
            policy.set_training_mode(False)
        with torch.no_grad():
            tensor, allowed = policy.obs_to_tensor(observations)[0], torch.as_tensor(masks, device=policy.device)
            if hasattr(policy, "q_net"):
                return policy.q_net(tensor).masked_fill(~allowed, -np.inf).argmax(1).cpu().numpy()
            if isinstance(policy, SparsePolicy):
                distribution: Any = policy.get_distribution(tensor, masks)
                return distribution.probabilities().cpu().numpy()
            logits = policy.get_distribution(tensor).distribution.logits
            return logits.masked_fill(~allowed, -np.inf).softmax(1).cpu().numpy()

    def identity(self) -> str:
        return self.weights_hash(self.model)

    @staticmethod
    def weights_hash(model: Any) -> str:
        digest = hashlib.sha256()
        for tensor in model.policy.state_dict().values():
            digest.update(tensor.cpu().numpy().tobytes())
        return digest.hexdigest()


class Sb3File(Sb3Model):
    """A saved Stable-Baselines3 model. Such files hold pickles, so load only ones that you trust."""

    name = "sb3"
    parameter_specification: ClassVar[Mapping[str, Parameter]] = {
        "path": Parameter(str, doc="The model's .zip file."),
        "deterministic": Parameter(bool, False, "Play the likeliest action instead of sampling."),
        "raw": Parameter(bool, False, "It saw unscaled observations, as under `VecNormalize(norm_obs=False)`."),
    }
    from_model = Sb3Model

    def __init__(self, game: Game, /, **parameters: Any) -> None:
        NetworkPlayer.__init__(self, game, **parameters)
        path = model_path(self.parameters["path"])
        self.parameters["path"], self.deterministic = str(path), self.parameters["deterministic"]
        content = _read(path)
        self._hash = hashlib.sha256(content).hexdigest()
        if not (raw := self.parameters["raw"]):
            del self.parameters["raw"]  # it says nothing of how the model plays
        self._adopt(_load(path, content), raw=raw)

    @classmethod
    def identity_of(cls, parameters: Mapping[str, Any]) -> str:
        return hashlib.sha256(_read(model_path(parameters["path"]))).hexdigest()

    def identity(self) -> str:
        return self._hash


def model_path(name: str | Path) -> Path:
    """SB3 adds ".zip" when it saves to a name without a suffix."""
    path = Path(os.path.expanduser(name)).absolute()
    return path if path.suffix or path.is_file() else Path(f"{path}.zip")


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SpecError(f"Cannot read the model {str(path)!r}: {error.strerror}.") from error


def _load(path: Path, content: bytes) -> Any:
    require_train()
    from sb3_contrib import TQC, MaskablePPO
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3 import DQN, PPO, SAC, TD3
    from stable_baselines3.common.save_util import json_to_data

    off_policy = {"dqn": DQN, "sac": SAC, "td3": TD3, "tqc": TQC}
    try:
        saved = json.loads(zipfile.ZipFile(io.BytesIO(content)).read("data"))["policy_class"]
        policy = json_to_data(json.dumps({"class": saved}))["class"]
        family = next((each for name, each in off_policy.items() if name in policy.__module__.split(".")), None)
        algorithm: Any = family or (MaskablePPO if issubclass(policy, MaskableActorCriticPolicy) else PPO)
        small: Any = {"buffer_size": 1} if family else {"n_steps": 2, "batch_size": 2}  # playing needs no buffers
        return algorithm.load(io.BytesIO(content), device="cpu", n_envs=1, **small)
    except Exception as error:
        raise SpecError(f"{str(path)!r} is not a Stable-Baselines3 model that can be loaded: {error!r}.") from error
