"""The progress line of a long job."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

ProgressCallback: TypeAlias = Callable[[str, float, float | None], object]
"""Receives the stage, its completed fraction and the lowest stress so far."""

_DELAY_SECONDS = 0.4
_INTERVAL_SECONDS = 0.2


class _ProgressLine:
    def __init__(self) -> None:
        self._next_update = time.monotonic() + _DELAY_SECONDS
        self._width = 0

    def update(self, stage: str, fraction: float, stress: float | None) -> None:
        if time.monotonic() >= self._next_update:
            self._next_update = time.monotonic() + _INTERVAL_SECONDS
            text = f"{stage}: {fraction:.0%}" + ("" if stress is None else f", stress {stress:.4f}")
            self._width = max(self._width, len(text))
            print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def report_progress(progress: bool | ProgressCallback | None) -> Iterator[ProgressCallback | None]:
    """Yield the callback for the argument `progress`, and clear its line afterwards."""
    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if callable(progress) or not progress:
        yield progress or None
        return
    line = _ProgressLine()
    try:
        yield line.update
    finally:
        line.clear()
