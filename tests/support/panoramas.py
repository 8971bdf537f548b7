"""MatterSim's geometry, computed from its published rules in float64."""

import json
import math

STEP = math.radians(30)


def wrapped(angle):
    return (angle + math.pi) % math.tau - math.pi


def read_scan(folder, scan):
    """For each included viewpoint: its index in the file, and each neighbour's heading, elevation
    and distance."""
    entries = json.loads((folder / f"{scan}_connectivity.json").read_text())
    found = {}
    for index, here in enumerate(entries):
        neighbors = {}
        for there, linked in zip(entries, here["unobstructed"], strict=True):
            if linked and there["included"]:
                x, y, z = (there["pose"][i] - here["pose"][i] for i in (3, 7, 11))
                elevation = math.atan2(z, math.hypot(x, y))
                neighbors[there["image_id"]] = math.atan2(x, y), elevation, math.hypot(x, y, z)
        if here["included"]:
            found[here["image_id"]] = index, neighbors
    return found


def in_view(neighbors, heading, elevation, field):
    """(id, relative heading, relative elevation, distance), the most central first."""
    seen = [(name, wrapped(h - heading), e - elevation, d) for name, (h, e, d) in neighbors.items()]
    seen = [row for row in seen if abs(row[1]) <= field / 2]
    return sorted(seen, key=lambda row: math.hypot(*row[1:3]))


def candidates(neighbors):
    """(id, view, heading, elevation, distance), in the order in which a sweep first meets them."""
    rows = []
    for name, (heading, elevation, distance) in neighbors.items():
        offsets = [
            math.hypot(wrapped(heading - view % 12 * STEP), elevation - (view // 12 - 1) * STEP)
            for view in range(36)
        ]
        view = offsets.index(min(offsets))
        first = next(k for k in range(12) if abs(wrapped(heading - k * STEP)) <= math.radians(40))
        centre = view % 12 * STEP
        row = name, view, centre + wrapped(heading - centre), elevation, distance
        rows.append(((first, offsets[first]), row))
    return [row for _, row in sorted(rows)]
