"""A batch of tensors as a list of samples that can become that batch again, with no copy."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from navpack._batch import Batch


def _split(batch: Batch, widths: Mapping[str, list[int]], count: int, group: str) -> list[Batch]:
    columns: list[Sequence[Any]] = []
    for name, value in batch.items():
        own = widths.get(group + name)
        if isinstance(value, dict):
            columns.append(_split(value, widths, count, f"{group}{name}/"))
        elif isinstance(value, list):
            columns.append(
                value if own is None else [row[:n] for row, n in zip(value, own, strict=True)]
            )
        elif own is None:
            columns.append(value.unbind())
        else:
            sizes = [size for n in own for size in (n, value.shape[1] - n)]
            columns.append(value.flatten(0, 1).split_with_sizes(sizes)[::2])
    rows = zip(*columns, strict=True) if columns else [()] * count
    return [dict(zip(batch, row, strict=True)) for row in rows]


def _contents(samples: Sequence[Batch], batch: Batch) -> Iterator[object]:
    """Every key and value of the samples that a caller could have replaced."""
    for sample in samples:
        yield from sample
        yield from sample.values()
    for name, value in batch.items():
        if isinstance(value, dict):
            yield from _contents([sample[name] for sample in samples], value)
        elif name == "command":
            yield from (word for sample in samples for word in sample[name])


def _written(batch: Batch) -> bool:
    """Whether an operation in place, which may change a shape, ran on any view of its tensors."""
    return any(
        _written(value) if isinstance(value, dict) else value.is_inference() or value._version > 0
        for value in batch.values()
        if not isinstance(value, list)
    )


class Samples(list[Batch]):
    """Each sample is as it would be alone, but its tensors are views of the batch's."""

    def __init__(
        self, batch: Batch, widths: Mapping[str, list[int]], count: int, extra: Batch
    ) -> None:
        super().__init__(_split(batch, widths, count, ""))
        for sample in self if extra else ():
            sample.update(extra)
        self._batch: Batch | None = batch
        self._given = [*self, *_contents(self, batch)]

    def unchanged_batch(self) -> Batch | None:
        """The batch, once, unless samples or their values were added, moved or changed."""
        batch, self._batch = self._batch, None
        if batch is None or _written(batch):
            return None
        try:
            now = [*self, *_contents(self, batch)]
        except (KeyError, TypeError, AttributeError):
            return None
        same = len(now) == len(self._given) and all(map(operator.is_, now, self._given))
        return batch if same else None

    def __reduce__(self) -> tuple[type[list[Batch]], tuple[list[Batch]]]:
        return list, (list(self),)
