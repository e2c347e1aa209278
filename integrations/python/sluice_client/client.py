"""The HTTP client, and its wrapper for plain functions."""

import asyncio
import contextlib
import functools
import http.client
import inspect
import json
import os
import ssl
import threading
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from ._arguments import select_arguments, validate_names
from .protocol import Decision, DeniedError, Detector, SluiceError, is_enforced

_ACTIONS = ("allow", "advise", "block", "clear", "deny", "error")


class Client:
    """A client of one Sluice service. Safe to share between threads.

    The address and token default to SLUICE_URL and SLUICE_TOKEN, then to the local service's files.
    That service must authenticate itself before it is sent anything.
    detector adds its signals to each event. If it raises an exception, the event gets no decision.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 15,
        tls: ssl.SSLContext | None = None,
        detector: Detector | None = None,
    ) -> None:
        self._state_directory = Path(os.environ.get("SLUICE_STATE") or Path.home() / ".sluice")
        self._url = url or os.environ.get("SLUICE_URL")
        if self._url and urlsplit(self._url).scheme not in ("http", "https"):
            raise SluiceError("url (or SLUICE_URL) must start with http:// or https://")
        try:
            self._token = (
                token or os.environ.get("SLUICE_TOKEN") or (self._state_directory / "token").read_text().strip()
            )
        except FileNotFoundError:
            raise SluiceError("no token: set SLUICE_TOKEN, or start `sluice serve` on this machine") from None
        self._timeout = timeout
        self._tls = tls
        self._detector = detector
        # Sessions with text that the service did not receive. Each marker is a distinct object.
        self._unscanned: dict[str, object] = {}
        self._lock = threading.Lock()

    def judge(self, event: dict[str, Any]) -> Decision:
        """Return the decision on an event, or raise SluiceError."""
        session = event.get("session") or ""
        try:
            self._report_unscanned(session, event)
            # The session goes first, so that a truncated request still names it.
            return self._post_event({"session": session or None, **self._add_signals(event)})
        except BaseException:
            if session and event.get("kind") in ("tool_result", "user_message"):
                with self._lock:
                    self._unscanned[session] = object()
            raise

    def guard[**P, R](
        self,
        function: Callable[P, R],
        *,
        session: str | Callable[..., str],
        tool: str | None = None,
        agent: str | None = None,
        arguments: Collection[str] | None = None,
        on_block: Callable[[Decision], None] | None = None,
    ) -> Callable[P, R]:
        """Wrap a tool, plain or async: it runs only if allowed, and what it returns or raises is scanned.

        session is a name, or a function that takes the tool's arguments and returns one.
        arguments lists the parameters that the model writes; by default they are inferred. No other is sent.
        A result that restricts the session is still returned, after on_block has seen the decision.
        """
        tool_name = tool or function.__name__
        if arguments is not None:
            validate_names(function, arguments)

        def authorize_call(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
            """Return the fields that the result shares with the call, or raise SluiceError."""
            session_name = session(*args, **kwargs) if callable(session) else session
            fields = {"session": session_name, "agent": agent, "tool": tool_name}
            model_arguments = select_arguments(function, args, kwargs, arguments)
            decision = self.judge({**fields, "kind": "tool_call", "args": model_arguments})
            if is_enforced(decision, "deny"):
                raise DeniedError(decision)
            return fields

        def scan_result(fields: dict[str, Any], result: object) -> None:
            decision = self.judge({**fields, "kind": "tool_result", "text": result})
            if on_block and is_enforced(decision, "block"):
                on_block(decision)

        @functools.wraps(function)
        def run_guarded(*args: P.args, **kwargs: P.kwargs) -> R:
            fields = authorize_call(args, kwargs)
            try:
                result = function(*args, **kwargs)
            except Exception as error:
                scan_result(fields, str(error))
                raise
            scan_result(fields, result)
            return result

        @functools.wraps(function)
        async def run_guarded_async(*args: P.args, **kwargs: P.kwargs) -> object:
            fields = await asyncio.to_thread(authorize_call, args, kwargs)
            try:
                result = await cast("Any", function(*args, **kwargs))
            except Exception as error:
                await asyncio.to_thread(scan_result, fields, str(error))
                raise
            await asyncio.to_thread(scan_result, fields, result)
            return result

        return cast("Callable[P, R]", run_guarded_async) if inspect.iscoroutinefunction(function) else run_guarded

    def _add_signals(self, event: dict[str, Any]) -> dict[str, Any]:
        if not self._detector:
            return event
        try:
            return {**event, "signals": [*(event.get("signals") or ()), *self._detector(event)]}
        except Exception as error:  # its message may quote the scanned text
            raise SluiceError(f"no decision from Sluice: detector raised {type(error).__name__}") from error

    def _report_unscanned(self, session: str, next_event: dict[str, Any]) -> None:
        """Send an unscanned event if session has a marker. A marker that is added meanwhile is kept."""
        marker = self._unscanned.get(session)
        if marker is None:
            return
        policy_fields = {name: next_event.get(name) for name in ("agent", "host")}
        self._post_event({"session": session, "kind": "unscanned", **policy_fields})
        with self._lock:
            if self._unscanned.get(session) is marker:
                del self._unscanned[session]

    def _read_service_file(self) -> dict[str, str]:
        try:
            return cast("dict[str, str]", json.loads((self._state_directory / "service.json").read_bytes()))
        except FileNotFoundError:
            raise SluiceError(
                f"no service runs on {self._state_directory}: start `sluice serve`, or set SLUICE_URL"
            ) from None

    def _send_request(self, body: bytes) -> tuple[int, object]:
        """Post body to /v1/events, and return the status and the decoded response."""
        service = {"url": self._url} if self._url else self._read_service_file()
        url = urlsplit(service["url"])
        # http.client, unlike urllib, follows no redirect and uses no proxy: the token goes to Sluice alone.
        with contextlib.closing(
            http.client.HTTPSConnection(url.netloc, timeout=self._timeout, context=self._tls)
            if url.scheme == "https"
            else http.client.HTTPConnection(url.netloc, timeout=self._timeout)
        ) as connection:
            if not self._url:
                _verify_proof(connection, service)
            headers = {
                "Authorization": f"Bearer {self._token}",
                "Content-Type": "application/json",
                "Sluice-Adapter": "python",
            }
            connection.request("POST", url.path.rstrip("/") + "/v1/events", body, headers)
            response = connection.getresponse()
            return response.status, json.load(response)

    def _post_event(self, event: dict[str, Any]) -> Decision:
        try:
            status, decision = self._send_request(_encode_event(event))
        except (OSError, http.client.HTTPException, KeyError, TypeError, ValueError) as error:
            raise SluiceError(f"no decision from Sluice: {error}") from error
        if not isinstance(decision, dict) or decision.get("action") not in _ACTIONS:
            raise SluiceError("no decision from Sluice: the response is not a decision")
        if status != http.client.OK or is_enforced(decision, "error"):
            raise SluiceError(f"no decision from Sluice: {decision.get('detail')}")
        return decision


def _verify_proof(connection: http.client.HTTPConnection, service: dict[str, str]) -> None:
    """Authenticate a local service, since any process may bind the port of one that crashed."""
    connection.request("GET", f"/v1/proof?challenge={service['challenge']}")
    with connection.getresponse() as response:
        # A connection that closes would be reopened without authentication.
        if response.getheader("Sluice-Proof") != service["proof"] or response.will_close:
            raise SluiceError(f"the listener at {service['url']} is not the local service: start `sluice serve`")


def _encode_event(event: dict[str, Any]) -> bytes:
    try:
        text = json.dumps(event, default=_convert_to_json, ensure_ascii=False, allow_nan=False)
    except ValueError:  # Python writes NaN and Infinity, which JSON lacks
        text = json.dumps(
            json.loads(json.dumps(event, default=_convert_to_json), parse_constant=str), ensure_ascii=False
        )
    # A lone surrogate has no UTF-8 form; its backslash form is also its JSON escape.
    return text.encode(errors="backslashreplace")


def _convert_to_json(value: object) -> object:
    """Return all the text of a value that JSON has no form for, or reject it."""
    if isinstance(value, (bytes, bytearray)):
        return value.decode(errors="replace")
    if isinstance(value, (set, frozenset)):
        return list(value)
    if isinstance(value, Iterable) and iter(value) is value:
        raise TypeError("a stream cannot be scanned before it is read; return its content instead")
    if inspect.isawaitable(value) or hasattr(value, "__aiter__"):
        raise TypeError("an awaitable result cannot be scanned; guard an `async def` that returns it")
    members = inspect.getmembers(type(value), inspect.ismemberdescriptor)
    slots = [getattr(value, name, None) for name, _ in members if not name.startswith("__")]
    return [str(value), slots, vars(value) if hasattr(value, "__dict__") else None]
