#include "python/native.h"

#include "os/clock.h"
#include "os/process.h"
#include "reader/reader.h"

#define READER_CAPSULE "navpack.reader"

enum { SIGNAL_CHECK_MILLISECONDS = 50, TURN_CHECK_MICROSECONDS = 200 };

typedef struct handle {
    navpack_reader *reader; /* NULL once closed */
    int64_t busy_in;        /* the process in which a thread is using it without the GIL, or 0 */
    native_allocator *allocator;
} handle;

/* Waits until no other thread uses the reader. A real lock could be inherited, held, by a fork. */
static int to_idle_handle(PyObject *capsule, void *out)
{
    handle *held = *(handle **)out = PyCapsule_GetPointer(capsule, READER_CAPSULE);
    while (held && held->busy_in == process_id()) {
        PyThreadState *thread = PyEval_SaveThread();
        sleep_microseconds(TURN_CHECK_MICROSECONDS);
        PyEval_RestoreThread(thread);
        if (PyErr_CheckSignals() != 0)
            return 0;
    }
    return held != NULL;
}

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

static PyThreadState *leave_python(handle *held)
{
    held->busy_in = process_id();
    return PyEval_SaveThread();
}

static void enter_python(handle *held, PyThreadState *thread)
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

static PyObject *open_with(const native_parts *parts, navpack_reader_options *options,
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
    PyThreadState *thread = leave_python(held);
    const navpack_status status =
        parts->is_mix
            ? navpack_reader_open_mix(&held->reader, parts->packs, parts->splits, parts->weights,
                                      parts->count, options, &error)
            : navpack_reader_open(&held->reader, *parts->packs, *parts->splits, options, &error);
    enter_python(held, thread);
    if (status == NAVPACK_OK)
        return capsule;
    Py_DECREF(capsule);
    return native_raise(&error);
}

static PyObject *reader_open(PyObject *module, PyObject *arguments)
{
    native_parts parts;
    PyObject *dict;
    navpack_reader_options options;
    arena memory = {0};
    (void)module;
    const bool parsed =
        PyArg_ParseTuple(arguments, "O&O!", native_to_parts, &parts, &PyDict_Type, &dict) &&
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
    PyThreadState *thread = leave_python(held);
    navpack_reader_close(reader);
    enter_python(held, thread);
    return Py_NewRef(Py_None);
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
        PyThreadState *thread = leave_python(held);
        status =
            navpack_reader_next_within(held->reader, &batch, SIGNAL_CHECK_MILLISECONDS, &error);
        enter_python(held, thread);
    } while (status == NAVPACK_TIMEOUT);
    if (status == NAVPACK_END)
        return Py_NewRef(Py_None);
    if (status == NAVPACK_OK)
        return native_from_batch(batch);
    return native_allocator_raise(held->allocator) ? NULL : native_raise(&error);
}

/* From each tensor that is padded to its items' own widths, as int64 bytes. */
static PyObject *dict_of_widths(const output_list *outputs, const fetch_request *request)
{
    PyObject *dict = PyDict_New();
    for (size_t i = 0; dict && i < outputs->count; i++) {
        const int64_t *widths = request->widths + i * request->count;
        if (*widths < 0)
            continue;
        PyObject *bytes = PyBytes_FromStringAndSize((const char *)widths,
                                                    (Py_ssize_t)(request->count * sizeof *widths));
        if (!bytes || PyDict_SetItemString(dict, outputs->items[i].name, bytes) != 0)
            Py_CLEAR(dict);
        Py_XDECREF(bytes);
    }
    return dict;
}

