"""Decides which epoch a `Loader` reads when a trainer counts epochs too."""


class EpochTracker:
    """Turns a trainer's count of epochs into the loader's epoch.

    A loader owns its epoch: each loop takes the next one, and `set_epoch` or `load_state_dict`
    chooses it. Trainers also call `sampler.set_epoch(count)`. That must work as it does for a
    DistributedSampler, but it must not undo a choice that the trainer knows nothing about. Fabric,
    for one, only counts its own loops: it starts at 0 after a restart, and goes on counting after
    an earlier state is restored. So a choice sets an offset, which is added to every later count.
    """

    def __init__(self) -> None:
        self._chosen: int | None = None  # set or restored, and not yet read
        self._last_count: int | None = None
        self._offset = 0
        self._loop_is_waiting = False  # iter() was called, and no batch has been asked for
        self._loop_is_over = False  # that loop's epoch was read to its end before a restore

    def choose(self, epoch: int) -> None:
        self._chosen = epoch

    def start_loop(self) -> None:
        self._loop_is_waiting, self._loop_is_over = True, False

    def skips_loop(self) -> bool:
        """Call this when a loop's first batch is asked for. True if the loop must be empty."""
        skips = self._loop_is_over
        self._loop_is_waiting = self._loop_is_over = False
        if not skips:
            self._chosen = None
        return skips

    def epoch_for(self, count: int) -> int | None:
        """The epoch to read, or None if the loop that is waiting has nothing left to read."""
        counts_on = self._last_count == count - 1
        is_repeat, self._last_count = self._last_count == count, count
        if self._chosen is not None and self._loop_is_waiting:
            # Lightning restores its own count along with the loader, and calls iter() before it
            # gives the count. A checkpoint from an epoch's last step still has that epoch's count.
            self._offset, self._loop_is_over = 0, count < self._chosen
            return None if self._loop_is_over else count
        if self._chosen is not None and not (is_repeat and count + self._offset == self._chosen):
            self._offset = self._chosen - count if counts_on or count < self._chosen else 0
        return max(count + self._offset, 0)
