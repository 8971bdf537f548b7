/* The C reader, behind navpack.Reader. Each call that may take long releases the GIL. */
#include "python/native.h"

#include <pythread.h>

#include "dataset/map_table.h"
#include "dataset/mix.h"
#include "os/clock.h"
#include "os/process.h"
#include "reader/reader.h"

#define READER_CAPSULE "navpack.reader"

enum { SIGNAL_CHECK_MILLISECONDS = 50, TURN_CHECK_MICROSECONDS = 200 };

typedef struct handle {
    navpack_reader *reader; /* NULL once closed */
    int64_t busy_in; /* while a thread uses the reader without the GIL: its process; else 0 */
    unsigned long busy_thread; /* and that thread */
    native_allocator *allocator;
} handle;

/* Waits until no other thread uses the reader. This polls and takes no lock, because a forked child
 * could inherit a lock that is held for ever. */
static int to_idle_handle(PyObject *capsule, void *out)
{
    handle *held = *(handle **)out = PyCapsule_GetPointer(capsule, READER_CAPSULE);
    while (held && held->busy_in == process_id()) {
        if (held->busy_thread == PyThread_get_thread_ident()) {
            native_raise(&(navpack_error){
                NAVPACK_ERROR_USAGE, "an allocator cannot use the reader that it allocates for"});
            return 0;
        }
        PyThreadState *thread = PyEval_SaveThread();
        sleep_microseconds(TURN_CHECK_MICROSECONDS);
        PyEval_RestoreThread(thread);
        if (PyErr_CheckSignals() != 0)
            return 0;
    }
    return held != NULL;
}

/* As to_idle_handle, but it also fails if the reader is closed. */
static int to_handle(PyObject *capsule, void *out)
{
    const bool idle = to_idle_handle(capsule, out);
    const handle *held = *(handle **)out;
    if (idle && held && held->reader)
        return 1;
    if (idle)
        PyErr_SetString(PyExc_ValueError, "the reader is closed");
    return 0;
}

static PyThreadState *release_gil(handle *held)
{
    held->busy_in = process_id();
    held->busy_thread = PyThread_get_thread_ident();
    return PyEval_SaveThread();
}

static void acquire_gil(handle *held, PyThreadState *thread)
{
    PyEval_RestoreThread(thread);
    held->busy_in = 0;
}

static void destroy(PyObject *capsule)
{
    handle *held = PyCapsule_GetPointer(capsule, READER_CAPSULE);
    navpack_reader_close(held->reader);
    native_allocator_drop(held->allocator);
    free(held);
}

/* What a reader reads: one split of a pack, or the parts of a mix. */
typedef struct part_list {
    const char *packs[LIMIT_MIX_PARTS], *splits[LIMIT_MIX_PARTS];
    size_t count;
    int is_mix;
    const double *weights;
} part_list;

/* Converts _native.pyi's Parts. If there are too many, mix_open reports that. */
static int to_parts(PyObject *tuple, void *parts)
{
    part_list *out = parts;
    PyObject *list;
    native_array weights;
    if (!PyArg_ParseTuple(tuple, "O!pO&", &PyList_Type, &list, &out->is_mix, native_to_array,
                          &weights))
        return 0;
    out->count = (size_t)PyList_Size(list);
    out->weights = weights.tensor.data;
    for (size_t i = 0; i < MIN(out->count, LIMIT_MIX_PARTS) && !PyErr_Occurred(); i++)
        PyArg_ParseTuple(PyList_GetItem(list, (Py_ssize_t)i), "ys", &out->packs[i],
                         &out->splits[i]);
    return !PyErr_Occurred();
}

/* Raises unless the parts can be mixed. */
static PyObject *mix_check(PyObject *module, PyObject *tuple)
{
    part_list parts;
    dataset *mix;
    navpack_error error;
    (void)module;
    if (!to_parts(tuple, &parts))
        return NULL;
    if (mix_open(&mix, parts.packs, parts.splits, parts.weights, parts.count, &error) != NAVPACK_OK)
        return native_raise(&error);
    dataset_close(mix);
    Py_RETURN_NONE;
}

