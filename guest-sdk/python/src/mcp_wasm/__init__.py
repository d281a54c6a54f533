"""What a Python tool has here beyond the official SDK: a store, and a way to declare its needs."""

from .manifest import needs
from .storage import store

__all__ = ["needs", "store"]
