"""A pack as RLlib's offline input."""

import operator
from typing import Any

import numpy as np

from navpack._batch import map_values
from navpack._errors import UsageError, check_keywords, needs_extra
from navpack._locate import Source
from navpack._mix import Mix, opened
from navpack._options import KEYWORDS, Window, name_list
from navpack._reader import Reader

with needs_extra("rllib"):
    from ray.rllib.offline import input_reader
    from ray.rllib.policy.sample_batch import SampleBatch

__all__ = ["InputReader"]

_NAMES = {"next_obs": "new_obs", "dones": "terminateds"}


class InputReader(input_reader.InputReader):
    """Endless SampleBatches of single steps. Use it in place of RLlib's JsonReader.

    It takes the options of `navpack.Reader` but `window`, and shuffles unless `shuffle=False`.
    A batch has the pack's step fields, or those that `fields` names, with `next_obs` as `new_obs`
    and `dones` as `terminateds`. `eps_id` is the sample's index in its split, and `t` the step's
    index in its sample, unless the pack has fields of those names.

    Attributes:
        reader: The `navpack.Reader` behind it, for `state_dict` and `close`.
    """

    def __init__(self, pack: Source, split: str = "train", **options: Any) -> None:
        check_keywords("InputReader", options, {*KEYWORDS, "storage_options"} - {"window"})
        source = opened(pack, options.pop("storage_options", None))
        source._follow_rebuild()
        known = (source._first if isinstance(source, Mix) else source)._manifest["fields"]
        self._groups = {name.split("/")[0] for name in known if known[name]["per"] == "step"}
        if not self._groups:
            raise UsageError(f"{pack}: the pack has no steps")
        fields = name_list(options.pop("fields", None)) or sorted(self._groups)
        options.setdefault("shuffle", True)
        self.reader = Reader(
            source,
            split,
            window=Window(next_obs="next_obs" in self._groups),
            fields=[*fields, "index", "first_step", "valid"],
            **options,
        )
        if len(self.reader) == 0:
            raise UsageError(f"there are too few steps for a batch in {self.reader!r}")
        self._batches = iter(self.reader)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_batches"}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self._batches = iter(self.reader)

    def next(self) -> SampleBatch:
        """The next batch. Each epoch is followed by another."""
        while (batch := next(self._batches, None)) is None:
            self._batches = iter(self.reader)
        columns = {"eps_id": batch.pop("index"), "t": batch.pop("first_step")}
        steps = {name: batch.pop(name) for name in sorted(self._groups & batch.keys())}
        for name, value in map_values(steps, operator.itemgetter(np.s_[:, 0])).items():
            columns[_NAMES.get(name, name)] = value.astype(bool) if name == "dones" else value
        # A row that only fills a rank's last batch is a real step, which training may see twice.
        del batch["valid"]
        return SampleBatch(batch | columns)
