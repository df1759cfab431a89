"""Uses an exported network and a run's samples, with only NumPy and ONNX Runtime.

mancala export runs/quick quick.onnx
mancala export runs/quick quick.npz
python3 examples/from_python.py quick.onnx quick.npz "4,4,0,5,5,5/1/4,4,4,4,4,4/0 s"
"""

import json
import sys

import numpy as np
import onnxruntime


def encode(position: str) -> tuple[list[int], int]:
    """The network's input, which is the mover's row and then the opponent's; and the mover's lead in the stores."""
    cells, side = position.split()
    south, [south_store], north, [north_store] = ([int(n) for n in part.split(",")] for part in cells.split("/"))
    return (south + north, south_store - north_store) if side == "s" else (north + south, north_store - south_store)


def main(model: str, archive: str, position: str) -> None:
    session = onnxruntime.InferenceSession(model)

    samples = np.load(archive)
    [margins] = session.run(["margin"], {"pits": samples["pits"][-1000:].astype(np.int64)})
    error = float(np.abs(margins - samples["value"][-1000:]).mean())
    print(json.dumps({"samples": len(samples["pits"]), "margin_error": error}))

    # The same move and priors as `mancala analyse POSITION --sims 0`.
    pits, lead = encode(position)
    [policy], [margin] = session.run(["policy", "margin"], {"pits": np.array([pits], np.int64)})
    print(json.dumps({"best": int(policy.argmax()) + 1, "priors": policy.tolist(), "margin": lead + float(margin)}))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
