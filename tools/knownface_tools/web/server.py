"""What both pages share: a loopback server that answers only to its own address and its own page."""

import mimetypes
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from cheroot import wsgi
from flask import Flask, Response, abort, jsonify, request
from werkzeug.exceptions import HTTPException

from knownface.base.errors import SettingsError

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_THREADS = 16


def guarded_app(static_folder: str) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise
    app = Flask(__name__, static_folder=static_folder, static_url_path="")
    app.add_url_rule("/", "index", lambda: app.send_static_file("index.html"))

    @app.before_request
    def own_page_only() -> None:
        host, port = request.headers.get("Host"), request.environ["SERVER_PORT"]
        if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):  # a site's own name, pointed at this computer
            abort(403, f"this server does not go by that name; open http://127.0.0.1:{port}/")
        if request.headers.get("Origin") not in (None, f"http://{host}"):
            abort(403, "requests from other sites are refused; use the page itself")

    @app.after_request
    def confine(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def in_one_line(error: HTTPException) -> tuple[Response, int]:
        return jsonify(error=error.description), error.code or 500

    return app


@contextmanager
def listening(app: Flask, port: int) -> Iterator[wsgi.Server]:
    """Port 0 takes any free one."""
    server = wsgi.Server(("127.0.0.1", port), app, numthreads=_THREADS, request_queue_size=64)
    server.max_request_header_size = 64 << 10
    try:
        server.prepare()
    except OSError:
        raise SettingsError(f"port {port} is taken or not allowed; choose another with --port") from None
    try:
        yield server
    finally:
        server.stop()


def address_of(server: wsgi.Server) -> str:
    return f"http://127.0.0.1:{server.bind_addr[1]}/"


def serve_until_stopped(server: wsgi.Server) -> None:
    """Returns on a signal, so that temporary files are deleted. An exception thrown into the server could be lost."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    sys.unraisablehook = _unless_hung_up
    serving = threading.Thread(target=server.serve, name="server", daemon=True)
    serving.start()
    while serving.is_alive() and not signals:
        serving.join(0.2)


def _unless_hung_up(unraisable: "sys.UnraisableHookArgs") -> None:
    """cheroot flushes a closed socket after a browser hangs up, which Python 3.13 would report."""
    if not isinstance(unraisable.exc_value, OSError):
        sys.__unraisablehook__(unraisable)
