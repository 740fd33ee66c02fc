"""Merges concurrent requests into one model call, which costs little more than a single one."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from flows.http import limits

Answer = tuple[str, list[Any]]
"""The name of the model that answered, and a record for each text."""

_BATCH_CHARACTERS = 20_000
_GATHER_SECONDS = 0.003


class QueueFullError(Exception):
    pass


@dataclass
class _Waiting:
    texts: list[str]
    characters: int
    answer: asyncio.Future[Answer]


class Batcher:
    """A bounded queue, and one thread that works through it. Use it from one event loop."""

    def __init__(
        self, work: Callable[[list[str]], Answer], capacity: int, merges: bool = True
    ) -> None:
        self._work, self._capacity, self._merges = work, capacity, merges
        self._thread = ThreadPoolExecutor(1)
        self._queue: deque[_Waiting] = deque()
        self._characters = 0
        self._arrival = asyncio.Event()
        self._draining: asyncio.Task[None] | None = None
        self._clients = 0
        """The number of requests being answered or queued when the last batch ended."""

    async def submit(self, texts: list[str]) -> Answer:
        characters = sum(map(len, texts))
        if (
            len(self._queue) >= self._capacity
            or self._characters + characters > limits.WAITING_CHARACTERS
        ):
            raise QueueFullError
        waiting = _Waiting(texts, characters, asyncio.get_running_loop().create_future())
        self._queue.append(waiting)
        self._characters += characters
        self._arrival.set()
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await waiting.answer

    async def _drain(self) -> None:
        while self._queue:
            await self._gather()
            batch = self._take()
            await self._answer(batch)
            self._clients = len(batch) + len(self._queue)

    async def _gather(self) -> None:
        """Wait briefly for the last batch's clients to ask again. A lone client never waits."""
        while self._merges and len(self._queue) < self._clients:
            if self._characters >= _BATCH_CHARACTERS:
                return
            self._arrival.clear()
            try:
                await asyncio.wait_for(self._arrival.wait(), _GATHER_SECONDS)
            except TimeoutError:
                return

    def _take(self) -> list[_Waiting]:
        batch = [self._queue.popleft()]
        size = batch[0].characters
        while self._merges and self._queue and size + self._queue[0].characters < _BATCH_CHARACTERS:
            batch.append(self._queue.popleft())
            size += batch[-1].characters
        self._characters -= size
        return batch

    async def _answer(self, batch: list[_Waiting]) -> None:
        texts = [text for waiting in batch for text in waiting.texts]
        try:
            model, records = await asyncio.wrap_future(self._thread.submit(self._work, texts))
        except Exception as error:
            if len(batch) > 1:
                # One client's bad text must not fail the others.
                for waiting in batch:
                    await self._answer([waiting])
            elif not batch[0].answer.done():
                batch[0].answer.set_exception(error)
            return
        start = 0
        for waiting in batch:
            own = records[start : start + len(waiting.texts)] if self._merges else records
            start += len(waiting.texts)
            if not waiting.answer.done():
                waiting.answer.set_result((model, own))