/* Takes positions of the epoch as uint64 bytes. Gives their batch, and its widths. */
static PyObject *reader_fetch_items(PyObject *module, PyObject *arguments)
{
    handle *held;
    const char *items;
    Py_ssize_t size;
    navpack_batch *batch;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&y#", to_handle, &held, &items, &size))
        return NULL;
    const output_list *outputs = &held->reader->config.outputs;
    fetch_request request = {
        .items = (const void *)items, .count = (size_t)size / sizeof(uint64_t), .as_drawn = true};
    request.widths = calloc(outputs->count * request.count + 1, sizeof *request.widths);
    if (!request.widths)
        return PyErr_NoMemory();
    PyThreadState *thread = leave_python(held);
    const navpack_status status = reader_fetch(held->reader, &request, &batch, &error);
    enter_python(held, thread);
    PyObject *widths = status == NAVPACK_OK ? dict_of_widths(outputs, &request) : NULL;
    free(request.widths);
    if (widths)
        return Py_BuildValue("NN", native_from_batch(batch), widths);
    navpack_batch_release(batch);
    return native_allocator_raise(held->allocator) ? NULL : native_raise(&error);
}

/* Takes the addresses of int64 indices, and of float64 positions and headings. */
static PyObject *reader_take(PyObject *module, PyObject *arguments)
{
    handle *held;
    const int64_t *indices;
    const double *positions, *headings;
    Py_ssize_t count;
    navpack_batch *batch;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&nO&O&", to_handle, &held, native_to_address, &indices,
                          &count, native_to_address, &positions, native_to_address, &headings))
        return NULL;
    PyThreadState *thread = leave_python(held);
    const navpack_status status = navpack_reader_take(held->reader, indices, (size_t)count,
                                                      positions, headings, &batch, &error);
    enter_python(held, thread);
    if (status == NAVPACK_OK)
        return native_from_batch(batch);
    return native_allocator_raise(held->allocator) ? NULL : native_raise(&error);
}

/* Says how many worker processes have a copy of the reader, before this one reads. */
static PyObject *reader_share(PyObject *module, PyObject *arguments)
{
    handle *held;
    int workers;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&i", to_handle, &held, &workers))
        return NULL;
    held->reader->config.workers = MAX(workers, 1);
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

/* Moves on to a position of the present epoch, unless the reader is past it. Gives the size of the
 * next step. */
static PyObject *reader_advance(PyObject *module, PyObject *arguments)
{
    handle *held;
    unsigned long long position;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&K", to_handle, &held, &position))
        return NULL;
    navpack_reader *reader = held->reader;
    reader->at.position = CLAMP(position, reader->at.position, reader->index.items);
    return PyLong_FromUnsignedLongLong(sampler_step_size(&reader->order, reader->at.position));
}

/* Puts a reader where another of the same samples is. */
static PyObject *reader_follow(PyObject *module, PyObject *arguments)
{
    handle *held, *other;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_handle, &held, to_handle, &other))
        return NULL;
    held->reader->at = other->reader->at;
    held->reader->begun = other->reader->begun;
    held->reader->ended = other->reader->ended;
    held->reader->restored = other->reader->restored;
    return Py_NewRef(Py_None);
}

static PyObject *reader_sizes(PyObject *module, PyObject *capsule)
{
    handle *held;
    (void)module;
    if (!to_handle(capsule, &held))
        return NULL;
    const navpack_reader *reader = held->reader;
    return Py_BuildValue("LLKL", navpack_reader_length(reader), navpack_reader_too_short(reader),
                         reader->index.items, reader->config.options.batch_size);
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
    {"reader_open", reader_open, METH_VARARGS, NULL},
    {"reader_close", reader_close, METH_O, NULL},
    {"reader_next", reader_next, METH_O, NULL},
    {"reader_fetch", reader_fetch_items, METH_VARARGS, NULL},
    {"reader_take", reader_take, METH_VARARGS, NULL},
    {"reader_share", reader_share, METH_VARARGS, NULL},
    {"reader_begin", reader_begin, METH_O, NULL},
    {"reader_advance", reader_advance, METH_VARARGS, NULL},
    {"reader_follow", reader_follow, METH_VARARGS, NULL},
    {"reader_sizes", reader_sizes, METH_O, NULL},
    {"reader_warnings", reader_warnings, METH_O, NULL},
    {"reader_set_epoch", reader_set_epoch, METH_VARARGS, NULL},
    {"reader_state", reader_state, METH_O, NULL},
    {"reader_restore", reader_restore, METH_VARARGS, NULL},
    {0},
};
