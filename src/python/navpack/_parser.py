"""The command line of the reference's trainer, from the C option tables."""

import argparse
import os
from collections.abc import Callable, Sequence
from typing import Any

from navpack import _native
from navpack._build_options import BUILD_OPTIONS, TRAINER_OPTIONS, Option
from navpack._errors import Error, check_keywords

_TRUTHS = {"true": True, "yes": True, "on": True, "1": True}
_TRUTHS |= {"false": False, "no": False, "off": False, "0": False}


def boolean(text: str) -> bool:
    if text.lower() not in _TRUTHS:
        raise ValueError(f"expected true or false, found {text!r}")
    return _TRUTHS[text.lower()]


_TYPES: dict[str, Callable[[str], object]] = {
    "bool": boolean,
    "int": int,
    "float": float,
    "str": str,
}
_OPTIONS = {option.keyword: option for option in BUILD_OPTIONS + TRAINER_OPTIONS}


def _default(option: Option) -> object:
    if option.initial is None:
        return False if option.kind == "bool" else None
    return _TYPES[option.kind](option.initial)


class _Parser(argparse.ArgumentParser):
    """Reads each --cfg first, so that flags override it wherever they stand."""

    def parse_known_args(self, args: Sequence[str] | None = None, namespace: Any = None) -> Any:  # type: ignore[override]
        configs = super().parse_known_args(args)[0].cfg or []
        values = argparse.Namespace() if namespace is None else namespace
        for path in configs:
            self._apply(path, values)
        # The trainer deletes these two, which jsonargparse adds, before it saves its options.
        vars(values).update(__cwd__=[os.getcwd()], __path__=configs)
        return super().parse_known_args(args, values)

    def _apply(self, path: str, values: argparse.Namespace) -> None:
        actions = {action.dest: action for action in self._actions}
        try:
            pairs = _native.read_config(os.fsencode(path))
        except Error as error:
            self.error(str(error))
        for key, text in pairs:
            name = key.replace("-", "_")
            try:
                check_keywords("the trainer", [name], actions)
                action = actions[name]
                convert = boolean if action.nargs == 0 else action.type or str
                if text is not None and callable(convert):
                    setattr(values, name, convert(text))
            except (TypeError, ValueError) as error:
                self.error(f"{path}: {key}: {error}")


def configure_parser() -> argparse.ArgumentParser:
    """A parser for the reference's flags and YAML files, and for those of `navpack build`."""
    parser = _Parser()
    for name, option in _OPTIONS.items():
        settings: dict[str, Any] = {"default": _default(option), "help": option.help}
        if name == "cfg":
            settings["action"] = "append"
        elif option.kind == "bool":
            settings |= {"nargs": "?", "const": True, "type": boolean, "metavar": "BOOL"}
        else:
            settings["type"] = _TYPES[option.kind]
        parser.add_argument(f"--{option.flag}", **settings)
    return parser
