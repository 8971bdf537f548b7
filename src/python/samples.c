/* The methods of navpack.Pack that deal with samples: prepare, stats and table. */
#include "python/native.h"

#include "dataset/degrees.h"
#include "dataset/pack_split.h"
#include "pack/pack.h"
#include "reader/step_stats.h"

static PyObject *pack_prepare(PyObject *module, PyObject *arguments)
{
    const navpack_pack *pack;
    PyObject *dict, *layers, *result = NULL;
    navpack_input input = NAVPACK_INPUT_INIT;
    Py_ssize_t path_size;
    native_array pixels, start, bounds, heading;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O!z#O&zO&O&O&O!", native_to_pack, &pack, &PyDict_Type,
                          &dict, &input.image_path, &path_size, native_to_array, &pixels,
                          &input.instruction, native_to_array, &start, native_to_array, &bounds,
                          native_to_array, &heading, &PyList_Type, &layers))
        return NULL;
    input.pixels = pixels.tensor.data;
    input.height = pixels.tensor.shape[0];
    input.width = pixels.tensor.shape[1];
    input.channels = pixels.tensor.shape[2];
    input.start = start.tensor.data;
    input.bounds = bounds.tensor.data;
    input.heading = heading.tensor.data;
    arena memory = {0};
    navpack_reader_options options;
    if (native_reader_options(dict, &memory, &options) &&
        native_layers(layers, &memory, &input.layers)) {
        navpack_batch *batch;
        navpack_error error;
        PyThreadState *thread = PyEval_SaveThread();
        const navpack_status status = navpack_pack_prepare(pack, &input, &options, &batch, &error);
        PyEval_RestoreThread(thread);
        result = status == NAVPACK_OK ? native_from_batch(batch) : native_raise(&error);
    }
    arena_free(&memory);
    return result;
}

static navpack_status gather(const manifest *pack, const char *split, const char *const *tags,
                             const char *name, arena *memory, step_stats *out, navpack_error *error)
{
    size_t id;
    dataset *samples;
    if (!schema_find(&pack->schema, name, &id) || !pack->schema.fields[id].per_step)
        return FAIL_USAGE(error, "%s: the pack has no step field \"%.80s\"", pack->folder, name);
    TRY(pack_split_over(&samples, pack, split, error));
    const navpack_status status = stats_gather(samples, tags, id, memory, out, error);
    dataset_close(samples);
    return status;
}

/* Returns the number of steps, the number of values that were left out, the first sample that has
 * such a value, and the four statistics as float64 bytes. */
static PyObject *pack_stats(PyObject *module, PyObject *arguments)
{
    const navpack_pack *pack;
    const char *split, *name, *const *tags;
    PyObject *tuple, *result = NULL;
    arena memory = {0};
    (void)module;
    if (PyArg_ParseTuple(arguments, "O&ssO", native_to_pack, &pack, &split, &name, &tuple) &&
        native_names(tuple, &memory, &tags)) {
        step_stats stats;
        navpack_error error;
        PyThreadState *thread = PyEval_SaveThread();
        const navpack_status status =
            gather(pack->manifest, split, tags, name, &memory, &stats, &error);
        PyEval_RestoreThread(thread);
        const Py_ssize_t size =
            status == NAVPACK_OK ? (Py_ssize_t)(stats.elements * sizeof(double)) : 0;
        result = status == NAVPACK_OK
                     ? Py_BuildValue("KKK(y#y#y#y#)", stats.steps, stats.left_out,
                                     stats.first_left_out, stats.mean, size, stats.deviation, size,
                                     stats.minimum, size, stats.maximum, size)
                     : native_raise(&error);
    }
    arena_free(&memory);
    return result;
}

static const bool table_fields[MAX_FIELDS] = {
    [FIELD_ID] = true,   [FIELD_INSTRUCTION] = true, [FIELD_TOKEN_IDS] = true, [FIELD_PATH] = true,
    [FIELD_TAGS] = true, [FIELD_MAP_NAME] = true,    [FIELD_META] = true};

static PyObject *table_row(const span *cells)
{
    return Py_BuildValue("ssnns#ss", cells[FIELD_ID].data, cells[FIELD_INSTRUCTION].data,
                         (Py_ssize_t)(cells[FIELD_TOKEN_IDS].size / sizeof(int32_t)),
                         (Py_ssize_t)(cells[FIELD_PATH].size / sizeof(point)),
                         cells[FIELD_TAGS].data, (Py_ssize_t)cells[FIELD_TAGS].size,
                         cells[FIELD_MAP_NAME].data, cells[FIELD_META].data);
}

static PyObject *table_rows(dataset_cursor *at)
{
    arena memory = {0};
    PyObject *rows = at ? PyList_New(0) : PyErr_NoMemory();
    for (uint64_t i = 0; at && rows && i < at->samples->length; i++) {
        span cells[MAX_FIELDS];
        navpack_error error;
        arena_reset(&memory);
        const navpack_status status =
            dataset_read_sample(at, i, table_fields, &memory, cells, &error);
        if (!native_append(rows, status == NAVPACK_OK ? table_row(cells) : native_raise(&error)) ||
            PyErr_CheckSignals() != 0)
            Py_CLEAR(rows);
    }
    arena_free(&memory);
    return rows;
}

/* Returns a tuple for each sample, in the order of _pack.py's columns. Its tags are a string
 * list. */
static PyObject *pack_table(PyObject *module, PyObject *arguments)
{
    const navpack_pack *pack;
    const char *split;
    dataset *samples;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&s", native_to_pack, &pack, &split))
        return NULL;
    if (pack_split_over(&samples, pack->manifest, split, &error) != NAVPACK_OK)
        return native_raise(&error);
    dataset_cursor *at = dataset_new_cursor(samples);
    PyObject *rows = table_rows(at);
    dataset_free_cursor(at);
    dataset_close(samples);
    return rows;
}

/* Takes a sample's "transform" as a sequence, and the side of its canvas. */
static PyObject *is_in_degrees(PyObject *module, PyObject *arguments)
{
    affine map;
    int size;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "(dddddd)i", &map.row[0], &map.row[1], &map.row[2],
                          &map.column[0], &map.column[1], &map.column[2], &size))
        return NULL;
    return PyBool_FromLong(affine_is_from_degrees(&map, size));
}

PyMethodDef native_sample_functions[] = {
    {"is_in_degrees", is_in_degrees, METH_VARARGS, NULL},
    {"pack_table", pack_table, METH_VARARGS, NULL},
    {"pack_prepare", pack_prepare, METH_VARARGS, NULL},
    {"pack_stats", pack_stats, METH_VARARGS, NULL},
    {0},
};
