"""The values that a pack must hold, in plain Python and NumPy."""

import re
import unicodedata
from collections import Counter

import numpy as np
from PIL import Image

META_KEYS = ("env_id", "set_idx", "seg_idx", "start_idx", "end_idx")
UNKNOWN_ID, PADDING_ID, FIRST_WORD_ID = 0, 1, 2


def stored_instruction(text, compat=False):
    return text if compat else " ".join(unicodedata.normalize("NFC", text).split())


def words_of(text, compat=False):
    """A word swallows one following space; any other run of white space is a word itself."""
    pairs = re.findall(r"(\S+) ?|(\s+)", stored_instruction(text, compat))
    return [(word or space).lower() for word, space in pairs]


def scaled(path, scale):
    """Floats are multiplied in their own type, integers in float64."""
    path = np.asarray(path)
    kind = path.dtype.type if path.dtype.kind == "f" else np.float64
    return (path.astype(kind) * kind(scale)).astype(np.float64)


def mask_of(pixels, size, width, compat=False):
    mask = np.zeros((size, size), np.uint8)
    for row, column in pixels:
        bounds = [row - width, row + width, column - width, column + width]
        top, bottom, left, right = bounds if compat else [max(bound, 0) for bound in bounds]
        mask[top:bottom, left:right] = 1
    return mask


def with_channels(pixels, channels):
    mode = {1: "L", 3: "RGB", 4: "RGBA"}[channels]
    return np.atleast_3d(np.asarray(Image.fromarray(pixels).convert(mode)))


def distinct_steps(steps, compat):
    found = {}
    for step in steps:
        path = np.asarray(step["seg_path"], np.float64).tobytes()
        found.setdefault(step["instruction"] if compat else (step["instruction"], path), step)
    return [step for step in found.values() if len(step["seg_path"])]


def chosen_steps(workspace, split, compat, read_limit):
    """(sample id, environment, step) in input order."""
    entries = workspace.entries[split][: read_limit if read_limit >= 0 else None]
    counts = Counter()
    for env in entries if compat else dict.fromkeys(entries):
        if env in workspace.steps and env in workspace.maps:
            for step in distinct_steps(workspace.steps[env], compat):
                yield f"{env}-{counts[env]}", env, step
                counts[env] += 1


def vocabulary(workspace, compat=False, read_limit=-1):
    counts = Counter()
    for _, _, step in chosen_steps(workspace, "train", compat, read_limit):
        counts.update(words_of(step["instruction"], compat))
    return sorted(counts, key=lambda word: (-counts[word], word.encode()))


def samples(
    workspace,
    split,
    *,
    compat=False,
    max_len=65,
    path_width=8,
    read_limit=-1,
    channels=3,
    scale=None,
    words=None,
):
    """A split's samples at the workspace's image size. `words` fixes the vocabulary."""
    scale = 100 * workspace.size / 512 if scale is None else scale
    words = vocabulary(workspace, compat, read_limit) if words is None else words
    ids = {word: FIRST_WORD_ID + place for place, word in enumerate(words)}
    found = []
    for name, env, step in chosen_steps(workspace, split, compat, read_limit):
        command = words_of(step["instruction"], compat)
        path = scaled(step["seg_path"], scale)
        pixels = [[int(row), int(column)] for row, column in path]
        found.append(
            {
                "id": name,
                "instruction": stored_instruction(step["instruction"], compat),
                "command": command[:max_len],
                "token_ids": [ids.get(word, UNKNOWN_ID) for word in command[:max_len]],
                "length": len(command[:max_len]),
                "full_length": len(command),
                "path": path.tolist(),
                "start_position": pixels[0],
                "goal_position": pixels[-1],
                "meta": {key: int(step[key]) for key in META_KEYS if key in step},
                "mask": mask_of(pixels, workspace.size, path_width, compat),
                "image": with_channels(workspace.maps[env], channels),
            }
        )
    return found


def assert_matches(pack, workspace, **options):
    """Every value of every split, and the vocabulary."""
    fixed = options.get("words")
    counted = vocabulary(workspace, options.get("compat", False), options.get("read_limit", -1))
    assert pack.vocab == (counted if fixed is None else fixed)
    for split in workspace.entries:
        found, expected = pack.samples(split), samples(workspace, split, **options)
        assert [sample["id"] for sample in found] == [sample["id"] for sample in expected]
        for ours, theirs in zip(found, expected, strict=True):
            for key, value in theirs.items():
                if isinstance(value, np.ndarray):
                    assert np.array_equal(ours[key], value), (theirs["id"], key)
                else:
                    assert ours[key] == value, (theirs["id"], key)
