"""The batches that a reader must give, from the NumPy model, and a way to run scripts."""

import sys
import textwrap

import numpy as np

from support.command import execute
from support.model import PADDING_ID
from support.order import shuffled_item

BATCH_SIZE, MAX_LEN, PATH_WIDTH = 4, 9, 2


def chunks(items, size=BATCH_SIZE):
    items = list(items)
    return [items[first : first + size] for first in range(0, len(items), size)]


def shuffled(count, epoch=0, seed=0, size=BATCH_SIZE):
    """The indices in each batch of a shuffled epoch."""
    return chunks((shuffled_item(count, seed, epoch, place) for place in range(count)), size)


def indices(batches):
    return [batch["index"].tolist() for batch in batches]


def as_floats(image, dtype="float32"):
    return (image.astype(np.float32) / np.float32(255)).astype(dtype)


def expected_batch(samples, chosen, width=None, image_dtype="uint8"):
    rows = [samples[index] for index in chosen]
    width = width or max(row["length"] for row in rows)

    def column(key):
        return [row[key] for row in rows]

    def padded(key, padding):
        return [items + [padding] * (width - len(items)) for items in column(key)]

    image = np.stack(column("image"))
    scale = 100 * image.shape[1] / 512
    return {
        "input_image": image if image_dtype == "uint8" else as_floats(image, image_dtype),
        "path_state": np.stack(column("mask")),
        "start_position": np.array(column("start_position"), np.int64),
        "goal_position": np.array(column("goal_position"), np.int64),
        "start_heading": np.full(len(rows), np.nan, np.float32),
        "has_path": np.ones(len(rows), bool),
        "transform": np.array([[scale, 0, 0, 0, scale, 0]] * len(rows)),
        "token_ids": np.array(padded("token_ids", PADDING_ID), np.int64),
        "length": np.array(column("length"), np.int64),
        "command": padded("command", "<PAD>"),
        "id": column("id"),
        "instruction": column("instruction"),
        "index": np.array(chosen, np.int64),
        "valid": np.ones(len(rows), bool),
    }


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for key, value in expected.items():
        if isinstance(value, np.ndarray):
            np.testing.assert_array_equal(found[key], value, err_msg=key, strict=True)
        else:
            assert found[key] == value, key


def run_script(text, *arguments, **keywords):
    """Runs Python source in a new interpreter."""
    return execute(sys.executable, "-c", textwrap.dedent(text), *arguments, **keywords)
