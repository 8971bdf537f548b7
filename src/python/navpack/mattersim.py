"""The Matterport3D simulator's Python interface, without rendering and with nothing to build.

An agent changes one line::

    from navpack import mattersim as MatterSim

It reads a folder of SCAN_connectivity.json files, and needs no pack. The names of the classes,
methods and attributes are MatterSim's. Angles are in radians.
"""

import functools
import math
import operator
import os
import random
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from navpack import _arrays, _native
from navpack._build_options import StrPath
from navpack._errors import Error, UsageError

__all__ = ["SimState", "Simulator", "ViewPoint"]

_VIEW_STEP = math.pi / 6
_DEFAULT_FOLDER = "./connectivity"
_NO_RENDERING = (
    "navpack.mattersim does no rendering; call setRenderingEnabled(False) and use precomputed "
    "features, or build MatterSim itself for images"
)


class ViewPoint:
    """A location, and where it lies from the camera: its heading, elevation and distance.

    Attributes:
        viewpointId: Its `image_id`.
        ix: Its index in the connectivity file, which counts excluded viewpoints too.
        x, y, z: Its position in metres.
        rel_heading, rel_elevation: The angles from the centre of the picture to it.
        rel_distance: Its distance from the agent, in metres.
    """

    __slots__ = ("ix", "rel_distance", "rel_elevation", "rel_heading", "viewpointId", "x", "y", "z")

    def __init__(
        self,
        location: tuple[str, int, float, float, float],
        heading: float = 0.0,
        elevation: float = 0.0,
        distance: float = 0.0,
    ) -> None:
        self.viewpointId, self.ix, self.x, self.y, self.z = location
        self.rel_heading, self.rel_elevation, self.rel_distance = heading, elevation, distance

    @property
    def point(self) -> list[float]:
        """The position, under the name that MatterSim 0.1 gave it."""
        return [self.x, self.y, self.z]

    def __repr__(self) -> str:
        return f"<navpack.mattersim.ViewPoint {self.viewpointId}>"


class _Scan:
    def __init__(self, folder: str, name: str) -> None:
        self.path = os.path.join(folder, f"{name}_connectivity.json")
        if not os.path.exists(self.path) and os.path.exists(f"{self.path}.gz"):
            self.path += ".gz"
        elif not os.path.exists(self.path):
            raise UsageError(
                f"{self.path}: no such file; check the scan's name, and give setNavGraphPath the "
                "folder of the connectivity files"
            )
        self.name = name
        self.handle, self.locations = _native.scan_open(os.fsencode(self.path))
        self.nodes = {location[0]: node for node, location in enumerate(self.locations)}
        if not self.nodes:
            raise Error(f"{self.path}: all of its viewpoints are excluded")


# Agents make a simulator for each sample of a batch, so all simulators share the graphs.
_open_scan = functools.cache(_Scan)


class SimState:
    """One agent's state.

    Attributes:
        scanId: The name of its building.
        step: The number of actions since the episode began.
        location: Where it stands.
        heading, elevation: Where its camera points.
        viewIndex: That direction as one of 36 views. It stays 0 unless the angles are discrete.
    """

    def __init__(self, picture_size: tuple[int, int], expects_pictures: bool) -> None:
        self._picture_size, self._expects_pictures = picture_size, expects_pictures
        self._scan: Any = None
        self._navigable: list[ViewPoint] = []
        self.location: Any = None
        self.scanId, self.step, self.viewIndex = "", 0, 0
        self.heading = self.elevation = 0.0

    @property
    def navigableLocations(self) -> list[ViewPoint]:
        """The agent's own location, then those that it can move to, most central first."""
        return self._navigable.copy()

    @property
    def rgb(self) -> _arrays.Array:
        """A black (H, W, 3) picture, as MatterSim gives when rendering is off."""
        return self._black_picture(3, np.uint8)

    @property
    def depth(self) -> _arrays.Array:
        """An (H, W, 1) picture of zeros, as MatterSim gives when rendering is off."""
        return self._black_picture(1, np.uint16)

    def _black_picture(self, channels: int, dtype: type) -> _arrays.Array:
        if self._expects_pictures:
            warnings.warn(f"this picture is black: {_NO_RENDERING}", stacklevel=3)
        return np.zeros((*self._picture_size, channels), dtype)

    def _snapshot(self) -> "SimState":
        copy = object.__new__(SimState)
        vars(copy).update(vars(self))
        return copy


