"""Checks a request's key before any of its body is read."""

import hmac
from collections.abc import Collection
from functools import partial

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from api.http.problems import explain
from twin.errors import RoomtoneError
from twin.store import keys
from twin.store.database import Database
from twin.store.keys import Key

_SCHEMES = ("bearer", "token")  # InfluxDB's clients send the second.
_SIGN_IN = Key("sign-in link", "manage", building_id=None, created_at=0)


class Gate:
    """Everything under /api is closed unless it is listed as open, so a new route cannot be forgotten."""

    def __init__(
        self, app: ASGIApp, *, database: Database, sign_in_key: str | None, open_paths: Collection[str]
    ) -> None:
        self._app, self._database, self._open_paths = app, database, open_paths
        self._sign_in_digest = keys.digest_of(sign_in_key) if sign_in_key else ""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (
            scope["type"] != "http"
            or not scope["path"].startswith("/api/")
            or scope["path"] in self._open_paths
        ):
            return await self._app(scope, receive, send)

        async def refuse(error: Exception) -> None:
            await explain(Request(scope), error)(scope, receive, send)

        scheme, _, secret = Headers(scope=scope).get("authorization", "").partition(" ")
        find_key = partial(self._find, secret.strip())
        try:
            key = await run_in_threadpool(find_key) if scheme.lower() in _SCHEMES else None
        except RoomtoneError as error:
            return await refuse(error)
        if key is None:
            advice = "send `Authorization: Bearer KEY` with one from `roomtone keys add`"
            return await refuse(HTTPException(401, f"The key is missing, unknown or revoked; {advice}."))
        # A stream outlives this check, so it is given the means to repeat it.
        scope.setdefault("state", {}).update(key=key, find_key=find_key)
        return await self._app(scope, receive, send)

    def _find(self, secret: str) -> Key | None:
        if hmac.compare_digest(keys.digest_of(secret), self._sign_in_digest):
            return _SIGN_IN
        with self._database.read() as transaction:
            return keys.find_key(transaction, secret)
