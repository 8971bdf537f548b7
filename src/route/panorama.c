/* MatterSim computes positions and directions in float32. The same roundings are made here, since
 * they decide whether a neighbour at the edge of the picture is seen, and the order of ties. */
#include "route/panorama.h"

#include <math.h>

#define VIEW_STEP (M_PI / 6)

/* Agents list candidates with a camera of 640 x 480 pixels and a vertical field of 60 degrees. */
#define AGENT_FIELD_OF_VIEW (M_PI / 3 * 640 / 480)

double panorama_wrap_heading(double heading)
{
    const double wrapped = fmod(heading, 2 * M_PI);
    return wrapped < 0 ? wrapped + 2 * M_PI : wrapped;
}

int panorama_nearest_view(camera direction)
{
    const long column = lround(panorama_wrap_heading(direction.heading) / VIEW_STEP);
    const int ring = direction.elevation < -VIEW_STEP / 2  ? 0
                     : direction.elevation > VIEW_STEP / 2 ? 2
                                                           : 1;
    return ring * VIEWS_IN_RING + (int)(column % VIEWS_IN_RING);
}

camera panorama_view_direction(int view)
{
    const int ring = view / VIEWS_IN_RING;
    return (camera){view % VIEWS_IN_RING * VIEW_STEP, (ring - 1) * VIEW_STEP};
}

static double angle_from_centre(const sighting *seen)
{
    return sqrt(seen->heading * seen->heading + seen->elevation * seen->elevation);
}

/* Adds a sighting to a sorted list of `count`, after any that are as near to the centre. */
static void insert_sorted(sighting *list, size_t count, sighting added)
{
    for (; count > 0 && angle_from_centre(&list[count - 1]) > angle_from_centre(&added); count--)
        list[count] = list[count - 1];
    list[count] = added;
}

size_t panorama_look(const nav_graph *graph, int64_t node, camera from, double field_of_view,
                     sighting *out)
{
    const adjacency *links = &graph->next[ALONG_LINKS];
    const double *here = graph->positions[node], min_cosine = cos(field_of_view / 2);
    const float ahead_x = (float)cos(M_PI_2 - from.heading);
    const float ahead_y = (float)sin(M_PI_2 - from.heading);
    size_t count = 0;
    for (size_t i = links->starts[node]; i < links->starts[node + 1]; i++) {
        const double *there = graph->positions[links->nodes[i]];
        const float x = (float)there[0] - (float)here[0], y = (float)there[1] - (float)here[1],
                    z = (float)there[2] - (float)here[2];
        const float level_distance = sqrtf(x * x + y * y), inverse = 1 / level_distance;
        const float cosine = x * inverse * ahead_x + y * inverse * ahead_y;
        if (!isnan(field_of_view) && !(cosine >= min_cosine))
            continue;
        const float right = x * ahead_y - y * ahead_x, forward = x * ahead_x + y * ahead_y;
        insert_sorted(out, count++,
                      (sighting){links->nodes[i], atan2f(right, forward),
                                 atan2((double)z, (double)level_distance) - from.elevation,
                                 sqrtf(x * x + y * y + z * z)});
    }
    return count;
}

/* The angle between a candidate and the centre of the view that it has so far. */
static double angle_from_view(const navpack_candidate *candidate)
{
    const camera centre = panorama_view_direction((int)candidate->view);
    return angle_from_centre(&(sighting){.heading = candidate->heading - centre.heading,
                                         .elevation = candidate->elevation - centre.elevation});
}

size_t panorama_candidates(const nav_graph *graph, int64_t node, sighting *scratch,
                           navpack_candidate *out)
{
    size_t count = 0;
    for (int view = 0; view < PANORAMA_VIEWS; view++) {
        const camera centre = panorama_view_direction(view);
        const size_t in_view = panorama_look(graph, node, centre, AGENT_FIELD_OF_VIEW, scratch);
        for (const sighting *seen = scratch; seen < scratch + in_view; seen++) {
            const navpack_candidate found = {seen->node, view, centre.heading + seen->heading,
                                             centre.elevation + seen->elevation, seen->distance};
            size_t index = 0;
            while (index < count && out[index].node != seen->node)
                index++;
            if (index == count || angle_from_view(&found) < angle_from_view(&out[index]))
                out[index] = found;
            count += index == count;
        }
    }
    return count;
}
