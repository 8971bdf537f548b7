/* Makes a Python callable the allocator of a reader. The callable takes a number of bytes, and
 * returns an object and the address of that object's memory. The code here holds the GIL. */
#include "python/native.h"

struct native_allocator {
    PyObject *callable;
    PyObject
        *allocations; /* a dict from each address in use to the pair of its object and its end */
    PyObject *failure[3]; /* an exception from the callable that has not been raised yet */
    size_t users;         /* the live allocations, plus 1 while the reader is open */
};

static bool overlaps_live_memory(const native_allocator *self, const char *start, const char *end)
{
    PyObject *address, *allocation;
    for (Py_ssize_t at = 0; PyDict_Next(self->allocations, &at, &address, &allocation);) {
        if ((uintptr_t)PyLong_AsVoidPtr(address) < (uintptr_t)end &&
            (uintptr_t)start < (uintptr_t)PyLong_AsVoidPtr(PyTuple_GetItem(allocation, 1)))
            return true;
    }
    return false;
}

static void *record_allocation(native_allocator *self, PyObject *owner, PyObject *address,
                               size_t bytes)
{
    char *data = PyLong_AsVoidPtr(address);
    if (overlaps_live_memory(self, data, data + bytes)) {
        native_raise(&(navpack_error){NAVPACK_ERROR_USAGE,
                                      "the allocator gave memory that a batch still uses"});
        return NULL;
    }
    PyObject *allocation = Py_BuildValue("ON", owner, PyLong_FromVoidPtr(data + bytes));
    const bool recorded = allocation && PyDict_SetItem(self->allocations, address, allocation) == 0;
    Py_XDECREF(allocation);
    self->users += recorded;
    return recorded ? data : NULL;
}

static void *try_to_allocate(native_allocator *self, size_t bytes)
{
    PyObject *owner, *address;
    PyObject *pair = PyObject_CallFunction(self->callable, "n", (Py_ssize_t)bytes);
    void *data = pair && PyArg_ParseTuple(pair, "OO", &owner, &address)
                     ? record_allocation(self, owner, address, bytes)
                     : NULL;
    Py_XDECREF(pair);
    return data;
}

/* The reader allocates memory for later batches while it is returning the present one. Raising at
 * once would lose that batch, so an exception is saved for the next call. */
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

/* This may run while an exception is propagating, and must leave that exception set. */
static void release(void *context, void *data, size_t bytes)
{
    native_allocator *self = context;
    PyObject *pending[3];
    (void)bytes;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyErr_Fetch(&pending[0], &pending[1], &pending[2]);
    PyObject *address = PyLong_FromVoidPtr(data);
    if (address)
        PyDict_DelItem(self->allocations, address);
    Py_XDECREF(address);
    native_allocator_drop(self);
    PyErr_Restore(pending[0], pending[1], pending[2]);
    PyGILState_Release(state);
}

native_allocator *native_allocator_new(PyObject *callable, navpack_allocator *out)
{
    native_allocator *self = malloc(sizeof *self);
    PyObject *allocations = self ? PyDict_New() : PyErr_NoMemory();
    if (!self || !allocations) {
        free(self);
        return NULL;
    }
    *self =
        (native_allocator){.callable = Py_NewRef(callable), .allocations = allocations, .users = 1};
    *out = (navpack_allocator){allocate, release, self};
    return self;
}

void native_allocator_drop(native_allocator *self)
{
    if (!self || --self->users > 0)
        return;
    Py_DECREF(self->callable);
    Py_DECREF(self->allocations);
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
    PyObject *allocation = self && address ? PyDict_GetItem(self->allocations, address) : NULL;
    return allocation ? PyTuple_GetItem(allocation, 0) : Py_None;
}
