/* The bindings behind navpack.show. */
#include "python/native.h"

#include "pack/pack.h"
#include "report/overlay.h"
#include "report/paint.h"

/* Draws a stored sample. Returns the tuple (png, id, instruction). */
static PyObject *pack_overlay(PyObject *module, PyObject *arguments)
{
    const navpack_pack *pack;
    const char *split;
    overlay_request request = {0};
    native_array prediction;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&sKO&", native_to_pack, &pack, &split, &request.sample,
                          native_to_array, &prediction))
        return NULL;
    request.prediction = prediction.tensor.data;
    overlay picture = {0};
    navpack_error error;
    PyThreadState *thread = PyEval_SaveThread();
    navpack_status status = manifest_find_split(pack->manifest, split, &request.split, &error);
    if (status == NAVPACK_OK)
        status = overlay_make(pack->manifest, &request, &picture, &error);
    PyEval_RestoreThread(thread);
    PyObject *result = status == NAVPACK_OK
                           ? Py_BuildValue("y#ss", picture.png.data, (Py_ssize_t)picture.png.size,
                                           picture.id, picture.instruction)
                           : native_raise(&error);
    overlay_free(&picture);
    return result;
}

/* Draws a sample from arrays, such as a row of a batch, and returns the PNG. The map is RGB, and
 * the layer has one channel. Any of the arrays may be None. */
static PyObject *paint_arrays(PyObject *module, PyObject *arguments)
{
    drawing sample = {.map_channels = RGB, .layer_depth = 1};
    native_array map, layer, mask, prediction;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "iO&O&O&O&(dd)(dd)d", &sample.size, native_to_array, &map,
                          native_to_array, &layer, native_to_array, &mask, native_to_array,
                          &prediction, &sample.start.row, &sample.start.column, &sample.goal.row,
                          &sample.goal.column, &sample.heading))
        return NULL;
    sample.map = map.tensor.data;
    sample.mask = mask.tensor.data;
    sample.prediction = prediction.tensor.data;
    if (layer.tensor.dtype != NAVPACK_STRING) {
        sample.layer = layer.tensor.data;
        sample.layer_dtype = layer.tensor.dtype;
    }

    buffer png = {0};
    navpack_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const navpack_status status = paint_sample(&sample, 0, &png, &error);
    PyEval_RestoreThread(thread);
    PyObject *result = status == NAVPACK_OK
                           ? PyBytes_FromStringAndSize(png.data, (Py_ssize_t)png.size)
                           : native_raise(&error);
    buffer_free(&png);
    return result;
}

PyMethodDef native_picture_functions[] = {
    {"pack_overlay", pack_overlay, METH_VARARGS, NULL},
    {"paint_sample", paint_arrays, METH_VARARGS, NULL},
    {0},
};
