"""Writing a file so that a failure leaves the old one in place."""

from ..envs.core.files import replacing

__all__ = ["replacing"]
