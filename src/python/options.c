/* The table of reader options for Python, and options from a dict that Python has checked by it. */
#include "python/native.h"

#include "reader/options.h"

bool native_names(PyObject *tuple, arena *memory, const char *const **out)
{
    *out = NULL;
    if (tuple == Py_None)
        return true;
    const Py_ssize_t count = PyTuple_Size(tuple);
    const char **names = count < 0 ? NULL : ARENA_NEW(memory, const char *, (size_t)count + 1);
    for (Py_ssize_t i = 0; names && i < count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "s", &names[i]))
            return false;
    }
    if (!names && count >= 0)
        PyErr_NoMemory();
    *out = names;
    return names != NULL;
}

/* A tuple of floats. Those beyond `room` are counted, but not kept. */
static int64_t read_reals(PyObject *tuple, double *out, size_t room)
{
    const Py_ssize_t count = PyTuple_Size(tuple);
    for (Py_ssize_t i = 0; i < MIN(count, (Py_ssize_t)room); i++)
        out[i] = PyFloat_AsDouble(PyTuple_GetItem(tuple, i));
    return count;
}

static void read_channels(PyObject *tuple, navpack_per_channel *out)
{
    out->count = read_reals(tuple, out->values, COUNT_OF(out->values));
}

/* From int64 bytes. */
static void read_indices(PyObject *bytes, navpack_indices *out)
{
    out->places = (const void *)PyBytes_AsString(bytes);
    out->count = (size_t)PyBytes_Size(bytes) / sizeof *out->places;
}

static bool read_options(PyObject *dict, const reader_option *table, arena *memory,
                         navpack_reader_options *out)
{
    for (const reader_option *option = table; option->name && !PyErr_Occurred(); option++) {
        PyObject *item = PyDict_GetItemString(dict, option->name);
        void *member = (char *)out + option->offset;
        if (!item || item == Py_None || option->kind == TAKES_ALLOCATOR)
            continue;
        if (option->kind == TAKES_GROUP)
            read_options(item, option->members, memory, out);
        else if (option->kind == TAKES_NAMES || option->kind == TAKES_PAIRS)
            native_names(item, memory, member);
        else if (option->kind == TAKES_REALS)
            read_reals(item, member, option->size / sizeof(double));
        else if (option->kind == TAKES_INDICES)
            read_indices(item, member);
        else if (option->kind == TAKES_CHANNELS)
            read_channels(item, member);
        else
            reader_option_set(option, out, (int64_t)PyLong_AsUnsignedLongLongMask(item));
    }
    return !PyErr_Occurred();
}

bool native_reader_options(PyObject *dict, arena *memory, navpack_reader_options *out)
{
    *out = (navpack_reader_options)NAVPACK_READER_OPTIONS_INIT;
    return read_options(dict, reader_option_table, memory, out);
}

static PyObject *list_choices(const reader_choice *choices)
{
    PyObject *list = PyList_New(0);
    for (const reader_choice *choice = choices; list && choice && choice->name; choice++) {
        if (!native_append(list, Py_BuildValue("sL", choice->name, (long long)choice->value)))
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *list_traits(unsigned traits)
{
    static const reader_choice names[] = {{"optional", READER_OPTIONAL},
                                          {"batching", READER_BATCHING},
                                          {"shaping", READER_SHAPING},
                                          {"training", READER_TRAINING}};
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < COUNT_OF(names); i++) {
        if (traits & names[i].value && !native_append(list, PyUnicode_FromString(names[i].name)))
            Py_CLEAR(list);
    }
    return list;
}

/* _options.py's ReaderOption names the members of each row. */
static PyObject *list_options(const reader_option *table)
{
    static const char *const kinds[] = {
        [TAKES_FLAG] = "flag",      [TAKES_INTEGER] = "integer", [TAKES_UNSIGNED] = "integer",
        [TAKES_CHOICE] = "choice",  [TAKES_SWITCH] = "switch",   [TAKES_BITS] = "bits",
        [TAKES_NAMES] = "names",    [TAKES_PAIRS] = "pairs",     [TAKES_GROUP] = "group",
        [TAKES_REALS] = "reals",    [TAKES_CHANNELS] = "reals",  [TAKES_ALLOCATOR] = "allocator",
        [TAKES_INDICES] = "indices"};
    const navpack_reader_options initial = NAVPACK_READER_OPTIONS_INIT;
    PyObject *list = PyList_New(0);
    for (const reader_option *option = table; list && option && option->name; option++) {
        const long long start =
            option->kind <= TAKES_BITS ? reader_option_get(option, &initial) : 0;
        const unsigned long long most =
            option->kind == TAKES_UNSIGNED ? UINT64_MAX : (uint64_t)option->most;
        if (!native_append(
                list, Py_BuildValue("ssLLKNNN", option->name, kinds[option->kind], start,
                                    (long long)option->least, most, list_traits(option->traits),
                                    list_choices(option->choices), list_options(option->members))))
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *reader_options(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return list_options(reader_option_table);
}

PyMethodDef native_option_functions[] = {
    {"reader_options", reader_options, METH_NOARGS, NULL},
    {0},
};
