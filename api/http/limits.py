"""How much a request for a change may hold, and where it waits its turn."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from anyio import Semaphore
from fastapi import HTTPException, Request, Response, params
from fastapi.routing import APIRoute
from starlette.types import Message, Receive

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])
Queue = Literal["writes", "runs"]

MAX_BODY_MB = 16
MAX_WAITING = 200


def new_queues() -> dict[Queue, Semaphore]:
    """Writers may wait long for a lock, and scenarios compute.

    With a queue each, readers still find a connection and a thread, and readings never wait for a scenario.
    """
    return {"writes": Semaphore(8), "runs": Semaphore(2)}


@dataclass(frozen=True)
class Limits:
    """Decorates a route that needs other limits than these."""

    queue: Queue = "writes"
    # Each wrong value costs the validator a kilobyte, so a few megabytes of them would fill the memory.
    most_values: int = 200_000

    def __call__(self, endpoint: Endpoint) -> Endpoint:
        vars(endpoint)["limits"] = self
        return endpoint


class LimitedRoute(APIRoute):
    """For every router that takes changes. A route that takes a form with files has the limit of an upload."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        answer = super().get_route_handler()
        limits = getattr(self.endpoint, "limits", Limits())
        takes_files = self.body_field is not None and isinstance(self.body_field.field_info, params.File)
        # Line protocol is full of commas, and is read by its route, not by the validator.
        most_values = limits.most_values if self.body_field else None

        async def answer_in_turn(request: Request) -> Response:
            is_form = request.headers.get("content-type", "").startswith("multipart/")
            if takes_files and is_form and request.state.key.scope != "read":
                receive = _receive_within(request, request.app.state.max_upload_mb, None)
            else:
                receive = _receive_within(request, MAX_BODY_MB, most_values)
            queue = request.app.state.queues[limits.queue]
            if queue.statistics().tasks_waiting >= MAX_WAITING:
                raise HTTPException(503, f"{MAX_WAITING} changes are waiting their turn; try again shortly.")
            async with queue:
                return await answer(Request(request.scope, receive))

        return answer if self.methods == {"GET"} else answer_in_turn


def _receive_within(request: Request, most_mb: int, most_values: int | None) -> Receive:
    """A stated size is refused at once, and any other as it arrives."""
    too_large = HTTPException(413, f"The request is over {most_mb} MB; send it in smaller parts.")
    if int(request.headers.get("content-length", 0)) > most_mb << 20:
        raise too_large
    size = commas = 0

    async def receive() -> Message:
        nonlocal size, commas
        message = await request.receive()
        body = message.get("body", b"")
        if (size := size + len(body)) > most_mb << 20:
            raise too_large
        if most_values and (commas := commas + body.count(b",")) > most_values:
            raise HTTPException(
                413, f"The request has over {most_values:,} values; send it in smaller parts."
            )
        return message

    return receive
