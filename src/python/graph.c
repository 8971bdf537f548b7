/* A pack's graph, behind navpack.Graph. These calls keep the GIL, since only one thread may use a
 * graph at a time. */
#include "python/native.h"

#include <navpack/graph.h>

#define GRAPH_CAPSULE "navpack.graph"

static int to_graph(PyObject *handle, void *graph)
{
    *(navpack_graph **)graph = PyCapsule_GetPointer(handle, GRAPH_CAPSULE);
    return *(navpack_graph **)graph != NULL;
}

static void destroy(PyObject *handle)
{
    navpack_graph_close(PyCapsule_GetPointer(handle, GRAPH_CAPSULE));
}

static PyObject *list_nodes(const navpack_graph *graph)
{
    PyObject *list = PyList_New(0);
    for (int64_t node = 0; list && node < navpack_graph_size(graph); node++) {
        if (!native_append(list, PyUnicode_FromString(navpack_graph_node(graph, node))))
            Py_CLEAR(list);
    }
    return list;
}

/* Returns the handle, the nodes' ids, and their positions and points as float64 bytes. */
static PyObject *graph_open(PyObject *module, PyObject *pack_handle)
{
    const navpack_pack *pack;
    navpack_graph *graph;
    navpack_error error;
    (void)module;
    if (!native_to_pack(pack_handle, &pack))
        return NULL;
    if (navpack_graph_open(&graph, pack, &error) != NAVPACK_OK)
        return native_raise(&error);
    PyObject *handle = PyCapsule_New(graph, GRAPH_CAPSULE, destroy);
    if (!handle) {
        navpack_graph_close(graph);
        return NULL;
    }
    const Py_ssize_t column = navpack_graph_size(graph) * (Py_ssize_t)sizeof(double);
    return Py_BuildValue("NNy#y#", handle, list_nodes(graph), navpack_graph_positions(graph),
                         3 * column, navpack_graph_points(graph), 2 * column);
}

/* Returns the neighbours as int64 bytes. The node must exist. */
static PyObject *graph_neighbors(PyObject *module, PyObject *arguments)
{
    const navpack_graph *graph;
    const int64_t *nodes;
    long long node;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&L", to_graph, &graph, &node))
        return NULL;
    const int64_t count = navpack_graph_neighbors(graph, node, &nodes);
    return PyBytes_FromStringAndSize((const char *)nodes, count * (Py_ssize_t)sizeof *nodes);
}

/* Takes three flat arrays of one length. An int64 `out` gets the next nodes, and a float64 one the
 * distances. */
static PyObject *graph_search(PyObject *module, PyObject *arguments)
{
    navpack_graph *graph;
    native_array from, to, out;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", to_graph, &graph, native_to_array, &from,
                          native_to_array, &to, native_to_array, &out))
        return NULL;
    const int64_t *starts = from.tensor.data, *ends = to.tensor.data;
    const size_t count = (size_t)out.tensor.shape[0];
    const navpack_status status =
        out.tensor.dtype == NAVPACK_INT64
            ? navpack_graph_next_nodes(graph, starts, ends, count, out.tensor.data, &error)
            : navpack_graph_distances(graph, starts, ends, count, out.tensor.data, &error);
    return status == NAVPACK_OK ? Py_NewRef(Py_None) : native_raise(&error);
}

PyMethodDef native_graph_functions[] = {
    {"graph_open", graph_open, METH_O, NULL},
    {"graph_neighbors", graph_neighbors, METH_VARARGS, NULL},
    {"graph_search", graph_search, METH_VARARGS, NULL},
    {0},
};
