"""The keywords of release 6af9e61 that shape a sample, with values that suit tests/fixtures."""

import navpack

SHAPES = {"input_image": (3, 8, 8), "path_patches": (2, 2), "token_ids": (5,)}
SAMPLE_OPTIONS = {
    "fields": list(SHAPES),
    "pad": "max",
    "max_len": 5,
    "image_size": 8,
    "image_dtype": "float16",
    "channels_first": True,
    "patch_size": 4,
    "path_width": 1,
    "connect": True,
}
AUGMENT_OPTIONS = {"augment": ["rotate", "flip"], "mirror_words": {"go": "stop"}}
STEP_OPTIONS = {
    "tags": ["odd"],
    "window": navpack.Window(
        seq_length=2,
        frame_stack=2,
        pad_seq_length=True,
        pad_frame_stack=True,
        next_obs=True,
        goal=True,
    ),
    "normalize": {"actions": "min_max"},
    "normalize_tags": ["odd"],
}
