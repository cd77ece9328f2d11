"""The web application: the views behind the guard, and errors as messages."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from whyflag.errors import WhyflagError
from whyflag.workbench.documents import ConflictError
from whyflag.workbench.guard import Guard
from whyflag.workbench.rendering import render
from whyflag.workbench.startup import NotReadyError, Startup
from whyflag.workbench.views import editor, frame, labelling, posts, rules, suggestions, trying


def create_app(startup: Startup) -> Guard:
    """It answers at once, with a progress page until `startup.run` is done."""
    # Tracing could send addresses, and so searches, to a collector that the environment names.
    app = FastAPI(
        openapi_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.startup = startup
    for view in (rules, editor, posts, suggestions, labelling, trying, frame):
        app.include_router(view.router)
    app.mount("/static", StaticFiles(packages=[("whyflag.workbench", "static")]))

    @app.exception_handler(NotReadyError)
    def loading(request: Request, _: NotReadyError) -> Response:
        if _wants_page(request):
            return render("loading.html", status=503, startup=startup)
        return JSONResponse({"error": "The posts are still being parsed; try again shortly."}, 503)

    @app.exception_handler(WhyflagError)
    def refused(request: Request, error: WhyflagError) -> Response:
        return _error(request, str(error), 409 if isinstance(error, ConflictError) else 400)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        problem = error.errors()[0]
        return _error(request, f"{problem['loc'][-1]}: {problem['msg']}", 400)

    @app.exception_handler(HTTPException)
    def unknown(request: Request, error: HTTPException) -> Response:
        message = "There is no such page." if error.status_code == 404 else error.detail
        return _error(request, message, error.status_code)

    return Guard(app)


def _error(request: Request, message: str, status: int) -> Response:
    message = message.encode(errors="replace").decode()
    if _wants_page(request):
        return render("error.html", status=status, message=message)
    return JSONResponse({"error": message}, status)


def _wants_page(request: Request) -> bool:
    return request.method == "GET" and not request.url.path.startswith(("/api/", "/export/"))
