/* PNG files of samples. Arrays arrive as addresses, and the caller keeps them alive. */
#include "python/native.h"

#include "base/dtype.h"
#include "codec/png_libpng.h"
#include "pack/pack.h"
#include "report/overlay.h"
#include "report/paint.h"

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

/* Paints on square RGB pixels: first a layer, if its address is not 0, and then the marks. */
static PyObject *paint_sample(PyObject *module, PyObject *arguments)
{
    image canvas = {.channels = RGB}, layer;
    const char *dtype_text;
    navpack_dtype dtype;
    marks route = {0};
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&i(O&s)O&O&(dd)(dd)d", native_to_address, &canvas.pixels,
                          &canvas.width, native_to_address, &layer.pixels, &dtype_text,
                          native_to_address, &route.mask, native_to_address, &route.prediction,
                          &route.start.row, &route.start.column, &route.goal.row,
                          &route.goal.column, &route.heading))
        return NULL;
    canvas.height = canvas.width;
    if (layer.pixels && dtype_from_name(dtype_text, &dtype))
        paint_layer(&canvas,
                    &(image){canvas.width, canvas.width, (int)dtype_size(dtype), layer.pixels},
                    dtype);
    paint_marks(&canvas, &route);

    buffer png = {0};
    navpack_error error;
    PyObject *result = png_file_encode(&canvas, &png, &error) == NAVPACK_OK
                           ? PyBytes_FromStringAndSize(png.data, (Py_ssize_t)png.size)
                           : native_raise(&error);
    buffer_free(&png);
    return result;
}

PyMethodDef native_picture_functions[] = {
    {"pack_overlay", pack_overlay, METH_VARARGS, NULL},
    {"paint_sample", paint_sample, METH_VARARGS, NULL},
    {0},
};
