"""When to ask a face that is too small to judge to come closer."""

_TOO_FAR_S = 1.5


class Closer:
    def __init__(self) -> None:
        self.asked = False  # it is asked once at most
        self._small_since: float | None = None

    def should_ask(self, t: float, too_small: bool, means_it: bool) -> bool:
        self._small_since = (t if self._small_since is None else self._small_since) if too_small else None
        if self.asked or not means_it or self._small_since is None or t - self._small_since < _TOO_FAR_S:
            return False
        self.asked = True
        return True
