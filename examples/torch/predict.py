#!/usr/bin/env python3
"""Draw the path that a model saved by train.py predicts for a new instruction.

    python examples/torch/predict.py PACK model.pt MAP.png "go to the barrel" --start 1.0 2.5

PACK is the pack that the model was trained on. It resizes or crops the map, and tokenizes the text.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from train import INPUT_FIELDS, load_model

import navpack


@torch.no_grad()
def predict(args: argparse.Namespace) -> None:
    model = load_model(args.model)
    patch_size = model.config.patch_size
    options = {"heading": args.heading, "image_dtype": "float32", **model.config.view()}
    batch = navpack.Pack(args.pack).prepare(args.image, args.instruction, args.start, **options)
    prediction = model({name: torch.from_numpy(batch[name]) for name in INPUT_FIELDS})
    stop = prediction.stops()[0].numpy()

    drawing = np.where(prediction.path[0].numpy() > 0, "#", ".")
    for mark, pixel in (("G", stop), ("S", batch["start_position"][0])):
        row, column = (pixel // patch_size).clip(0, len(drawing) - 1).astype(int)
        drawing[row, column] = mark
    print("\n".join(" ".join(line) for line in drawing))

    first, second = navpack.to_world(batch, [stop])[0]
    print(f"stop at ({first:.2f}, {second:.2f})")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("pack", type=Path, metavar="PACK")
    parser.add_argument("model", type=Path, metavar="MODEL")
    parser.add_argument("image", type=Path, metavar="MAP")
    parser.add_argument("instruction", metavar="INSTRUCTION")
    parser.add_argument("--start", type=float, nargs=2, required=True, help="in the corpus's units")
    parser.add_argument("--heading", type=float, help="degrees clockwise from the map's top")
    try:
        predict(parser.parse_args())
    except (navpack.Error, OSError) as error:
        raise SystemExit(f"predict.py: {error}") from None


if __name__ == "__main__":
    main()
