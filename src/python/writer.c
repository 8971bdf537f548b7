/* The C writer, behind navpack.Writer. The Python class keeps two threads from using one writer at
 * once. */
#include "python/native.h"

#include "base/dtype.h"
#include "build/writer.h"
#include "codec/ndarray.h"
#include "os/process.h"
#include "raster/fit.h"

#define WRITER_CAPSULE "navpack.writer"

typedef struct handle {
    navpack_builder *builder;
    navpack_writer *writer; /* NULL once closed */
    bool takes_rows;
    int64_t process; /* that opened it; a forked child must not delete its parent's files */
} handle;

static void destroy(PyObject *capsule)
{
    handle *held = PyCapsule_GetPointer(capsule, WRITER_CAPSULE);
    if (held->process != process_id() ||
        (held->writer && writer_close(held->writer, WRITER_CANCEL, NULL) != NAVPACK_OK))
        return;
    navpack_builder_free(held->builder);
    free(held);
}

static int to_handle(PyObject *capsule, void *out)
{
    const handle *held = *(handle **)out = PyCapsule_GetPointer(capsule, WRITER_CAPSULE);
    const bool usable = held && held->writer && held->process == process_id();
    if (held && !usable)
        PyErr_SetString(PyExc_ValueError, "the writer is closed, or belongs to another process");
    return usable;
}

static PyObject *open_writer(PyObject *module, PyObject *arguments)
{
    PyObject *options;
    int takes_rows;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "Op", &options, &takes_rows))
        return NULL;
    handle *held = calloc(1, sizeof *held);
    if (!held)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(held, WRITER_CAPSULE, destroy);
    if (!capsule) {
        free(held);
        return NULL;
    }
    navpack_error error;
    held->takes_rows = takes_rows;
    held->process = process_id();
    held->builder = native_builder(options, Py_None);
    if (held->builder) {
        PyThreadState *thread = PyEval_SaveThread();
        const navpack_status status =
            writer_open(&held->writer, held->builder, NULL, takes_rows, &error);
        PyEval_RestoreThread(thread);
        if (status == NAVPACK_OK)
            return capsule;
        native_raise(&error);
    }
    Py_DECREF(capsule);
    return NULL;
}

/* Takes a name, an array, and whether that is one of the sample's `arrays` and not a step field. */
static bool read_array(PyObject *tuple, step_array *out)
{
    const char *name;
    native_array array;
    int is_single;
    navpack_error error;
    if (!PyArg_ParseTuple(tuple, "sO&p", &name, native_to_array, &array, &is_single))
        return false;
    array.tensor.name = name;
    return writer_take_array(&array.tensor, array.dtype, is_single, out, &error) == NAVPACK_OK ||
           native_raise(&error);
}

static bool read_steps(PyObject *list, arena *memory, step_set *out)
{
    out->count = (size_t)PyList_Size(list);
    out->arrays = ARENA_NEW(memory, step_array, out->count);
    bool valid = out->arrays || PyErr_NoMemory();
    for (size_t i = 0; valid && out->arrays && i < out->count; i++)
        valid = read_array(PyList_GetItem(list, (Py_ssize_t)i), &out->arrays[i]);
    return valid;
}

static PyObject *add_sample(PyObject *module, PyObject *arguments)
{
    handle *held;
    const char *record;
    native_array map;
    PyObject *list, *layers;
    record_extras extras = {0};
    arena memory = {0};
    (void)module;
    if (PyArg_ParseTuple(arguments, "O&sO&KO!O!|z", to_handle, &held, &record, native_to_array,
                         &map, &extras.steps.length, &PyList_Type, &list, &PyList_Type, &layers,
                         &extras.refusal) &&
        native_layers(layers, &memory, &extras.layers) &&
        read_steps(list, &memory, &extras.steps)) {
        const uint8_t *pixels = map.tensor.data;
        const int64_t *shape = map.tensor.shape;
        image picture;
        navpack_error error;
        extras.pixels = pixels ? &picture : NULL;
        extras.is_row = held->takes_rows;
        PyThreadState *thread = PyEval_SaveThread();
        navpack_status status =
            pixels ? fit_wrap_pixels(pixels, shape[1], shape[0], shape[2], &picture, &error)
                   : NAVPACK_OK;
        if (status == NAVPACK_OK)
            status = writer_add(held->writer, span_of(record), &extras, &error);
        PyEval_RestoreThread(thread);
        if (status != NAVPACK_OK)
            native_raise(&error);
    }
    arena_free(&memory);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyObject *close_writer(PyObject *module, PyObject *arguments)
{
    handle *held;
    int publish, interrupted;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&pp", to_handle, &held, &publish, &interrupted))
        return NULL;
    navpack_writer *writer = held->writer;
    const writer_ending ending = publish       ? WRITER_PUBLISH
                                 : interrupted ? WRITER_CANCEL
                                               : WRITER_DISCARD;
    held->writer = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const navpack_status status = writer_close(writer, ending, &error);
    PyEval_RestoreThread(thread);
    return native_summary(held->builder, status, &error);
}

static navpack_status load_array(const pickle *file, ndarray *array, navpack_dtype *dtype,
                                 const void **data, navpack_error *error)
{
    const value *root;
    TRY(pickle_load(file, &root, error));
    TRY(ndarray_load(file, root, array, error));
    if (!ndarray_dtype(array, dtype))
        return FAIL_DATA(error, "expected an array of numbers");
    *data = ndarray_in_c_order(array, file->memory);
    return *data ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* Reads a pickled NumPy array without executing anything. Returns its bytes, its dtype's name, and
 * its shape as uint64 bytes. */
static PyObject *unpickle_array(PyObject *module, PyObject *arguments)
{
    const char *bytes;
    Py_ssize_t size;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "y#", &bytes, &size))
        return NULL;
    stream in = stream_from_memory((span){bytes, (size_t)size});
    arena memory = {0};
    ndarray array;
    navpack_dtype dtype;
    const void *data;
    navpack_error error;
    PyObject *result =
        load_array(&(pickle){&in, &memory}, &array, &dtype, &data, &error) == NAVPACK_OK
            ? Py_BuildValue("y#sy#", data, (Py_ssize_t)(array.count * array.item_bytes),
                            dtype_name(dtype), array.shape,
                            (Py_ssize_t)((size_t)array.ndim * sizeof *array.shape))
            : native_raise(&error);
    arena_free(&memory);
    return result;
}

PyMethodDef native_writer_functions[] = {
    {"writer_open", open_writer, METH_VARARGS, NULL},
    {"writer_add", add_sample, METH_VARARGS, NULL},
    {"writer_close", close_writer, METH_VARARGS, NULL},
    {"unpickle_array", unpickle_array, METH_VARARGS, NULL},
    {0},
};
