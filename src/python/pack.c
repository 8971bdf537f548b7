#include "python/native.h"

#include "pack/pack.h"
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

/* Gives the int64 ids as bytes. */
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

/* Takes the int64 ids as bytes. */
static PyObject *pack_decode(PyObject *module, PyObject *arguments)
{
    const navpack_pack *pack;
    const char *bytes;
    Py_ssize_t size;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&y#", native_to_pack, &pack, &bytes, &size))
        return NULL;
    buffer text = {0};
    const navpack_status status =
        tokenizer_decode(&pack->manifest->settings.tokenizer, &pack->words, (const void *)bytes,
                         (size_t)size / sizeof(int64_t), &text, &error);
    PyObject *result =
        status == NAVPACK_OK ? PyUnicode_FromString(buffer_text(&text)) : native_raise(&error);
    buffer_free(&text);
    return result;
}

/* What --compat makes of a text and points, with no pack. Gives the words, and draws on a cleared
 * mask. */
static PyObject *compat_sample(PyObject *module, PyObject *arguments)
{
    const char *text, *points;
    Py_ssize_t point_bytes;
    mask_style style = {.compat = true};
    uint8_t *mask;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "sy#iiO&", &text, &points, &point_bytes, &style.size,
                          &style.width, native_to_address, &mask))
        return NULL;
    const tokenizer rules = {.compat = true};
    buffer words = {0}, path = {0}, canvas = {0}, runs = {0};
    tokenizer_split(&rules, span_of(text), &words);
    buffer_append(&path, points, (size_t)point_bytes);
    const bool drawn = mask_draw(&style, buffer_span(&path), &canvas, &runs, NULL) == NAVPACK_OK;
    if (drawn)
        mask_runs_expand(buffer_span(&runs), style.size, (orientation){0}, mask);
    PyObject *result = drawn && !words.failed && !path.failed
                           ? Py_BuildValue("s#", buffer_text(&words), (Py_ssize_t)words.size)
                           : PyErr_NoMemory();
    buffer_free(&runs);
    buffer_free(&canvas);
    buffer_free(&path);
    buffer_free(&words);
    return result;
}

PyMethodDef native_pack_functions[] = {
    {"pack_open", pack_open, METH_VARARGS, NULL},
    {"pack_words", pack_words, METH_O, NULL},
    {"pack_encode", pack_encode, METH_VARARGS, NULL},
    {"pack_decode", pack_decode, METH_VARARGS, NULL},
    {"compat_sample", compat_sample, METH_VARARGS, NULL},
    {0},
};
