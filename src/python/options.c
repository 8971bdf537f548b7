/* A reader's options from a dict whose values Python has already checked. */
#include "python/native.h"

#include "base/dtype.h"

typedef enum member_kind { WHOLE, NAMES, DTYPE } member_kind;

#define MEMBER(name, path, kind)                                                                   \
    {                                                                                              \
        name, offsetof(navpack_reader_options, path), sizeof(((navpack_reader_options *)0)->path), \
            kind                                                                                   \
    }
#define PLAIN(member) MEMBER(#member, member, WHOLE)
#define OF_WINDOW(member) MEMBER(#member, window.member, WHOLE)
#define LIST(member) MEMBER(#member, member, NAMES)

// NOLINTBEGIN(bugprone-sizeof-expression): some members are pointers
static const struct {
    const char *name;
    size_t offset, size;
    member_kind kind;
} members[] = {
    PLAIN(batch_size),
    PLAIN(seed),
    PLAIN(limit),
    PLAIN(pad),
    PLAIN(patch_size),
    PLAIN(rank),
    PLAIN(world_size),
    PLAIN(threads),
    PLAIN(prefetch),
    PLAIN(shuffle),
    PLAIN(drop_last),
    PLAIN(channels_first),
    PLAIN(path_width),
    PLAIN(connect),
    PLAIN(max_len),
    PLAIN(image_size),
    PLAIN(augment),
    OF_WINDOW(seq_length),
    OF_WINDOW(frame_stack),
    OF_WINDOW(pad_seq_length),
    OF_WINDOW(pad_frame_stack),
    OF_WINDOW(next_obs),
    OF_WINDOW(goal),
    LIST(fields),
    LIST(tags),
    LIST(mirror_words),
    LIST(normalize),
    LIST(normalize_tags),
    MEMBER("image_dtype", image_dtype, DTYPE),
};
// NOLINTEND(bugprone-sizeof-expression)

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

bool native_reader_options(PyObject *dict, arena *memory, navpack_reader_options *out)
{
    *out = (navpack_reader_options)NAVPACK_READER_OPTIONS_INIT;
    for (size_t i = 0; i < COUNT_OF(members) && !PyErr_Occurred(); i++) {
        PyObject *item = PyDict_GetItemString(dict, members[i].name);
        void *member = (char *)out + members[i].offset;
        const char *name;
        if (!item || item == Py_None)
            continue;
        if (members[i].kind == WHOLE) {
            const unsigned long long bits = PyLong_AsUnsignedLongLongMask(item);
            memcpy(member, &bits, members[i].size);
        } else if (members[i].kind == NAMES) {
            native_names(item, memory, member);
        } else if (PyArg_Parse(item, "s", &name) && !dtype_from_name(name, member)) {
            out->image_dtype = NAVPACK_STRING; /* which the reader refuses, naming the right ones */
        }
    }
    return !PyErr_Occurred();
}
