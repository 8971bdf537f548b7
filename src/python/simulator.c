/* One scan's graph and the geometry of its panoramas, behind navpack.mattersim. These calls keep
 * the GIL, since they are short. */
#include "python/native.h"

#include "route/panorama.h"
#include "source/routes/connectivity.h"

#define SCAN_CAPSULE "navpack.scan"

static void free_graph(nav_graph *graph)
{
    graph_free(graph);
    free(graph);
}

static void destroy(PyObject *handle)
{
    free_graph(PyCapsule_GetPointer(handle, SCAN_CAPSULE));
}

/* Describes each node as (id, index in the file, x, y, z). MatterSim rounds positions to
 * float32. */
static PyObject *list_viewpoints(const nav_graph *graph, const buffer *node_indices)
{
    PyObject *list = PyList_New(0);
    for (size_t index = 0; list && index < BUFFER_COUNT(node_indices, int64_t); index++) {
        const int64_t node = BUFFER_ITEMS(node_indices, int64_t)[index];
        if (node < 0)
            continue;
        const double *at = graph->positions[node];
        if (!native_append(list, Py_BuildValue("snfff", graph->ids[node], (Py_ssize_t)index,
                                               (float)at[0], (float)at[1], (float)at[2])))
            Py_CLEAR(list);
    }
    return list;
}

/* Reads a connectivity file. Returns its handle and its viewpoints. */
static PyObject *scan_open(PyObject *module, PyObject *arguments)
{
    const char *path;
    buffer node_indices;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    nav_graph *graph = malloc(sizeof *graph);
    if (!graph)
        return PyErr_NoMemory();
    PyObject *handle = connectivity_read_scan(path, graph, &node_indices, &error) == NAVPACK_OK
                           ? PyCapsule_New(graph, SCAN_CAPSULE, destroy)
                           : native_raise(&error);
    PyObject *result =
        handle ? Py_BuildValue("NN", handle, list_viewpoints(graph, &node_indices)) : NULL;
    if (!handle)
        free_graph(graph);
    buffer_free(&node_indices);
    return result;
}

/* Takes a node that exists, a heading, an elevation and a field of view, as panorama_look does.
 * Returns a tuple for each sighting. */
static PyObject *scan_look(PyObject *module, PyObject *arguments)
{
    PyObject *handle;
    long long node;
    camera from;
    double field_of_view;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "OLddd", &handle, &node, &from.heading, &from.elevation,
                          &field_of_view))
        return NULL;
    const nav_graph *graph = PyCapsule_GetPointer(handle, SCAN_CAPSULE);
    sighting *seen = graph ? calloc(graph_degree(graph, node) + 1, sizeof *seen) : NULL;
    if (!seen)
        return graph ? PyErr_NoMemory() : NULL;
    const size_t count = panorama_look(graph, node, from, field_of_view, seen);
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++) {
        if (!native_append(list, Py_BuildValue("Lddd", (long long)seen[i].node, seen[i].heading,
                                               seen[i].elevation, seen[i].distance)))
            Py_CLEAR(list);
    }
    free(seen);
    return list;
}

/* Takes a finite heading and elevation. Returns the heading in the range from 0 to 2 pi, and the
 * nearest view with its own heading and elevation. */
static PyObject *aim_camera(PyObject *module, PyObject *arguments)
{
    camera given;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "dd", &given.heading, &given.elevation))
        return NULL;
    const int view = panorama_nearest_view(given);
    const camera centre = panorama_view_direction(view);
    return Py_BuildValue("didd", panorama_wrap_heading(given.heading), view, centre.heading,
                         centre.elevation);
}

PyMethodDef native_simulator_functions[] = {
    {"scan_open", scan_open, METH_VARARGS, NULL},
    {"scan_look", scan_look, METH_VARARGS, NULL},
    {"aim_camera", aim_camera, METH_VARARGS, NULL},
    {0},
};
