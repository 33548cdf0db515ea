"""A function run in a child process, so that a crash or a hang in foreign code becomes an error here.

The child is a fresh interpreter, which never imports the user's main module. It takes its task from its standard input
and answers on its standard output, and moves both out of the way before any foreign code runs.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from typing import IO, Any, TypeVar

from tierod.errors import RunError, TierodError

T = TypeVar("T")

_BOOT = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import tierod.isolation as i; i._serve()"
_GREETING = b"tierod answers from here on\n"
_START_UP = 120.0  # s. Imports are not the function's doing, so they have a limit of their own.
_WINDOWS_FAULTS = {0xC0000005: "access violation", 0xC00000FD: "stack overflow", 0xC0000409: "abort"}

_channel: IO[bytes] | None = None  # Only in a child.
_writing = threading.Lock()


class Crashed(RunError):
    """The child ended without an answer."""


class TimedOut(RunError):
    """The child was silent for too long, and was killed."""


def isolated(
    function: Callable[..., T],
    *arguments: Any,
    time_limit: float | None = None,
    on_message: Callable[[Any], object] | None = None,
    name: str = "the child process",
) -> T:
    """Call a module-level function in a child, and return its result or raise its error.

    `on_message` gets whatever the function gives to `send`, and each message restarts the time limit. What the child
    prints is dropped, except that a crash quotes the last line. Errors call the child `name`.
    """
    task = pickle.dumps(sys.path) + pickle.dumps((function, arguments))
    with _started() as child:
        limit = time_limit and max(time_limit, _START_UP)
        child.give(task)
        while True:
            match child.receive(limit):
                case "ready", _:
                    limit = time_limit
                case "message", message:
                    if on_message:
                        on_message(message)
                case "result", result:
                    return result  # type: ignore[no-any-return]
                case "error", (kind, words, attributes):
                    error = kind.__new__(kind)  # Its constructor may take other arguments than it keeps.
                    error.args, error.__dict__ = words, attributes
                    raise error
                case "silence", _:
                    raise TimedOut(f"{name} was silent for longer than the time limit of {limit:g} s")
                case _:
                    raise Crashed(f"{name} {child.ending()}")


def send(message: Any) -> None:
    """Pass a message to the parent. Outside a child this does nothing, so one function serves both ways."""
    _answer("message", message)


class _Child:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process, self._printed = process, b""
        self._answers: SimpleQueue[bytes | None] = SimpleQueue()
        # Threads, because Windows cannot wait on a pipe with a time limit.
        threading.Thread(target=self._read_answers, args=[process.stdout], daemon=True).start()
        self._listener = threading.Thread(target=self._read_prints, args=[process.stderr], daemon=True)
        self._listener.start()

    def give(self, task: bytes) -> None:
        assert self.process.stdin
        with suppress(OSError):  # It has died already, which `receive` finds.
            self.process.stdin.write(task)
            self.process.stdin.flush()

    def receive(self, limit: float | None) -> tuple[str, Any]:
        began = time.monotonic()
        while limit is None or time.monotonic() - began < limit:
            try:
                answer = self._answers.get(timeout=0.05)  # Short, since Windows reads Ctrl-C only between waits.
            except Empty:
                if self.process.poll() is not None:
                    self.kill()  # What it started may be holding the pipe open.
            else:
                return ("end", None) if answer is None else pickle.loads(answer)
        return "silence", None

    def kill(self) -> None:
        """With whatever it started, where the system has process groups."""
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()

    def ending(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        self.kill()
        self._listener.join(1)
        code = self.process.returncode
        if code < 0:
            how = "crashed with " + {each.value: each.name for each in signal.Signals}.get(-code, f"signal {-code}")
        elif code >= 0xC0000000:
            how = f"crashed with code {code:#X} ({_WINDOWS_FAULTS.get(code, 'exception')})"
        else:
            how = f"ended with exit code {code}"
        last = self._printed.decode(errors="replace").strip().splitlines()[-1:]
        return how + "".join(f" after printing '{line[-200:]}'" for line in last)

    def _read_answers(self, pipe: IO[bytes]) -> None:
        try:
            with pipe:
                # Python's own start-up files may have printed something first.
                if any(line.endswith(_GREETING) for line in pipe):
                    while (size := int.from_bytes(pipe.read(8))) and len(answer := pipe.read(size)) == size:
                        self._answers.put(answer)
        finally:
            self._answers.put(None)

    def _read_prints(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 2**16):
                self._printed = (self._printed + chunk)[-1000:]


@contextmanager
def _started() -> Iterator[_Child]:
    # A killed child cannot tidy up, so its temporary files go into a folder of ours.
    with TemporaryDirectory(prefix="tierod-", ignore_cleanup_errors=True) as scratch:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch),
            start_new_session=True,  # Ctrl-C then reaches only the parent.
        )
        child = _Child(process)
        try:
            yield child
        finally:
            child.kill()
            assert process.stdin
            with suppress(OSError):
                process.stdin.close()


def _serve() -> None:
    """The child's main function."""
    global _channel
    sys.stdout.flush()
    _channel, lifeline = os.fdopen(os.dup(1), "wb"), os.dup(0)
    os.dup2(2, 1)
    _channel.write(_GREETING)
    function, arguments = pickle.load(sys.stdin.buffer)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_end_with_parent, args=[lifeline], daemon=True).start()
    _answer("ready", None)
    try:
        _answer("result", function(*arguments))
    except TierodError as error:
        _answer("error", (type(error), error.args, vars(error)))
    except Exception as error:
        _answer("error", (RunError, (f"{type(error).__name__}: {error}",), {"__notes__": [traceback.format_exc()]}))


def _answer(kind: str, content: Any) -> None:
    if _channel:
        answer = pickle.dumps((kind, content))
        with _writing:
            _channel.write(len(answer).to_bytes(8) + answer)
            _channel.flush()


def _end_with_parent(lifeline: int) -> None:
    """The pipe closes when the parent dies, and a hung child must not outlive it."""
    os.read(lifeline, 1)
    os._exit(1)
