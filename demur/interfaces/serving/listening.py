"""Running an application on uvicorn."""

import signal
import sys

import uvicorn
from starlette.types import ASGIApp

_GRACE_SECONDS = 150  # more than a write on PostgreSQL goes on trying
_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"timed": {"format": "%(asctime)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "timed"}},
    "loggers": {
        "demur.server": {"handlers": ["stderr"], "level": "INFO", "propagate": False},
        "uvicorn": {"handlers": ["stderr"], "level": "INFO", "propagate": False},
        "mcp": {"level": "CRITICAL"},  # it quotes the arguments of a call that fails
    },
}


def listen(app: ASGIApp | str, host: str, port: int, workers: int = 1) -> None:
    """Serve until SIGTERM or Ctrl-C, and finish the requests in hand. Several workers need a factory's name."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn raises the signal again once it has shut down
    uvicorn.run(
        app,
        host=host,
        port=port,
        workers=workers,
        factory=isinstance(app, str),
        ws="none",
        access_log=False,  # it prints whole URLs
        log_config=_LOGGING,
        timeout_keep_alive=75,  # longer than proxies and clients keep a connection, or a request may meet a closing one
        timeout_graceful_shutdown=_GRACE_SECONDS,
        timeout_worker_healthcheck=60,  # a worker that is loading its models is slow to answer
    )
