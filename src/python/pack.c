/* Opening and checking a pack, and its tokenizer. */
#include "python/native.h"

#include "os/resources.h"
#include "pack/pack.h"
#include "pack/verify.h"
#include "text/string_list.h"

#define PACK_CAPSULE "navpack.pack"

int native_to_pack(PyObject *handle, void *pack)
{
    *(navpack_pack **)pack = PyCapsule_GetPointer(handle, PACK_CAPSULE);
    return *(navpack_pack **)pack != NULL;
}

static void destroy(PyObject *handle)
{
    navpack_pack_close(PyCapsule_GetPointer(handle, PACK_CAPSULE));
}

static PyObject *pack_open(PyObject *module, PyObject *arguments)
{
    const char *path;
    navpack_pack *pack;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const navpack_status status = navpack_pack_open(&pack, path, &error);
    PyEval_RestoreThread(thread);
    if (status != NAVPACK_OK)
        return native_raise(&error);
    PyObject *handle = PyCapsule_New(pack, PACK_CAPSULE, destroy);
    if (!handle) {
        navpack_pack_close(pack);
        return NULL;
    }
    return Py_BuildValue("Nsy", handle, navpack_pack_manifest(pack), pack->manifest->data_folder);
}

static PyObject *pack_words(PyObject *module, PyObject *handle)
{
    const navpack_pack *pack;
    (void)module;
    PyObject *words = native_to_pack(handle, &pack) ? PyList_New(0) : NULL;
    for (size_t i = 0; words && i < vocabulary_size(&pack->words); i++) {
        if (!native_append(words, PyUnicode_FromString(vocabulary_at(&pack->words, i)->word)))
            Py_CLEAR(words);
    }
    return words;
}

/* Returns the token ids as int64 bytes. */
static PyObject *pack_encode(PyObject *module, PyObject *arguments)
{
    const navpack_pack *pack;
    const char *text;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&s", native_to_pack, &pack, &text))
        return NULL;
    size_t count = (size_t)pack->manifest->settings.max_len;
    int64_t *ids = malloc(count * sizeof *ids);
    const navpack_status status =
        ids ? navpack_pack_encode(pack, text, ids, count, &count, &error) : FAIL_MEMORY(&error);
    PyObject *result =
        status == NAVPACK_OK
            ? PyBytes_FromStringAndSize((const char *)ids, (Py_ssize_t)(count * sizeof *ids))
            : native_raise(&error);
    free(ids);
    return result;
}

/* Takes an int64 array of token ids. */
static PyObject *pack_decode(PyObject *module, PyObject *arguments)
{
    const navpack_pack *pack;
    native_array ids;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&O&", native_to_pack, &pack, native_to_array, &ids))
        return NULL;
    buffer text = {0};
    const navpack_status status =
        tokenizer_decode(&pack->manifest->settings.tokenizer, &pack->words, ids.tensor.data,
                         (size_t)ids.tensor.shape[0], &text, &error);
    PyObject *result =
        status == NAVPACK_OK ? PyUnicode_FromString(buffer_text(&text)) : native_raise(&error);
    buffer_free(&text);
    return result;
}

/* Does what --compat does to a text and to float64 points, without a pack. Returns the words as a
 * string list, and draws the points on a zeroed uint8 mask. */
static PyObject *compat_sample(PyObject *module, PyObject *arguments)
{
    const char *text;
    native_array points, mask;
    mask_style style = {.compat = true};
    (void)module;
    if (!PyArg_ParseTuple(arguments, "sO&iiO&", &text, native_to_array, &points, &style.size,
                          &style.width, native_to_array, &mask))
        return NULL;
    const span path = {points.tensor.data, (size_t)points.tensor.shape[0] * sizeof(point)};
    const tokenizer rules = {.compat = true};
    buffer words = {0}, canvas = {0}, runs = {0};
    tokenizer_split(&rules, span_of(text), &words);
    const bool drawn = mask_draw(&style, path, &canvas, &runs, NULL) == NAVPACK_OK;
    if (drawn)
        mask_runs_expand(buffer_span(&runs), style.size, (orientation){0}, mask.tensor.data);
    PyObject *result = drawn && !words.failed
                           ? Py_BuildValue("s#", buffer_text(&words), (Py_ssize_t)words.size)
                           : PyErr_NoMemory();
    buffer_free(&runs);
    buffer_free(&canvas);
    buffer_free(&words);
    return result;
}

/* Returns the name of the data folder and the total size of its files. It reads only the
 * manifest. */
static PyObject *pack_data(PyObject *module, PyObject *arguments)
{
    const char *folder;
    manifest *pack;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "y", &folder))
        return NULL;
    if (manifest_load(&pack, folder, &error) != NAVPACK_OK)
        return native_raise(&error);
    PyObject *result = Py_BuildValue("sK", file_base_name(pack->data_folder),
                                     (unsigned long long)manifest_data_bytes(pack));
    manifest_free(pack);
    return result;
}

static void note_fault(const char *name, const navpack_error *fault, void *list)
{
    const PyGILState_STATE state = PyGILState_Ensure();
    if (!PyErr_Occurred())
        native_append(list, Py_BuildValue("yy", name, fault->message));
    PyGILState_Release(state);
}

static navpack_status check_signals(double fraction, void *list, navpack_error *error)
{
    (void)fraction, (void)list;
    const PyGILState_STATE state = PyGILState_Ensure();
    const bool stop = PyErr_Occurred() || PyErr_CheckSignals() != 0;
    PyGILState_Release(state);
    return stop ? FAIL(error, NAVPACK_ERROR_CANCELLED, "cancelled") : NAVPACK_OK;
}

/* Verifies a pack. Returns the name and the error message of each file that is damaged or
 * missing. */
static PyObject *pack_faults(PyObject *module, PyObject *arguments)
{
    const char *folder;
    manifest *pack;
    navpack_error error;
    (void)module;
    PyObject *list = PyArg_ParseTuple(arguments, "y", &folder) ? PyList_New(0) : NULL;
    if (!list)
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    navpack_status status = manifest_load(&pack, folder, &error);
    if (status == NAVPACK_OK)
        status = verify_pack(pack, cpu_count(), &(verify_listener){note_fault, check_signals, list},
                             &error);
    manifest_free(pack);
    PyEval_RestoreThread(thread);
    if (status == NAVPACK_OK && !PyErr_Occurred())
        return list;
    Py_DECREF(list);
    return native_raise(&error);
}

PyMethodDef native_pack_functions[] = {
    {"pack_data", pack_data, METH_VARARGS, NULL},
    {"pack_faults", pack_faults, METH_VARARGS, NULL},
    {"pack_open", pack_open, METH_VARARGS, NULL},
    {"pack_words", pack_words, METH_O, NULL},
    {"pack_encode", pack_encode, METH_VARARGS, NULL},
    {"pack_decode", pack_decode, METH_VARARGS, NULL},
    {"compat_sample", compat_sample, METH_VARARGS, NULL},
    {0},
};
