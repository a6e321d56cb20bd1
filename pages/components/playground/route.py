"""Frames go to the browser by plain requests, since a script run costs several times more.

A request spells out the data and the recipe, so the answer holds nothing of any visitor's.
"""

import asyncio
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import TypeVar
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from core.data.sources import DATASETS
from core.data.toys import Toy
from core.errors import Refusal
from core.recipe import Recipe
from core.runs import films
from pages.components.shell.frame import lab

PATH = "playground_frames"
OFFERED = Recipe.offered(DATASETS["toy"].traits)
MOST_PENDING = 120  # requests of one kind; a browser makes one at a time

T = TypeVar("T")


def route() -> Route:
    return Route(f"/{{base:path}}{PATH}", _serve)


def film_address(toy: Toy, recipe: Recipe) -> str:
    """Add `reel` for part of the replay, or set `weights` for the network that has those."""
    return f"{PATH}?{urlencode(toy.spelled(Toy()) | recipe.spelled(Recipe()))}"


class _Queue:
    """Work that is done a few at a time, and not at all for a browser that has left."""

    def __init__(self, at_once: int, rest: float = 0.0) -> None:
        self._turns, self._rest, self._pending = asyncio.Semaphore(at_once), rest, 0

    async def run(self, request: Request, work: Callable[[], T]) -> T:
        if self._pending >= MOST_PENDING:
            raise Refusal("The server is as busy as it can be.")
        self._pending += 1
        try:
            async with self._turns:
                if await request.is_disconnected():
                    raise Refusal("Nobody is waiting for this.")
                result = await run_in_threadpool(work)
                await asyncio.sleep(self._rest)
                return result
        finally:
            self._pending -= 1


_tries = _Queue(1)  # of hand-set weights: a pen waits behind one at most


@cache
def _replays() -> _Queue:
    """They leave a worker to the runs, and rest so that the others get a slice in between."""
    return _Queue(max(1, lab().config.workers - 1), rest=0.01)


async def _serve(request: Request) -> Response:
    """Status 202 means that an earlier reel had to be made first: ask again."""
    query = dict(request.query_params)
    try:
        number = query.pop("reel", None)
        toy, recipe = _read(query)
        if number is None and recipe.weights:
            return JSONResponse(await _tries.run(request, partial(films.still, lab(), toy, recipe)))
        if not (number and number.isdecimal() and len(number) < 5):
            raise Refusal("Give the number of a reel, or weights.")
        wanted = toy, recipe, int(number)
        reel = films.remembered_reel(*wanted) or await _replays().run(
            request, partial(films.work_towards, lab(), *wanted)
        )
        if reel is None:
            return Response(status_code=202)
        return Response(reel.zipped, 200, {"Content-Encoding": "gzip"}, "application/json")
    except Refusal as refusal:
        return PlainTextResponse(str(refusal), 400)


def _read(query: Mapping[str, str]) -> tuple[Toy, Recipe]:
    data = Toy().parsed(query)
    training = Recipe().parsed({name: text for name, text in query.items() if name in OFFERED})
    if wrong := query.keys() - data.keys() - training.keys():
        raise Refusal(f"“{min(wrong)[:30]}” is no setting of the playground, or is out of range.")
    return Toy(**data), Recipe(**training)
