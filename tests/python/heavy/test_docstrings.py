"""The site's Python reference is made from docstrings, so every public name needs one."""

import importlib
import inspect
import re

import pytest

MODULES = ["", ".torch", ".lightning", ".metrics", ".convert", ".ray", ".rllib", ".mattersim"]


def public_callables(module):
    for name in module.__all__:
        member = getattr(module, name)
        if callable(member):
            yield name, member
        for inner, method in vars(member).items() if inspect.isclass(member) else ():
            if not inner.startswith("_") and isinstance(method, property | type(public_callables)):
                yield f"{name}.{inner}", getattr(member, inner)


@pytest.mark.parametrize("suffix", MODULES)
def test_every_public_name_and_keyword_is_documented(suffix):
    missing = []
    for name, member in public_callables(importlib.import_module(f"navpack{suffix}")):
        text = inspect.getdoc(member) or ""
        function = member.__init__ if inspect.isclass(member) else member
        arguments = inspect.signature(function).parameters if inspect.isfunction(function) else {}
        optional = [key for key, value in arguments.items() if value.default is not value.empty]
        missing += [f"{name}({key})" for key in optional if not re.search(rf"\b{key}\b", text)]
        missing += [] if text else [name]
    assert not missing, " ".join(missing)
