"""A table's cell that holds a list or an object as text: JSON, or as Python or NumPy prints it."""

import ast
import json
import re
from contextlib import suppress
from typing import Any

from navpack._errors import Error

_TOKEN = re.compile(
    r"""\s*(?:
        (?P<ignored> ,\s*(?:dtype|shape|device|requires_grad)=(?:\([^)]*\)|[^,)]*) )
      | (?P<opening> [\[({] | (?:array|tensor|list|np\.\w+)\( )
      | (?P<closing> [\])}] )
      | (?P<separator> [,:] )
      | (?P<atom> '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | [\w.+-]+ )
    )""",
    re.VERBOSE,
)
# As Python's literals. Where NaN is allowed, None stands for it.
_ATOMS = {"nan": "None", "inf": "1e999", "-inf": "-1e999", "np.True_": "True", "np.False_": "False"}


def _as_literal(text: str) -> str:
    """Adds the commas that NumPy leaves out, and turns `array(X, dtype=T)` into `(X)`."""
    parts, offset, after_value = [], 0, False
    while offset < len(text):
        if not (token := _TOKEN.match(text, offset)):
            raise ValueError(text)
        offset, kind, part = token.end(), token.lastgroup, token[0].strip()
        if kind == "ignored":
            continue
        if after_value and kind in ("opening", "atom"):
            parts.append(",")
        parts.append(part[-1] if kind == "opening" else _ATOMS.get(part, part))
        after_value = kind in ("closing", "atom")
    return "".join(parts)


def parse(key: str, text: str) -> Any:
    """The value that was printed, or else `text` itself."""
    bare = text.strip()
    if not bare.startswith(("[", "(", "{", "array(", "tensor(")):
        return text
    with suppress(ValueError, RecursionError):
        return json.loads(bare)
    with suppress(ValueError, SyntaxError, TypeError, RecursionError):
        tree = ast.parse(_as_literal(bare), mode="eval")
        value = ast.literal_eval(tree)
        if any(isinstance(node, ast.Constant) and node.value is ... for node in ast.walk(tree)):
            raise Error(
                f'"{key}": NumPy printed this array with "..." in place of its middle, so those '
                "values are not in the table; save the table again with .tolist() applied to each "
                "array, or as Parquet"
            )
        return value
    return text
