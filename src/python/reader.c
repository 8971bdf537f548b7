#include "python/native.h"

#include <unistd.h>

#include "base/dtype.h"
#include "reader/reader.h"
#include "text/words.h"

#define READER_CAPSULE "navpack.reader"

enum { SIGNAL_CHECK_MILLISECONDS = 50, TURN_CHECK_MICROSECONDS = 200 };

typedef struct handle {
    navpack_reader *reader; /* NULL once closed */
    pid_t busy_in;          /* the process in which a thread is using it without the GIL, or 0 */
} handle;

/* Waits until no other thread uses the reader. A real lock could be inherited, held, by a fork. */
static int to_idle_handle(PyObject *capsule, void *out)
{
    handle *held = *(handle **)out = PyCapsule_GetPointer(capsule, READER_CAPSULE);
    while (held && held->busy_in == getpid()) {
        PyThreadState *thread = PyEval_SaveThread();
        usleep(TURN_CHECK_MICROSECONDS);
        PyEval_RestoreThread(thread);
        if (PyErr_CheckSignals() != 0)
            return 0;
    }
    return held != NULL;
}

static int to_handle(PyObject *capsule, void *out)
{
    if (!to_idle_handle(capsule, out))
        return 0;
    if (!(*(handle **)out)->reader)
        PyErr_SetString(PyExc_ValueError, "the reader is closed");
    return (*(handle **)out)->reader != NULL;
}

static PyThreadState *leave_python(handle *held)
{
    held->busy_in = getpid();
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

/* A list of names arrives as None, or as bytes in the form of text/words.h. */
typedef struct name_list {
    const char *bytes;
    Py_ssize_t size;
} name_list;

static const char *const *names_of(name_list list, arena *memory, bool *enough_memory)
{
    const span words = {list.bytes, (size_t)list.size};
    const char **names =
        list.bytes ? ARENA_NEW(memory, const char *, words_count(words) + 1) : NULL;
    *enough_memory &= names || !list.bytes;
    const char **next = names;
    FOR_EACH_WORD (word, words) {
        if (next)
            *next++ = word;
    }
    return names;
}

static PyObject *open_with(const char *pack, const char *split,
                           const navpack_reader_options *options)
{
    navpack_error error;
    handle *held = calloc(1, sizeof *held);
    PyObject *capsule = held ? PyCapsule_New(held, READER_CAPSULE, destroy) : PyErr_NoMemory();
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

static PyObject *reader_open(PyObject *module, PyObject *arguments, PyObject *keywords)
{
    static char *names[] = {
        "",        "",         "batch_size",  "seed",       "limit",          "fields",
        "tags",    "pad",      "image_dtype", "patch_size", "rank",           "world_size",
        "threads", "prefetch", "shuffle",     "drop_last",  "channels_first", NULL};
    navpack_reader_options options = NAVPACK_READER_OPTIONS_INIT;
    const char *pack, *split, *dtype;
    name_list fields, tags;
    int pad, shuffle, drop_last, channels_first;
    (void)module;
    if (!PyArg_ParseTupleAndKeywords(
            arguments, keywords, "ysLKLz#z#isiiiiippp", names, &pack, &split, &options.batch_size,
            &options.seed, &options.limit, &fields.bytes, &fields.size, &tags.bytes, &tags.size,
            &pad, &dtype, &options.patch_size, &options.rank, &options.world_size, &options.threads,
            &options.prefetch, &shuffle, &drop_last, &channels_first))
        return NULL;
    if (!dtype_from_name(dtype, &options.image_dtype))
        options.image_dtype = NAVPACK_STRING; /* which the reader refuses, naming the right ones */
    options.pad = (navpack_pad)pad;
    options.shuffle = shuffle;
    options.drop_last = drop_last;
    options.channels_first = channels_first;

    arena memory = {0};
    bool enough_memory = true;
    options.fields = names_of(fields, &memory, &enough_memory);
    options.tags = names_of(tags, &memory, &enough_memory);
    PyObject *result = enough_memory ? open_with(pack, split, &options) : PyErr_NoMemory();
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
    const navpack_status status = reader_fetch(held->reader, &item, 1, &batch, &error);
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
    return Py_BuildValue("LKL", navpack_reader_length(reader), reader->chosen.items,
                         reader->reading.options.batch_size);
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
    {"reader_open", (PyCFunction)(void (*)(void))reader_open, METH_VARARGS | METH_KEYWORDS, NULL},
    {"reader_close", reader_close, METH_O, NULL},
    {"reader_next", reader_next, METH_O, NULL},
    {"reader_item", reader_item, METH_VARARGS, NULL},
    {"reader_begin", reader_begin, METH_O, NULL},
    {"reader_sizes", reader_sizes, METH_O, NULL},
    {"reader_set_epoch", reader_set_epoch, METH_VARARGS, NULL},
    {"reader_state", reader_state, METH_O, NULL},
    {"reader_restore", reader_restore, METH_VARARGS, NULL},
    {0},
};
