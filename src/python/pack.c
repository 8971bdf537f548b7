#include "python/native.h"

#include "reader/pack_handle.h"
#include "text/words.h"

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

/* The words and mask runs that --compat gives for a text and points, with no pack. */
static PyObject *compat_sample(PyObject *module, PyObject *arguments)
{
    const char *text, *points;
    Py_ssize_t point_bytes;
    mask_style style = {.compat = true};
    (void)module;
    if (!PyArg_ParseTuple(arguments, "sy#ii", &text, &points, &point_bytes, &style.size,
                          &style.width))
        return NULL;
    const tokenizer rules = tokenizer_of_kind(TOKENIZER_COMPAT);
    buffer words = {0}, path = {0}, canvas = {0}, runs = {0};
    tokenizer_split(&rules, span_of(text), &words);
    buffer_append(&path, points, (size_t)point_bytes);
    const bool drawn = mask_draw(&style, buffer_span(&path), &canvas, &runs, NULL) == NAVPACK_OK;
    PyObject *result = drawn && !words.failed && !path.failed
                           ? Py_BuildValue("s#y#", buffer_text(&words), (Py_ssize_t)words.size,
                                           buffer_text(&runs), (Py_ssize_t)runs.size)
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
    {"compat_sample", compat_sample, METH_VARARGS, NULL},
    {0},
};
