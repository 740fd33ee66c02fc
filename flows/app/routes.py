"""The app's routes. They are added to the HTTP service only by `yingping app`."""

import json
import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Header, HTTPException, Request, Response
from fastapi.encoders import jsonable_encoder
from fastapi.responses import FileResponse, HTMLResponse
from pydantic import validate_call

from flows.app.actions import Actions, Upload
from flows.app.jobs import Jobs
from flows.app.view import View
from storage.workspace import BusyError
from yingping.core.errors import WordedError, YingpingError
from yingping.render.reviews_page import reviews_report, served_details
from yingping.render.wording import Wording
from yingping.tabular.questions import UnclearFileError

# A quick action is answered with its result, and a slow one with its progress.
_WAIT_SECONDS = 3
_ACTIONS = [name for name in vars(Actions) if not name.startswith("_")]
# The address holds the key, so it must reach no other site, cache or frame.
_HEADERS = {
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "X-Frame-Options": "DENY",
}


def _wording(accept_language: Annotated[str, Header()] = "en") -> Wording:
    return Wording("zh" if accept_language.lower().startswith("zh") else "en")


Say = Annotated[Wording, Depends(_wording)]


def app_routes(view: View, uploads: Path) -> APIRouter:
    routes, jobs = APIRouter(include_in_schema=False), Jobs()

    def start(action: str, arguments: dict[str, Any], say: Wording) -> bool:
        def work() -> dict[str, Any]:
            result = validate_call(getattr(Actions(view, uploads, say), action))(**arguments)
            if view.is_stale():
                view.refresh()
            return {"arguments": kept} | dict(result)

        # The page needs an import's arguments to retry it. Others may hold a secret address.
        kept = arguments if action in ("preview", "add") else {}
        return jobs.start(action, work, lambda e: {"arguments": kept} | _explained(e, action, say))

    @routes.get("/")
    def page(say: Say) -> Response:
        if view.is_stale() and jobs.last.state != "cancelled" and start("refresh", {}, say):
            jobs.wait(_WAIT_SECONDS / 4)
        # Read the job first, so that the page still reloads if the job ends meanwhile.
        job = asdict(jobs.last)
        state = jsonable_encoder(view.state(say) | {"job": job})
        films = list(view.films(say).values())
        return HTMLResponse(reviews_report(films, state["model"], say, app=state), headers=_HEADERS)

    @routes.get("/app/film")
    def film(film: str, say: Say) -> Response:
        if not (news := view.films(say).get(film)):
            raise HTTPException(404, say("no_such_film", name=film))
        return Response(json.dumps(served_details(news, say), ensure_ascii=False), headers=_HEADERS)

    @routes.get("/app/job")
    def job() -> Any:
        return jobs.wait(_WAIT_SECONDS / 6)

    @routes.post("/app/cancel")
    def cancel() -> Any:
        jobs.last.is_cancelled = True
        return jobs.wait(_WAIT_SECONDS)

    @routes.post("/app/actions/{action}")
    def act(action: str, arguments: Annotated[dict[str, Any], Body()], say: Say) -> Any:
        if action not in _ACTIONS:
            raise HTTPException(404, "There is no such action.")
        if not start(action, arguments, say):
            raise HTTPException(409, say("app_busy"))
        return jobs.wait(_WAIT_SECONDS / 3)

    @routes.put("/app/uploads/{upload}")
    async def receive(upload: Upload, name: str, request: Request) -> None:
        # The name only labels the import. Nothing in it may lead out of the upload's folder.
        plain = re.sub(r'[\x00-\x1f\\/:*?"<>|]', "_", name)[-70:].strip(". ") or "upload"
        (uploads / upload).mkdir(exist_ok=True)
        with (uploads / upload / plain).open("wb") as file:
            async for chunk in request.stream():
                file.write(chunk)

    @routes.get("/app/files/{name:path}")
    def file(name: str) -> Response:
        reports = view.workspace.reports.resolve()
        path = (reports / name).resolve()
        if not (path.is_relative_to(reports) and path.is_file()):
            raise HTTPException(404, "There is no such report.")
        is_read_here = path.parent.name == "briefs" and path.suffix == ".html"
        return FileResponse(path, filename=None if is_read_here else path.name, headers=_HEADERS)

    return routes


def _explained(error: Exception, action: str, say: Wording) -> dict[str, Any]:
    """Explain an error in the user's language, with any English-only message as detail."""
    if isinstance(error, UnclearFileError):
        choices = [(choice.label(say.language), dict(choice.options)) for choice in error.choices]
        # The folder that holds the upload means nothing to the user.
        error.values = {**error.values, "file": Path(error.values.get("file", "")).name}
        return {"said": [error.question(say.language)], "choices": choices}
    if isinstance(error, WordedError):
        return {"said": [str(error)]}
    key = "app_unreadable" if action in ("preview", "add") else "app_failed"
    said = say("app_busy" if isinstance(error, BusyError) else key)
    # Pydantic's own message would quote the arguments, and one may be an alert's address.
    detail = str(error) if isinstance(error, YingpingError | OSError) else type(error).__name__
    return {"said": [said], "detail": detail}
