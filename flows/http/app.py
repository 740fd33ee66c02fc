"""The service's routes. Each calls the same function as its command's --json."""

from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, HTTPException, Query
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from flows import api
from flows.http import limits
from flows.http.access import STATIC_PATH, AccessCheck
from flows.http.batching import Answer, Batcher
from flows.http.current_model import CurrentModel, Loaded
from flows.http.errors import explain_failures
from storage.workspace import Workspace
from tasks.engine.sources import Sources
from yingping.model.records import opinion_records, verdict_records


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # With a constraint, pydantic also refuses a string that is not valid Unicode.
    texts: list[Annotated[str, Field(min_length=0)]] = Field(
        examples=[["画面很美，但是剧情太拖沓"]], fail_fast=True
    )


class TextsToJudge(Texts):
    explain: StrictBool = Field(False, description="Add the words and pairs behind each verdict.")


def create_app(
    workspace: Workspace,
    overrides: Sequence[str],
    current: CurrentModel,
    on_loopback: bool,
    token: str,
    app_routes: APIRouter | None = None,
) -> FastAPI:
    aspects = Sources(workspace, workspace.settings(overrides)).aspects

    def queue(work: Callable[[Loaded, list[str]], list[Any]], is_slow: bool = False) -> Batcher:
        def answer(texts: list[str]) -> Answer:
            loaded = current.loaded
            return loaded.name, work(loaded, texts)

        capacity = limits.SLOW_WAITING_REQUESTS if is_slow else limits.WAITING_REQUESTS
        return Batcher(answer, capacity, merges=not is_slow)

    # Each kind of work has its own queue, so that slow work never holds up a verdict.
    verdicts = queue(lambda loaded, texts: verdict_records(loaded.model, texts))
    explained = queue(
        lambda loaded, texts: verdict_records(loaded.model, texts, True), is_slow=True
    )
    opinions = queue(lambda loaded, texts: opinion_records(loaded.model, texts, aspects))
    summaries = queue(
        lambda loaded, films: api.summary(workspace.root, overrides, films, str(loaded.folder)),
        is_slow=True,
    )

    app: FastAPI = FastAPIOffline(
        title="yingping",
        version=version("yingping"),
        description="What Douban's reviewers think of a film, and why.",
        redoc_url=None,
        static_url=STATIC_PATH,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        responses={"4XX": {"description": 'Refused: `{"detail": "the cause"}`'}},
    )
    app.add_middleware(limits.BodyLimit)
    app.add_middleware(AccessCheck, on_loopback=on_loopback, token=token, is_app=bool(app_routes))
    explain_failures(app)

    @app.post("/predict", summary="Verdicts, as `yingping predict --json` gives them")
    async def predict(body: TextsToJudge) -> JSONResponse:
        if body.explain:
            _check_size(body.texts, limits.EXPLAINED_TEXTS, limits.EXPLAINED_CHARACTERS)
            return _respond(await explained.submit(body.texts))
        _check_size(body.texts, limits.TEXTS, limits.CHARACTERS)
        return _respond(await verdicts.submit(body.texts))

    @app.post("/opinions", summary="Praise and blame, as `yingping opinions --json` gives them")
    async def find_opinions(body: Texts) -> JSONResponse:
        _check_size(body.texts, limits.TEXTS, limits.CHARACTERS)
        return _respond(await opinions.submit(body.texts))

    @app.get("/summary", summary="Stored films, as `yingping summary --json` gives them")
    async def summarise(
        film: Annotated[
            list[str] | None, Query(description="An id, URL or title. Default: every film.")
        ] = None,
    ) -> JSONResponse:
        return _respond(await summaries.submit(film or []))

    @app.get(
        "/health", summary="Which model answers, and whether it is the workspace's current one"
    )
    async def health() -> dict[str, str]:
        return {"status": "stale" if current.problem else "ok", "model": current.loaded.name}

    if app_routes:
        app.include_router(app_routes)
    if token:
        _describe_token(app)
    return app


def _check_size(texts: list[str], most_texts: int, most_characters: int) -> None:
    sizes = {
        "texts": (len(texts), most_texts),
        "characters": (sum(map(len, texts)), most_characters),
    }
    for unit, (size, limit) in sizes.items():
        if size > limit:
            raise HTTPException(
                413, f"This request has {size:,} {unit}, and its limit is {limit:,}. Split it."
            )


def _respond(answer: Answer) -> JSONResponse:
    model, records = answer
    return JSONResponse(records, headers={"Yingping-Model": model})


def _describe_token(app: FastAPI) -> None:
    """Gives the OpenAPI page its Authorize button."""
    schema = app.openapi()
    schema["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"token": []}]
