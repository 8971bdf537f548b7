/* A pack's graph, behind navpack.Graph. These calls keep the GIL, since only one thread may use a
 * graph at a time. */
#include "python/native.h"

#include "pack/graph_handle.h"

#define GRAPH_CAPSULE "navpack.graph"

int native_to_graph(PyObject *handle, void *graph)
{
    *(navpack_graph **)graph = PyCapsule_GetPointer(handle, GRAPH_CAPSULE);
    return *(navpack_graph **)graph != NULL;
}

static void destroy(PyObject *handle)
{
    navpack_graph_close(PyCapsule_GetPointer(handle, GRAPH_CAPSULE));
}

/* Lists the names of the graph's nodes, or of its scans. */
static PyObject *list_names(const navpack_graph *graph,
                            const char *(*name_of)(const navpack_graph *, int64_t))
{
    PyObject *list = PyList_New(0);
    for (int64_t index = 0; list && name_of(graph, index); index++) {
        if (!native_append(list, PyUnicode_FromString(name_of(graph, index))))
            Py_CLEAR(list);
    }
    return list;
}

/* Takes a tuple of packs. Returns the handle, the nodes' ids, the scans' names, the largest degree,
 * and as bytes the nodes' positions and points and each scan's first node. */
static PyObject *graph_open(PyObject *module, PyObject *pack_handles)
{
    const navpack_pack *packs[LIMIT_MIX_PARTS];
    const size_t count = (size_t)PyTuple_Size(pack_handles);
    navpack_graph *graph;
    navpack_error error;
    (void)module;
    for (size_t i = 0; i < MIN(count, COUNT_OF(packs)); i++) {
        if (!native_to_pack(PyTuple_GetItem(pack_handles, (Py_ssize_t)i), &packs[i]))
            return NULL;
    }
    if (navpack_graph_open_mix(&graph, packs, count, &error) != NAVPACK_OK)
        return native_raise(&error);
    PyObject *handle = PyCapsule_New(graph, GRAPH_CAPSULE, destroy);
    if (!handle) {
        navpack_graph_close(graph);
        return NULL;
    }
    const Py_ssize_t column = navpack_graph_size(graph) * (Py_ssize_t)sizeof(double);
    return Py_BuildValue(
        "NNNny#y#y#", handle, list_names(graph, navpack_graph_node),
        list_names(graph, navpack_graph_scan), (Py_ssize_t)navpack_graph_max_degree(graph),
        navpack_graph_positions(graph), 3 * column, navpack_graph_points(graph), 2 * column,
        graph->net.scan_starts, (Py_ssize_t)((graph->net.scan_count + 1) * sizeof(int64_t)));
}

static PyObject *graph_find(PyObject *module, PyObject *arguments)
{
    const navpack_graph *graph;
    const char *scan, *id;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&ss", native_to_graph, &graph, &scan, &id))
        return NULL;
    return PyLong_FromLongLong(navpack_graph_find(graph, scan, id));
}

/* Takes a flat int64 array of nodes, and an array with room for their candidates. */
static PyObject *graph_candidates(PyObject *module, PyObject *arguments)
{
    const navpack_graph *graph;
    native_array nodes, out;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&O&", native_to_graph, &graph, native_to_array, &nodes,
                          native_to_array, &out))
        return NULL;
    const navpack_status status = navpack_graph_candidates(
        graph, nodes.tensor.data, (size_t)nodes.tensor.shape[0], out.tensor.data, &error);
    return status == NAVPACK_OK ? Py_NewRef(Py_None) : native_raise(&error);
}

/* Returns the neighbours as int64 bytes. The node must exist. */
static PyObject *graph_neighbors(PyObject *module, PyObject *arguments)
{
    const navpack_graph *graph;
    const int64_t *nodes;
    long long node;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&L", native_to_graph, &graph, &node))
        return NULL;
    const int64_t count = navpack_graph_neighbors(graph, node, &nodes);
    return PyBytes_FromStringAndSize((const char *)nodes, count * (Py_ssize_t)sizeof *nodes);
}

/* Takes three flat arrays of one length. An int64 `out` gets the next nodes, and a float64 one the
 * distances. */
static PyObject *search_pairs(PyObject *module, PyObject *arguments)
{
    navpack_graph *graph;
    native_array from, to, out;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", native_to_graph, &graph, native_to_array, &from,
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
    {"graph_find", graph_find, METH_VARARGS, NULL},
    {"graph_candidates", graph_candidates, METH_VARARGS, NULL},
    {"graph_neighbors", graph_neighbors, METH_VARARGS, NULL},
    {"graph_search", search_pairs, METH_VARARGS, NULL},
    {0},
};
