"""The process that holds a copy in memory. It reads pickled requests, and answers the queries among them."""

import os
import pickle
import sys
import threading
import time
from typing import Any

from demur.core.errors import StoreError
from demur.graph import bulk
from demur.graph.database import Database, Engine
from demur.graph.schema import COPY_EDGES, COPY_NODES, definitions

MAX_RESULT_BYTES = 2**28


def _follow_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


def _answer(database: Database, statement: str, parameters: dict[str, Any]) -> bytes:
    try:
        answer = pickle.dumps(database.query(statement, parameters))
    except (StoreError, ValueError, TypeError, OverflowError) as error:
        return pickle.dumps(str(error.__cause__ or error))
    if len(answer) > MAX_RESULT_BYTES:
        return pickle.dumps(f"The result is over {MAX_RESULT_BYTES >> 20} MB. Add a LIMIT, or return fewer columns.")
    return answer


def serve() -> None:
    threading.Thread(target=_follow_parent, args=(os.getppid(),), daemon=True).start()
    database = Database(Engine.KUZU, None, threads=os.cpu_count() or 1)
    for definition in definitions(COPY_EDGES, COPY_NODES):
        database.run(definition)
    while True:
        try:
            kind, name, data = pickle.load(sys.stdin.buffer)
        except EOFError:
            os._exit(0)
        if kind == "load":
            bulk.load(database, name, data)
        else:
            sys.stdout.buffer.write(_answer(database, name, data))
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
