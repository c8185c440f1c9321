"""The bodies of the page's requests, their limits, and the form of the answers."""

import queue
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import IO, Any

import msgspec
from flask import abort, request

from knownface.base.errors import KnownfaceError, RefusedError
from knownface.client.targets import Outcome, Target
from knownface.commands.doctor import Findings
from knownface.commands.request import Request
from knownface_tools.web.wording import describe, finding_for_the_page

Json = dict[str, Any]

MAX_JSON_BYTES = 64 << 10
MAX_LIST_BYTES = 8 << 20  # a sheet and the names of its photos, or the like
MAX_PATHS = 20_000
MAX_FILE_BYTES = 512 << 20
MAX_STRANGER_FILES = 1000
_PULSE_S = 0.1


def allow(limit: int) -> None:
    if request.content_length is None:
        abort(411, "the request does not state its length; send Content-Length")
    if request.content_length > limit:
        abort(413, f"the request is over {limit >> 10} KiB; send something smaller")
    request.max_content_length = limit


def content(limit: int) -> IO[bytes]:
    allow(limit)
    return request.stream


def body(kind: Any, limit: int = MAX_JSON_BYTES) -> Any:
    try:
        return msgspec.json.decode(content(limit).read(), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RefusedError(f"the request is malformed ({error}); check what you entered") from None


def place() -> str:
    return request.args.get("device", "")


def plain(outcomes: Sequence[Outcome[Any]]) -> list[Json]:
    return [
        {"device": one.device, "reply": _shown(one.reply)} | (describe(one.error) if one.error else {})
        for one in outcomes
    ]


def _shown(reply: object) -> Any:
    if isinstance(reply, Findings):
        reply = Findings([finding_for_the_page(finding) for finding in reply.findings])
    return msgspec.to_builtins(reply)


def with_progress(target: Target, question: Request[Any], cancelled: threading.Event) -> Iterator[bytes]:
    """A JSON line for each step, and a last one with the outcomes. A page that hangs up cancels the call too."""
    lines = queue.SimpleQueue[Json | None]()

    def progress(step: Json) -> None:
        if cancelled.is_set() and not step["done"]:  # once it is done, the device goes on to save
            raise RefusedError("cancelled, so nothing was saved", "cancelled")
        lines.put({"progress": step})

    def ask() -> None:
        try:
            lines.put({"outcomes": plain(target.ask(question, progress))})
        except KnownfaceError as error:
            lines.put({"outcomes": plain([Outcome(None, error=error)])})
        finally:
            lines.put(None)

    def next_line() -> Json | None:
        """An empty one while nothing happens, as only writing shows that the page has gone."""
        with suppress(queue.Empty):
            return lines.get(timeout=_PULSE_S)
        return {}

    threading.Thread(target=ask, daemon=True).start()
    try:
        for line in iter(next_line, None):
            yield msgspec.json.encode(line) + b"\n"
    finally:
        cancelled.set()
