/* A Python callable as a reader's allocator. Given a number of bytes, it returns an object and the
 * address of that object's memory. All of this runs with the GIL held. */
#include "python/native.h"

struct native_allocator {
    PyObject *callable;
    PyObject *loans;      /* a dict from addresses to their objects */
    PyObject *failure[3]; /* an exception of the callable's that has yet to be raised */
    size_t users;         /* the loans, and the reader while it lives */
};

static void *try_to_allocate(native_allocator *self, size_t bytes)
{
    PyObject *pair = PyObject_CallFunction(self->callable, "n", (Py_ssize_t)bytes), *owner,
             *address;
    void *data = NULL;
    if (pair && PyArg_ParseTuple(pair, "OO", &owner, &address)) {
        if (PyDict_GetItem(self->loans, address))
            PyErr_SetString(PyExc_ValueError, "the allocator gave memory that a batch still uses");
        else if (PyDict_SetItem(self->loans, address, owner) == 0)
            data = PyLong_AsVoidPtr(address);
    }
    Py_XDECREF(pair);
    self->users += data != NULL;
    return data;
}

/* The reader allocates for later batches while it hands out this one, and that must not be lost. So
 * an exception is put aside. */
static void *allocate(void *context, size_t bytes)
{
    native_allocator *self = context;
    const PyGILState_STATE state = PyGILState_Ensure();
    void *data = self->failure[0] ? NULL : try_to_allocate(self, bytes);
    if (PyErr_Occurred())
        PyErr_Fetch(&self->failure[0], &self->failure[1], &self->failure[2]);
    PyGILState_Release(state);
    return data;
}

/* This may run while an exception is on its way. */
static void release(void *context, void *data, size_t bytes)
{
    native_allocator *self = context;
    PyObject *pending[3];
    (void)bytes;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyErr_Fetch(&pending[0], &pending[1], &pending[2]);
    PyObject *address = PyLong_FromVoidPtr(data);
    if (address)
        PyDict_DelItem(self->loans, address);
    Py_XDECREF(address);
    native_allocator_drop(self);
    PyErr_Restore(pending[0], pending[1], pending[2]);
    PyGILState_Release(state);
}

native_allocator *native_allocator_new(PyObject *callable, navpack_allocator *out)
{
    native_allocator *self = malloc(sizeof *self);
    PyObject *loans = self ? PyDict_New() : PyErr_NoMemory();
    if (!self || !loans) {
        free(self);
        return NULL;
    }
    *self = (native_allocator){.callable = Py_NewRef(callable), .loans = loans, .users = 1};
    *out = (navpack_allocator){allocate, release, self};
    return self;
}

void native_allocator_drop(native_allocator *self)
{
    if (!self || --self->users > 0)
        return;
    Py_DECREF(self->callable);
    Py_DECREF(self->loans);
    for (size_t i = 0; i < COUNT_OF(self->failure); i++)
        Py_XDECREF(self->failure[i]);
    free(self);
}

bool native_allocator_raise(native_allocator *self)
{
    if (!self || !self->failure[0])
        return false;
    PyErr_Restore(self->failure[0], self->failure[1], self->failure[2]);
    memset(self->failure, 0, sizeof self->failure);
    return true;
}

PyObject *native_allocator_owner(const navpack_allocator *allocator, PyObject *address)
{
    const native_allocator *self = allocator->release == release ? allocator->context : NULL;
    PyObject *owner = self && address ? PyDict_GetItem(self->loans, address) : NULL;
    return owner ? owner : Py_None;
}
