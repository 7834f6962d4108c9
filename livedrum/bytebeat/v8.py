"""Songs that run in V8, in the one worker process that this process shares among them."""

import os
import threading
from contextlib import suppress
from itertools import count
from queue import Empty, SimpleQueue

from livedrum import processes
from livedrum.bytebeat.v8_messages import (
    HOGS,
    LOOPS,
    PATIENCE_SECONDS,
    Render,
    Reply,
    Request,
    Stopped,
)
from livedrum.bytebeat.voice import Script
from livedrum.errors import LivedrumError
from livedrum.pipes import Sender, received

_NO_ANSWER_SECONDS = 2 * PATIENCE_SECONDS + 1  # the worker's own watch acts before this


class WorkerLost(LivedrumError):
    """The worker ended, perhaps through no fault of this song."""


class _Worker:
    """It ends when its pipe closes, as that does when this process ends in any way."""

    def __init__(self) -> None:
        try:
            self.process = processes.start("livedrum.bytebeat.v8_worker")
        except OSError as error:
            raise LivedrumError(f"cannot start V8 for the formula: {error.strerror}") from None
        self.owner = os.getpid()
        self.songs: dict[int, SimpleQueue[Reply | None]] = {}
        self.alive = True
        self.idle: threading.Timer | None = None
        assert self.process.stdin
        self._sender, self._sending = Sender(self.process.stdin), threading.Lock()
        threading.Thread(target=self._listen, name="V8 replies", daemon=True).start()

    def send(self, request: Request) -> None:
        with self._sending, suppress(OSError, ValueError):  # the listener reports a death
            self._sender.send(request)

    def end(self) -> None:
        self.alive = False
        self.process.kill()

    def _listen(self) -> None:
        assert self.process.stdout
        for reply in received(self.process.stdout, Reply):
            if replies := self.songs.get(reply.song):
                replies.put(reply)
        with _lock:
            self.end()
            for replies in self.songs.values():
                replies.put(None)
        with self._sending, suppress(OSError), self.process:
            pass


_lock = threading.Lock()
_worker: _Worker | None = None
_numbers = count()


def _end_if_idle(worker: _Worker) -> None:
    with _lock:
        if not worker.songs:
            worker.end()


class Song:
    """One run of a script, from its setup on. The worker waits `linger` seconds for another."""

    def __init__(self, script: Script, linger: float = 5) -> None:
        global _worker
        self._number, self._linger = next(_numbers), linger
        self._replies = SimpleQueue[Reply | None]()
        with _lock:
            if not (_worker and _worker.alive and _worker.owner == os.getpid()):
                _worker = _Worker()
            self._worker = _worker
            self._worker.songs[self._number] = self._replies
        self._ask(Request(self._number, script=script))

    def render(self, render: Render) -> Reply:
        return self._ask(Request(self._number, render=render))

    def is_lost(self) -> bool:
        return not self._worker.alive

    def close(self) -> None:
        worker = self._worker
        with _lock:
            if worker.songs.pop(self._number, None) is None:
                return
            if worker.idle:
                worker.idle.cancel()
            if not worker.songs and not self._linger:
                worker.end()
            elif not worker.songs:
                worker.idle = threading.Timer(self._linger, _end_if_idle, [worker])
                worker.idle.daemon = True
                worker.idle.start()
        self._replies.put(None)
        worker.send(Request(self._number))

    def _ask(self, request: Request) -> Reply:
        try:
            self._worker.send(request)
            reply = None
            try:
                reply = self._replies.get(timeout=_NO_ANSWER_SECONDS)
            except Empty:
                self._worker.end()
            if reply is None:
                raise WorkerLost("V8 ended while it ran the formula, perhaps for lack of memory")
            if reply.fault:
                kind = Stopped if reply.fault in (LOOPS, HOGS) else LivedrumError
                raise kind(f"the formula {reply.fault}")
        except BaseException:
            self.close()
            raise
        return reply
