/* The bindings behind navpack.show. Arrays are passed as addresses, and the caller keeps them alive
 * during the call. */
#include "python/native.h"

#include "base/dtype.h"
#include "pack/pack.h"
#include "report/overlay.h"
#include "report/paint.h"

/* Draws a stored sample. Returns the tuple (png, id, instruction). */
static PyObject *pack_overlay(PyObject *module, PyObject *arguments)
{
    const navpack_pack *pack;
    const char *split;
    overlay_request request = {0};
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&sKO&", native_to_pack, &pack, &split, &request.sample,
                          native_to_address, &request.prediction))
        return NULL;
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
 * the layer has one channel. An address of 0 means that the sample lacks that array. */
static PyObject *paint_arrays(PyObject *module, PyObject *arguments)
{
    drawing sample = {.map_channels = RGB, .layer_depth = 1};
    const char *layer_dtype;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&i(O&s)O&O&(dd)(dd)d", native_to_address, &sample.map,
                          &sample.size, native_to_address, &sample.layer, &layer_dtype,
                          native_to_address, &sample.mask, native_to_address, &sample.prediction,
                          &sample.start.row, &sample.start.column, &sample.goal.row,
                          &sample.goal.column, &sample.heading))
        return NULL;
    if (!dtype_from_name(layer_dtype, &sample.layer_dtype))
        sample.layer = NULL;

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
