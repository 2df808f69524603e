"""The application: the API, the page and the renderers, behind the guard."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from ...envs import GamelabError
from . import catalogue_routes, file_routes, match_routes, shapes, tournament_routes
from .errors import answer, problem
from .guard import API, Guard
from .service import Service

STATIC = Path(__file__).with_name("static")
_CODES = {404: "not_found", 405: "method_not_allowed"}


async def _refused(request: Request, error: Exception) -> Response:
    caller = getattr(request.state, "caller", None)
    return answer(error, to_a_seat=bool(caller and caller.is_guest))


async def _malformed(request: Request, error: Any) -> Response:
    causes = (f"{'.'.join(map(str, each['loc']))[:200]}: {each['msg']}" for each in error.errors()[:5])
    return problem(422, "invalid", f"The request is not valid. {'. '.join(causes)}.")


async def _unrouted(request: Request, error: Any) -> Response:
    return problem(error.status_code, _CODES.get(error.status_code, "bad_request"), f"{error.detail}.", error.headers)


async def _failed(request: Request, error: Exception) -> Response:
    return problem(500, "internal", f"The server met an unexpected {type(error).__name__}. Its log has the details.")


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="gamelab",
        version="1",
        summary="Play, watch, replay and compare.",
        docs_url=None,  # those pages load their scripts from other hosts
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={
            GamelabError: _refused,
            RequestValidationError: _malformed,
            HTTPException: _unrouted,
            Exception: _failed,
        },
    )
    app.state.service = service
    app.add_middleware(Guard, identify=service.identify)
    api = APIRouter(
        prefix=API,
        dependencies=[Depends(HTTPBearer())],  # for the description: the guard has checked the token
        responses={"4XX": {"model": shapes.Problem}, 503: {"model": shapes.Problem}},
    )
    for module in catalogue_routes, match_routes, tournament_routes, file_routes:
        api.include_router(module.router)
    app.include_router(api)

    @app.get("/renderers/{name}.js", include_in_schema=False)
    def renderer(name: str) -> Response:
        path = service.admission.renderers.get(name)
        if path is None or not path.is_file():
            raise HTTPException(404)
        return FileResponse(path, media_type="text/javascript")

    app.router.default = StaticFiles(directory=STATIC, html=True)  # unlike a mount, it leaves the API its 405s
    return app
