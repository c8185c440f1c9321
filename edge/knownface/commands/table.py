"""The table of every request in this folder, and the one way in which each is validated and carried out."""

import functools
import importlib
import logging
import operator
import pkgutil
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import msgspec

from knownface import commands
from knownface.audit.database import AuditLog
from knownface.base.errors import KnownfaceError, RefusedError, StorageError, explain
from knownface.base.messages import Caller
from knownface.commands.batch import apply_one
from knownface.commands.request import Change, Context, Progress, Reply, Request

Serve = Callable[[Request[Any], Caller, Progress], msgspec.Struct]


def kinds_of(base: type[Any]) -> list[type[Any]]:
    """The classes that have no subclass are the ones that can be asked."""
    return [kind for child in base.__subclasses__() for kind in kinds_of(child)] or [base]


for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}")

if TYPE_CHECKING:
    AnyRequest = Request[Any]
    AnyChange = Change
else:  # the unions by which msgspec decodes them
    AnyRequest, AnyChange = (functools.reduce(operator.or_, kinds_of(base)) for base in (Request, Change))


def validate(request: Request[Any]) -> None:
    """Hold a request that was made in this process to the limits that one from the wire has met."""
    request.check()
    try:
        msgspec.msgpack.decode(msgspec.msgpack.encode(request), type=type(request))
    except (msgspec.ValidationError, UnicodeError, OverflowError, TypeError) as error:
        raise RefusedError(f"the request is malformed ({error}); check what you entered") from None


def carry_out(request: Request[Reply], context: Context) -> Reply:
    """Raises only KnownfaceError, so that every caller gets an answer and no request can end a daemon."""
    try:
        _authorise(request, context)
        if isinstance(request, Change):
            return cast(Reply, apply_one(request, context))
        return _run_and_log(request, context)
    except KnownfaceError:
        raise
    except OSError as error:
        raise StorageError(explain(error)) from None
    except Exception as error:
        logging.exception("a request failed")
        raise KnownfaceError(f"the request failed unexpectedly ({type(error).__name__}); see the log") from None


def _authorise(request: Request[Any], context: Context) -> None:
    try:
        request.authorise(context.caller)
    except RefusedError as error:
        if request.verb:
            AuditLog(context.store.home.folder).record(request.entry(error, None, context.caller))
        raise


def _run_and_log(request: Request[Reply], context: Context) -> Reply:
    def log(result: object) -> None:
        if request.verb:
            entry = request.entry(result, getattr(result, "person", None), context.caller)
            AuditLog(context.store.home.folder).record(entry)

    try:
        request.check()
        reply = request.run(context)
    except RefusedError as error:
        log(error)
        raise
    log(reply)
    return reply
