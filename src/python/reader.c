#include "python/native.h"

#include "os/clock.h"
#include "os/process.h"
#include "reader/reader.h"

#define READER_CAPSULE "navpack.reader"

enum { SIGNAL_CHECK_MILLISECONDS = 50, TURN_CHECK_MICROSECONDS = 200 };

typedef struct handle {
    navpack_reader *reader; /* NULL once closed */
    int64_t busy_in;        /* the process in which a thread is using it without the GIL, or 0 */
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
    free(held);
}

static PyObject *open_with(const char *pack, const char *split,
                           const navpack_reader_options *options)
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
    PyThreadState *thread = leave_python(held);
    const navpack_status status = navpack_reader_open(&held->reader, pack, split, options, &error);
    enter_python(held, thread);
    if (status == NAVPACK_OK)
        return capsule;
    Py_DECREF(capsule);
    return native_raise(&error);
}

static PyObject *reader_open(PyObject *module, PyObject *arguments)
{
    const char *pack, *split;
    PyObject *dict;
    navpack_reader_options options;
    arena memory = {0};
    (void)module;
    const bool parsed = PyArg_ParseTuple(arguments, "ysO!", &pack, &split, &PyDict_Type, &dict) &&
                        native_reader_options(dict, &memory, &options);
    PyObject *result = parsed ? open_with(pack, split, &options) : NULL;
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
    Py_RETURN_NONE;
}

static PyObject *reader_next(PyObject *module, PyObject *capsule)
{
    handle *held;
    navpack_batch *batch;
    navpack_error error;
    navpack_status status;
    (void)module;
    do {
        if (PyErr_CheckSignals() != 0 || !to_handle(capsule, &held))
            return NULL;
        PyThreadState *thread = leave_python(held);
        status =
            navpack_reader_next_within(held->reader, &batch, SIGNAL_CHECK_MILLISECONDS, &error);
        enter_python(held, thread);
    } while (status == NAVPACK_TIMEOUT);
    if (status == NAVPACK_END)
        Py_RETURN_NONE;
    return status == NAVPACK_OK ? native_from_batch(batch) : native_raise(&error);
}

static PyObject *reader_item(PyObject *module, PyObject *arguments)
{
    handle *held;
    uint64_t item;
    navpack_batch *batch;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&K", to_handle, &held, &item))
        return NULL;
    PyThreadState *thread = leave_python(held);
    const navpack_status status = reader_fetch(held->reader, item, &batch, &error);
    enter_python(held, thread);
    return status == NAVPACK_OK ? native_from_batch(batch) : native_raise(&error);
}

static PyObject *reader_begin(PyObject *module, PyObject *capsule)
{
    handle *held;
    (void)module;
    if (!to_handle(capsule, &held))
        return NULL;
    reader_begin_pass(held->reader);
    Py_RETURN_NONE;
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
    Py_RETURN_NONE;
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
    Py_RETURN_NONE;
}

PyMethodDef native_reader_functions[] = {
    {"reader_open", reader_open, METH_VARARGS, NULL},
    {"reader_close", reader_close, METH_O, NULL},
    {"reader_next", reader_next, METH_O, NULL},
    {"reader_item", reader_item, METH_VARARGS, NULL},
    {"reader_begin", reader_begin, METH_O, NULL},
    {"reader_sizes", reader_sizes, METH_O, NULL},
    {"reader_warnings", reader_warnings, METH_O, NULL},
    {"reader_set_epoch", reader_set_epoch, METH_VARARGS, NULL},
    {"reader_state", reader_state, METH_O, NULL},
    {"reader_restore", reader_restore, METH_VARARGS, NULL},
    {0},
};