/* Returns the first sample that has each of the parts' distinct maps, as int64 bytes. */
static PyObject *first_samples_of_maps(PyObject *module, PyObject *tuple)
{
    part_list parts;
    (void)module;
    if (!to_parts(tuple, &parts))
        return NULL;
    dataset *samples;
    map_table table = {0};
    buffer first = {0};
    navpack_error error;
    PyThreadState *thread = PyEval_SaveThread();
    navpack_status status =
        mix_open(&samples, parts.packs, parts.splits, NULL, parts.count, &error);
    if (status == NAVPACK_OK)
        status = map_table_scan(&table, samples, &first, &error);
    dataset_close(samples);
    map_table_free(&table);
    PyEval_RestoreThread(thread);
    PyObject *result = status == NAVPACK_OK
                           ? PyBytes_FromStringAndSize(first.data, (Py_ssize_t)first.size)
                           : native_raise(&error);
    buffer_free(&first);
    return result;
}

static PyObject *open_with(const part_list *parts, navpack_reader_options *options,
                           PyObject *allocator)
{
    navpack_error error;
    handle *held = calloc(1, sizeof *held);
    if (!held)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(held, READER_CAPSULE, destroy);
    if (!capsule) {
        free(held);
        return NULL;
    }
    if (allocator && allocator != Py_None &&
        !(held->allocator = native_allocator_new(allocator, &options->allocator))) {
        Py_DECREF(capsule);
        return NULL;
    }
    PyThreadState *thread = release_gil(held);
    const navpack_status status =
        parts->is_mix
            ? navpack_reader_open_mix(&held->reader, parts->packs, parts->splits, parts->weights,
                                      parts->count, options, &error)
            : navpack_reader_open(&held->reader, *parts->packs, *parts->splits, options, &error);
    acquire_gil(held, thread);
    if (status == NAVPACK_OK)
        return capsule;
    Py_DECREF(capsule);
    return native_raise(&error);
}

static PyObject *reader_open(PyObject *module, PyObject *arguments)
{
    part_list parts;
    PyObject *dict;
    navpack_reader_options options;
    arena memory = {0};
    (void)module;
    const bool parsed =
        PyArg_ParseTuple(arguments, "O&O!", to_parts, &parts, &PyDict_Type, &dict) &&
        native_reader_options(dict, &memory, &options);
    PyObject *result =
        parsed ? open_with(&parts, &options, PyDict_GetItemString(dict, "allocator")) : NULL;
    arena_free(&memory);
    return result;
}

static PyObject *reader_close(PyObject *module, PyObject *capsule)
{
    handle *held;
    (void)module;
    if (!to_idle_handle(capsule, &held))
        return NULL;
    navpack_reader *reader = held->reader;
    held->reader = NULL;
    PyThreadState *thread = release_gil(held);
    navpack_reader_close(reader);
    acquire_gil(held, thread);
    return Py_NewRef(Py_None);
}

/* An exception from the allocator says more than the C library's "out of memory". */
static PyObject *batch_or_exception(const handle *held, navpack_status status, navpack_batch *batch,
                                    const navpack_error *error)
{
    if (status == NAVPACK_OK)
        return native_from_batch(batch);
    return native_allocator_raise(held->allocator) ? NULL : native_raise(error);
}

static PyObject *reader_next(PyObject *module, PyObject *capsule)
{
    handle *held;
    navpack_batch *batch;
    navpack_error error;
    navpack_status status;
    (void)module;
    do {
        if (PyErr_CheckSignals() != 0 || !to_handle(capsule, &held) ||
            native_allocator_raise(held->allocator))
            return NULL;
        PyThreadState *thread = release_gil(held);
        status =
            navpack_reader_next_within(held->reader, &batch, SIGNAL_CHECK_MILLISECONDS, &error);
        acquire_gil(held, thread);
    } while (status == NAVPACK_TIMEOUT);
    if (status == NAVPACK_END)
        return Py_NewRef(Py_None);
    return batch_or_exception(held, status, batch, &error);
}

/* The batch of the one item at a position of the present epoch. */
static PyObject *reader_item(PyObject *module, PyObject *arguments)
{
    handle *held;
    uint64_t position;
    navpack_batch *batch;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&K", to_handle, &held, &position))
        return NULL;
    PyThreadState *thread = release_gil(held);
    const navpack_status status = reader_take_at(held->reader, position, &batch, &error);
    acquire_gil(held, thread);
    return batch_or_exception(held, status, batch, &error);
}

