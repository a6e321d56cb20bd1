"""Frames go to the browser by plain requests, since a script run costs several times more.

A request spells out the data and the recipe, so the answer holds nothing of any visitor's.
"""

import asyncio
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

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

_replays = ThreadPoolExecutor(4, "replay")  # they wait for trainers, so they get threads apart


def route() -> Route:
    return Route(f"/{{base:path}}{PATH}", _serve)


def film_address(toy: Toy, recipe: Recipe) -> str:
    """Add `reel` for part of the replay, or set `weights` for the network that has those."""
    return f"{PATH}?{urlencode(toy.spelled(Toy()) | recipe.spelled(Recipe()))}"


async def _serve(request: Request) -> Response:
    query = dict(request.query_params)
    try:
        reel = query.pop("reel", None)
        toy, recipe = _read(query)
        if reel is None and recipe.weights:
            return JSONResponse(await asyncio.to_thread(films.still, lab(), toy, recipe))
        if not (reel and reel.isdecimal() and len(reel) < 5):
            raise Refusal("Give the number of a reel, or weights.")
        work = _replays.submit(films.reel, lab(), toy, recipe, int(reel))
        zipped = await asyncio.wrap_future(work)
        return Response(zipped, 200, {"Content-Encoding": "gzip"}, "application/json")
    except Refusal as refusal:
        return PlainTextResponse(str(refusal), 400)


def _read(query: Mapping[str, str]) -> tuple[Toy, Recipe]:
    data = Toy().parsed(query)
    training = Recipe().parsed({name: text for name, text in query.items() if name in OFFERED})
    if wrong := query.keys() - data.keys() - training.keys():
        raise Refusal(f"“{min(wrong)[:30]}” is no setting of the playground, or is out of range.")
    return Toy(**data), Recipe(**training)
