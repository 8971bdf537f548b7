/* The bindings behind Pack.records. */
#include "python/native.h"

#include "export/record_export.h"
#include "pack/pack.h"

#define EXPORTER_CAPSULE "navpack.records"

static void free_exporter(record_exporter *self)
{
    record_exporter_close(self);
    free(self);
}

static void destroy(PyObject *handle)
{
    free_exporter(PyCapsule_GetPointer(handle, EXPORTER_CAPSULE));
    Py_XDECREF(PyCapsule_GetContext(handle));
}

/* Returns the handle, which keeps the pack open, and the number of records. */
static PyObject *records_open(PyObject *module, PyObject *arguments)
{
    PyObject *pack_handle;
    const navpack_pack *pack;
    const char *split;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "Os", &pack_handle, &split) ||
        !native_to_pack(pack_handle, &pack))
        return NULL;
    record_exporter *self = malloc(sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    PyObject *handle = record_exporter_open(self, pack->manifest, split, &error) == NAVPACK_OK
                           ? PyCapsule_New(self, EXPORTER_CAPSULE, destroy)
                           : native_raise(&error);
    if (!handle) {
        free_exporter(self);
        return NULL;
    }
    PyCapsule_SetContext(handle, Py_NewRef(pack_handle));
    return Py_BuildValue("NK", handle, (unsigned long long)self->samples->length);
}

/* Returns the record as JSON, the bytes of each of its arrays, and a checksum that identifies
 * its map and layers. */
static PyObject *records_read(PyObject *module, PyObject *arguments)
{
    PyObject *handle;
    unsigned long long sample;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "OK", &handle, &sample))
        return NULL;
    record_exporter *self = PyCapsule_GetPointer(handle, EXPORTER_CAPSULE);
    if (!self)
        return NULL;
    if (record_exporter_read(self, sample, &error) != NAVPACK_OK)
        return native_raise(&error);
    PyObject *arrays = PyDict_New();
    for (size_t id = STANDARD_FIELDS; arrays && id < self->pack->schema.count; id++) {
        PyObject *bytes =
            PyByteArray_FromStringAndSize(self->cells[id].data, (Py_ssize_t)self->cells[id].size);
        if (!bytes || PyDict_SetItemString(arrays, self->pack->schema.fields[id].name, bytes) != 0)
            Py_CLEAR(arrays);
        Py_XDECREF(bytes);
    }
    const span *cells = self->cells;
    const span parts[] = {cells[FIELD_MAP], cells[FIELD_TILES], cells[FIELD_MAP_CORNER],
                          cells[FIELD_LAYERS]};
    const digest rasters = digest_of_parts(parts, COUNT_OF(parts));
    return Py_BuildValue("sNy#", buffer_text(&self->text), arrays, &rasters,
                         (Py_ssize_t)sizeof rasters);
}

/* Returns the height, the width and the bytes of one of the current record's layers, or with -1 of
 * its map. */
static PyObject *records_raster(PyObject *module, PyObject *arguments)
{
    PyObject *handle;
    int layer_index;
    image raster;
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "Oi", &handle, &layer_index))
        return NULL;
    record_exporter *self = PyCapsule_GetPointer(handle, EXPORTER_CAPSULE);
    if (!self)
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const navpack_status status =
        layer_index < 0 ? record_exporter_map(self, &raster, &error)
                        : record_exporter_layer(self, (size_t)layer_index, &raster, &error);
    PyEval_RestoreThread(thread);
    return status == NAVPACK_OK ? Py_BuildValue("iiy#", raster.height, raster.width, raster.pixels,
                                                (Py_ssize_t)image_bytes(&raster))
                                : native_raise(&error);
}

PyMethodDef native_record_functions[] = {
    {"records_open", records_open, METH_VARARGS, NULL},
    {"records_read", records_read, METH_VARARGS, NULL},
    {"records_raster", records_raster, METH_VARARGS, NULL},
    {0},
};