/* Takes int64 indices, and float64 positions and headings or None. */
static PyObject *reader_take(PyObject *module, PyObject *arguments)
{
    handle *held;
    native_array indices, positions, headings;
    navpack_batch *batch;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", to_handle, &held, native_to_array, &indices,
                          native_to_array, &positions, native_to_array, &headings))
        return NULL;
    PyThreadState *thread = release_gil(held);
    const navpack_status status =
        navpack_reader_take(held->reader, indices.tensor.data, (size_t)indices.tensor.shape[0],
                            positions.tensor.data, headings.tensor.data, &batch, &error);
    acquire_gil(held, thread);
    return batch_or_exception(held, status, batch, &error);
}

static PyObject *set_workers(PyObject *module, PyObject *arguments)
{
    handle *held;
    int workers;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&i", to_handle, &held, &workers))
        return NULL;
    reader_set_workers(held->reader, workers);
    return Py_NewRef(Py_None);
}

static PyObject *reader_begin(PyObject *module, PyObject *capsule)
{
    handle *held;
    (void)module;
    if (!to_handle(capsule, &held))
        return NULL;
    reader_begin_pass(held->reader);
    return Py_NewRef(Py_None);
}

static PyObject *skip_to(PyObject *module, PyObject *arguments)
{
    handle *held;
    uint64_t position;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&K", to_handle, &held, &position))
        return NULL;
    reader_skip_to(held->reader, position);
    return Py_NewRef(Py_None);
}

static PyObject *copy_position(PyObject *module, PyObject *arguments)
{
    handle *held, *other;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_handle, &held, to_handle, &other))
        return NULL;
    reader_copy_position(held->reader, other->reader);
    return Py_NewRef(Py_None);
}

/* Returns the members of _reader.py's Sizes. */
static PyObject *get_sizes(PyObject *module, PyObject *capsule)
{
    handle *held;
    (void)module;
    if (!to_handle(capsule, &held))
        return NULL;
    const reader_sizes sizes = reader_get_sizes(held->reader);
    return Py_BuildValue("LLKKK", navpack_reader_length(held->reader),
                         navpack_reader_too_short(held->reader), sizes.items, sizes.batch_size,
                         sizes.next_step);
}

static PyObject *reader_warnings(PyObject *module, PyObject *capsule)
{
    handle *held;
    const char *line;
    (void)module;
    PyObject *list = to_handle(capsule, &held) ? PyList_New(0) : NULL;
    for (size_t i = 0; list && (line = navpack_reader_warning(held->reader, i)); i++) {
        if (!native_append(list, PyUnicode_FromFormat("%s", line)))
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *reader_set_epoch(PyObject *module, PyObject *arguments)
{
    handle *held;
    uint64_t epoch;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&K", to_handle, &held, &epoch))
        return NULL;
    navpack_reader_set_epoch(held->reader, epoch);
    return Py_NewRef(Py_None);
}

static PyObject *reader_state(PyObject *module, PyObject *capsule)
{
    handle *held;
    (void)module;
    if (!to_handle(capsule, &held))
        return NULL;
    const char *state = navpack_reader_state(held->reader);
    return state ? PyUnicode_FromString(state) : PyErr_NoMemory();
}

static PyObject *reader_restore(PyObject *module, PyObject *arguments)
{
    handle *held;
    const char *state;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&s", to_handle, &held, &state))
        return NULL;
    if (navpack_reader_restore(held->reader, state, &error) != NAVPACK_OK)
        return native_raise(&error);
    return Py_NewRef(Py_None);
}

PyMethodDef native_reader_functions[] = {
    {"first_samples_of_maps", first_samples_of_maps, METH_O, NULL},
    {"mix_check", mix_check, METH_O, NULL},
    {"reader_open", reader_open, METH_VARARGS, NULL},
    {"reader_close", reader_close, METH_O, NULL},
    {"reader_next", reader_next, METH_O, NULL},
    {"reader_item", reader_item, METH_VARARGS, NULL},
    {"reader_take", reader_take, METH_VARARGS, NULL},
    {"reader_set_workers", set_workers, METH_VARARGS, NULL},
    {"reader_begin", reader_begin, METH_O, NULL},
    {"reader_skip_to", skip_to, METH_VARARGS, NULL},
    {"reader_copy_position", copy_position, METH_VARARGS, NULL},
    {"reader_sizes", get_sizes, METH_O, NULL},
    {"reader_warnings", reader_warnings, METH_O, NULL},
    {"reader_set_epoch", reader_set_epoch, METH_VARARGS, NULL},
    {"reader_state", reader_state, METH_O, NULL},
    {"reader_restore", reader_restore, METH_VARARGS, NULL},
    {0},
};
