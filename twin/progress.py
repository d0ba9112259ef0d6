"""How long work tells its caller how far it has come."""

from collections.abc import Callable

OnProgress = Callable[[float], object]
"""Is given the share of the work that is done, from 0 to 1."""
