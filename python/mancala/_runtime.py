"""Finding ONNX Runtime's library in its own package, so that the engine installs none."""

import importlib.util
import os
from pathlib import Path


def point_at_onnx_runtime() -> None:
    spec = importlib.util.find_spec("onnxruntime")
    if spec and spec.origin and not os.environ.get("ORT_DYLIB_PATH"):
        for library in Path(spec.origin).with_name("capi").glob("*onnxruntime.*"):
            os.environ["ORT_DYLIB_PATH"] = str(library)
