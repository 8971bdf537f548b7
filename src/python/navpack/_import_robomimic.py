"""HDF5 files in robomimic's layout, which RoboCasa and LIBERO use too."""

import json
import re
from collections.abc import Collection
from typing import Any

import numpy as np

from navpack._build_options import StrPath
from navpack._errors import Error, needs_extra
from navpack._importer import Job, Steps, at, choose

with needs_extra("robomimic"):
    import h5py

_DEMO = re.compile(r"demo_([0-9]+)")
_HDF5_ERRORS = (OSError, KeyError, RuntimeError)

# Each array's name, with its type and row shape in words.
_Form = frozenset[tuple[str, str]]


def pack(path: str, out: StrPath, job: Job) -> dict[str, Any]:
    with at(f"{path}: cannot be read as HDF5", OSError):
        source = h5py.File(path, "r")
    with source:
        with at(path, *_HDF5_ERRORS):
            demos, masks = _list_demos(source)[: job.limit], _read_masks(source)
            data = source["data"]
        forms: dict[str, _Form] = {}
        for name in demos:
            with job.skipping(), at(f"{path}: data/{name}", *_HDF5_ERRORS):
                forms[name] = _form_of(data[name], job.fields)
        expected_form = job.expected_form(forms.values()) or frozenset()
        with at(path, *_HDF5_ERRORS):
            texts, notes = _read_instructions(data, forms)

        with job.writer(out, has_text=bool(texts)) as writer:
            for note in notes:
                writer._warn(f"{path}: {note}")
            for name, form in forms.items():
                with job.skipping(), at(f"{path}: data/{name}", *_HDF5_ERRORS):
                    _check_form(form, expected_form)
                    writer.add(
                        id=name,
                        instruction=texts.get(name),
                        tags=[tag for tag, members in masks.items() if name in members],
                        steps=_read_steps(data[name], form),
                    )
            return job.finish(writer)


def _list_demos(source: Any) -> list[str]:
    data = source.get("data")
    if not isinstance(data, h5py.Group) or len(data) == 0:
        raise Error("expected a group named data, with demo_0, demo_1 and so on")
    numbers = {}
    for name in data:
        match = _DEMO.fullmatch(name)
        if not match or not isinstance(data[name], h5py.Group):
            raise Error(f"data/{name}: expected a group named demo_ and a number")
        numbers[name] = int(match[1])
    return sorted(numbers, key=numbers.__getitem__)


def _read_masks(source: Any) -> dict[str, set[str]]:
    group, masks = source.get("mask"), {}
    if not isinstance(group, h5py.Group | None):
        raise Error("mask: expected a group")
    for tag, mask in group.items() if group else ():
        names = np.ravel(mask[()]).tolist() if isinstance(mask, h5py.Dataset) else None
        if names is None or not all(isinstance(name, bytes) for name in names):
            raise Error(f"mask/{tag}: expected a list of demos' names")
        masks[tag] = {name.decode(errors="replace") for name in names}
    return masks


def _form_of(demo: Any, fields: Collection[str] | None) -> _Form:
    members: list[str] = []
    # Unlike visit(), this also finds links, and both names of an array that has two.
    demo.visit_links(members.append)
    found = {name: demo[name] for name in members}
    names = choose([name for name in found if isinstance(found[name], h5py.Dataset)], fields)
    if not names:
        raise Error("it has no arrays")
    length, form = demo.attrs.get("num_samples"), set()
    for name in names:
        shape = found[name].shape or ()
        if length is not None and not np.array_equal(shape[:1], np.ravel(length)):
            raise Error(
                f"{name} has the shape {shape}, but num_samples is {length}; "
                "fields= can leave it out"
            )
        form.add((name, f"{found[name].dtype.name} of row shape {shape[1:]}"))
    return frozenset(form)


def _check_form(form: _Form, expected_form: _Form) -> None:
    if form != expected_form:
        name, _ = min(form ^ expected_form)
        here, there = (dict(arrays).get(name, "absent") for arrays in (form, expected_form))
        raise Error(f'"{name}" is {here}, but in other demos {there}; fields= can leave it out')


def _read_steps(demo: Any, form: _Form) -> Steps:
    return {name: np.asarray(demo[name][()]) for name, _ in sorted(form)}


def _read_instructions(data: Any, demos: Collection[str]) -> tuple[dict[str, str], list[str]]:
    """An instruction for every demo or for none, and warnings about them."""
    unread: list[str] = []

    def read(group: Any, attribute: str, key: str) -> str:
        try:
            return _text_in(group.attrs.get(attribute, "{}"), key)
        except (ValueError, TypeError, RecursionError) as error:
            unread.append(f"{group.name[1:]}: {attribute}: {error}")
            return ""

    # LIBERO keeps one for the whole file, at times still in quotes. RoboCasa keeps one a demo.
    shared = read(data, "problem_info", "language_instruction").strip('"')
    texts = {name: read(data[name], "ep_meta", "lang") or shared for name in demos}
    count = sum(map(bool, texts.values()))
    notes = []
    if unread:
        notes.append(
            f"no instruction could be read from {len(unread):,} locations, first {unread[0]}"
        )
    if count:
        others = "; the others get an empty one" if count < len(texts) else ""
        notes.append(f"kept the language instruction of {count:,} of {len(texts):,} demos{others}")
    return texts if count else {}, notes


def _text_in(attribute: Any, key: str) -> str:
    """The text under `key` in an attribute that holds a JSON object, or "" if there is none."""
    members = json.loads(attribute)
    if not isinstance(members, dict | None):
        raise ValueError("expected a JSON object")
    text = (members or {}).get(key) or ""
    if isinstance(text, list) and len(text) == 1:
        (text,) = text
    if not isinstance(text, str):
        raise ValueError(f'expected "{key}" to be text, found {text!r:.80}')
    return text.strip()