def _is_single(value: object) -> bool:
    if isinstance(value, list):
        return False
    return isinstance(value, str) or not isinstance(value, Iterable) or np.ndim(value) == 0  # type: ignore[arg-type]


class Simulator:
    """Moves a batch of agents through Matterport3D's graphs, exactly as MatterSim does.

    Each argument of `newEpisode` and `makeAction` is a list with an item for each agent. As in
    MatterSim 0.1, they may also be single values, and `getState` then returns a single state.

    As in MatterSim, the setters do nothing after `initialize`, apart from those of the camera.
    """

    def __init__(self) -> None:
        self._folder, self._batch_size, self._seed = _DEFAULT_FOLDER, 1, 1
        self._width, self._height, self._vfov = 320, 240, 0.8
        self._elevation_limits = -0.94, 0.94
        self._is_discrete, self._is_restricted = False, True
        self._expects_pictures, self._expects_depth = True, False
        self._is_initialized = self._is_single = False
        self._states: list[SimState] = []

    def _set(self, **settings: object) -> None:
        if not self._is_initialized:
            vars(self).update(settings)

    def setNavGraphPath(self, path: StrPath) -> None:
        """Names the folder of connectivity files. The default is ./connectivity."""
        self._set(_folder=os.fspath(path))

    def setRenderingEnabled(self, value: bool) -> None:
        """Takes only False, since nothing can be rendered."""
        if value:
            raise UsageError(_NO_RENDERING)
        self._set(_expects_pictures=False)

    def setDepthEnabled(self, value: bool) -> None:
        """True makes `initialize` fail, unless rendering has been turned off."""
        self._set(_expects_depth=bool(value))

    def setCameraResolution(self, width: int, height: int) -> None:
        """The picture's shape decides the horizontal field of view. The default is 320 by 240."""
        if min(operator.index(width), operator.index(height)) < 1:
            raise UsageError(f"the resolution must be at least 1 by 1, found {width} by {height}")
        self._width, self._height = int(width), int(height)

    def setCameraVFOV(self, vfov: float) -> None:
        """Sets the vertical field of view. The default is 0.8."""
        self._vfov = float(vfov)

    def setElevationLimits(self, low: float, high: float) -> bool:
        """Limits a continuous elevation. Returns False unless -pi/2 < low < 0 < high < pi/2."""
        is_valid = bool(-math.pi / 2 < low < 0 < high < math.pi / 2)
        if is_valid:
            self._elevation_limits = float(low), float(high)
        return is_valid

    def setDiscretizedViewingAngles(self, value: bool) -> None:
        """With True, the camera always points at one of 36 views, 30 degrees apart."""
        self._set(_is_discrete=bool(value))

    def setRestrictedNavigation(self, value: bool) -> None:
        """With False, an agent can also move to neighbours outside its field of view."""
        self._set(_is_restricted=bool(value))

    def setBatchSize(self, size: int) -> None:
        """Sets the number of agents. The default is 1."""
        self._set(_batch_size=operator.index(size))

    def setSeed(self, seed: int) -> None:
        """Seeds the random starts. They are not the ones that MatterSim would choose."""
        self._set(_seed=operator.index(seed))

    def setDatasetPath(self, path: StrPath) -> None:
        """Does nothing, since no images are read."""

    def setPreloadingEnabled(self, value: bool) -> None:
        """Does nothing, since no images are read."""

    def setCacheSize(self, size: int) -> None:
        """Does nothing, since no images are read."""

    def initialize(self) -> None:
        """Fixes the settings. `newEpisode` calls this if you have not."""
        if self._expects_depth and self._expects_pictures:
            raise UsageError(f"there are no depth images: {_NO_RENDERING}")
        size = self._height, self._width
        self._states = [SimState(size, self._expects_pictures) for _ in range(self._batch_size)]
        self._folder = os.path.abspath(self._folder)
        self._random = random.Random(self._seed)
        self._is_initialized = True

    def init(self) -> None:
        """The name that MatterSim 0.1 gave to `initialize`."""
        self.initialize()
        self._is_single = True

    def newEpisode(
        self, scanId: Any, viewpointId: Any = "", heading: Any = 0.0, elevation: Any = 0.0
    ) -> None:
        """Puts each agent at a viewpoint, with its camera at `heading` and `elevation`.

        The single `viewpointId` "" stands for a random one.
        """
        if not self._is_initialized:
            self.initialize()
        is_single = _is_single(scanId)
        if is_single and not viewpointId:
            viewpointId = self._random_viewpoint(scanId)
        starts = []
        for name, viewpoint, *angles in self._per_agent(scanId, viewpointId, heading, elevation):
            scan = _open_scan(self._folder, name)
            if viewpoint not in scan.nodes:
                raise UsageError(f"{scan.path} has no viewpoint {viewpoint!r}, or it is excluded")
            starts.append((scan, scan.nodes[viewpoint], self._aim(*angles)))
        self._is_single = is_single
        for state, (scan, node, camera) in zip(self._states, starts, strict=True):
            state._scan, state.scanId, state.step = scan, scan.name, 0
            self._look(state, node, camera)

    def newRandomEpisode(self, scanId: Any) -> None:
        """Puts each agent at a random viewpoint of its scan, with a random heading."""
        if not self._is_initialized:
            self.initialize()
        starts = [
            (name, self._random_viewpoint(name), self._random.uniform(0, math.tau), 0.0)
            for (name,) in self._per_agent(scanId)
        ]
        self.newEpisode(*(starts[0] if _is_single(scanId) else zip(*starts, strict=True)))

    def makeAction(self, index: Any, heading: Any, elevation: Any) -> None:
        """Moves each agent to one of its `navigableLocations`, and then turns its camera.

        Index 0 stays. With discrete angles, only the signs of `heading` and `elevation` count.
        """
        if not self._is_initialized or self._states[0].location is None:
            raise RuntimeError("newEpisode must be called before makeAction")
        moves = []
        actions = self._per_agent(index, heading, elevation)
        for agent, (choice, right, up) in enumerate(actions):
            state = self._states[agent]
            if not 0 <= choice < len(state._navigable):
                raise UsageError(
                    f"invalid action index {choice} for agent {agent}, which has "
                    f"{len(state._navigable)} navigable locations"
                )
            node = state._scan.nodes[state._navigable[choice].viewpointId]
            camera = self._aim(state.heading + self._turn(right), state.elevation + self._turn(up))
            moves.append((state, node, camera))
        for state, node, camera in moves:
            state.step += 1
            self._look(state, node, camera)

    def getState(self) -> Any:
        """A list of the agents' states. As in MatterSim, later actions change those objects.

        After calls with single values it is one state, and as in MatterSim 0.1 that is a copy.
        """
        return self._states[0]._snapshot() if self._is_single else self._states.copy()

    def close(self) -> None:
        """Ends the episodes, so that the settings can be changed."""
        self._is_initialized = False

    def resetTimers(self) -> None:
        """Does nothing. MatterSim's timers measure its rendering."""

    def timingInfo(self) -> str:
        """Says that nothing was rendered."""
        return "Rendered 0 frames\n"

    def _per_agent(self, *arguments: Any) -> list[tuple[Any, ...]]:
        """Each agent's values. As in MatterSim, values beyond the batch size are ignored."""
        rows = [arguments] if _is_single(arguments[0]) else list(zip(*arguments, strict=False))
        if len(rows) < self._batch_size:
            raise UsageError(
                f"each argument needs a list with an item for each of the {self._batch_size} "
                f"agents (setBatchSize), and one has {len(rows)}"
            )
        return rows[: self._batch_size]

    def _random_viewpoint(self, scan: str) -> str:
        return self._random.choice(_open_scan(self._folder, scan).locations)[0]

    def _turn(self, angle: float) -> float:
        if self._is_discrete and abs(angle) > 0:
            return math.copysign(_VIEW_STEP, angle)
        return float(angle)

    def _aim(self, heading: float, elevation: float) -> tuple[int, float, float]:
        """The view index, heading and elevation that the camera gets when asked for these."""
        if not math.isfinite(heading + elevation):
            raise UsageError(f"angles must be finite, found {heading} and {elevation}")
        wrapped, view, view_heading, view_elevation = _native.aim_camera(heading, elevation)
        if self._is_discrete:
            return view, view_heading, view_elevation
        low, high = self._elevation_limits
        return 0, wrapped, max(min(float(elevation), high), low)

    def _look(self, state: SimState, node: int, camera: tuple[int, float, float]) -> None:
        state.viewIndex, state.heading, state.elevation = camera
        field = self._vfov * self._width / self._height if self._is_restricted else math.nan
        seen = _native.scan_look(state._scan.handle, node, state.heading, state.elevation, field)
        locations = state._scan.locations
        state.location = ViewPoint(locations[node])
        state._navigable = [state.location]
        for neighbor, heading, elevation, distance in seen:
            state._navigable.append(ViewPoint(locations[neighbor], heading, elevation, distance))
