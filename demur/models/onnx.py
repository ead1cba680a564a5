"""Opening ONNX models."""

import os
from pathlib import Path
from typing import Any


def import_runtime() -> Any:
    # Otherwise importing it writes a device id and starts an uploader.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


def open_session(model: Path | str) -> Any:
    runtime = import_runtime()
    options = runtime.SessionOptions()
    # Idle threads that spin would slow the parser and the vector scan, which run next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return runtime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
