/* Gives Python the table of reader options, and converts a dict of those options for the C
 * reader. */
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

/* Reads a tuple of floats, and returns its length. Only the first `room` are stored. */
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

/* Indices arrive as int64 bytes, and not as an array, so that Python can compare and pickle
 * them. */
static void read_indices(PyObject *bytes, navpack_indices *out)
{
    out->places = (const void *)PyBytes_AsString(bytes);
    out->count = (size_t)PyBytes_Size(bytes) / sizeof *out->places;
}

/* `texts` is a tuple. It has one text, except for an option that takes several choices. */
static void parse_texts(PyObject *texts, const reader_option *option, navpack_reader_options *out)
{
    for (Py_ssize_t i = 0; i < PyTuple_Size(texts) && !PyErr_Occurred(); i++) {
        const char *text;
        navpack_error error;
        if (PyArg_Parse(PyTuple_GetItem(texts, i), "s", &text) &&
            reader_option_parse(option, out, text, &error) != NAVPACK_OK)
            native_raise(&error);
    }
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
            parse_texts(item, option, out);
    }
    return !PyErr_Occurred();
}

bool native_reader_options(PyObject *dict, arena *memory, navpack_reader_options *out)
{
    *out = (navpack_reader_options)NAVPACK_READER_OPTIONS_INIT;
    return read_options(dict, reader_option_table, memory, out);
}

/* The value that a keyword has if it is left out. */
static PyObject *default_of(const reader_option *option)
{
    const navpack_reader_options initial = NAVPACK_READER_OPTIONS_INIT;
    if (option->traits & READER_OPTIONAL || option->kind >= TAKES_BITS)
        return Py_NewRef(Py_None);
    const int64_t number = reader_option_get(option, &initial);
    for (const reader_choice *choice = option->choices; choice && choice->name; choice++) {
        if (choice->value == number)
            return PyUnicode_FromString(choice->name);
    }
    return option->kind == TAKES_FLAG ? PyBool_FromLong(number) : PyLong_FromLongLong(number);
}

static PyObject *list_traits(unsigned traits)
{
    static const reader_choice names[] = {
        {"batching", READER_BATCHING}, {"shaping", READER_SHAPING}, {"training", READER_TRAINING}};
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < COUNT_OF(names); i++) {
        if (traits & names[i].value && !native_append(list, PyUnicode_FromString(names[i].name)))
            Py_CLEAR(list);
    }
    return list;
}

/* Returns a tuple for each option, with the members of _options.py's ReaderOption. */
static PyObject *list_options(const reader_option *table)
{
    static const char *const kinds[] = {
        [TAKES_FLAG] = "flag",      [TAKES_INTEGER] = "integer", [TAKES_UNSIGNED] = "integer",
        [TAKES_CHOICE] = "choice",  [TAKES_SWITCH] = "switch",   [TAKES_BITS] = "bits",
        [TAKES_NAMES] = "names",    [TAKES_PAIRS] = "pairs",     [TAKES_GROUP] = "group",
        [TAKES_REALS] = "reals",    [TAKES_CHANNELS] = "reals",  [TAKES_ALLOCATOR] = "allocator",
        [TAKES_INDICES] = "indices"};
    PyObject *list = PyList_New(0);
    for (const reader_option *option = table; list && option && option->name; option++) {
        if (!native_append(list, Py_BuildValue("ssNNN", option->name, kinds[option->kind],
                                               default_of(option), list_traits(option->traits),
                                               list_options(option->members))))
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
