"""Slow work for visitors, done in turn on one thread, so that a crowd cannot hold up the map."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


class QueueFull(Exception):
    pass


class WorkQueue:
    def __init__(self, most_waiting: int) -> None:
        self._turn, self._waiting = asyncio.Lock(), asyncio.Semaphore(most_waiting)

    async def run(self, work: Callable[[], Result]) -> Result:
        if self._waiting.locked():
            raise QueueFull
        async with self._waiting, self._turn:
            return await asyncio.to_thread(work)
