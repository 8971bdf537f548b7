/* Scores a whole split at once, or one sample at a time. Both take the members of scoring_options
 * as a tuple. */
#include "python/native.h"

#include <inttypes.h>

#include "codec/json.h"
#include "pack/pack.h"
#include "score/submission.h"

#define SCORER_CAPSULE "navpack.scorer"

typedef struct piece_source {
    PyObject *iterator, *piece;
    PyThreadState *thread; /* saved while the GIL is released */
} piece_source;

/* If the iterator raises, its exception stays set, and native_raise keeps it. */
static navpack_status next_piece(void *context, span *text, navpack_error *error)
{
    piece_source *pieces = context;
    Py_ssize_t size = 0;
    PyEval_RestoreThread(pieces->thread);
    Py_XDECREF(pieces->piece);
    pieces->piece = PyIter_Next(pieces->iterator);
    text->data = pieces->piece ? PyUnicode_AsUTF8AndSize(pieces->piece, &size) : NULL;
    text->size = (size_t)size;
    const bool raised = PyErr_Occurred() != NULL;
    pieces->thread = PyEval_SaveThread();
    if (raised)
        return FAIL(error, NAVPACK_ERROR_CANCELLED, "the predictions could not be read");
    return text->data ? NAVPACK_OK : NAVPACK_END;
}

/* Takes the predictions' path, or else None and an iterator of JSON documents. Returns the means as
 * JSON, with `per_sample` a line of JSON for each sample after that, and the warnings as a string
 * list. */
static PyObject *score(PyObject *module, PyObject *arguments)
{
    const navpack_pack *pack;
    piece_source pieces = {0};
    submission_request request = {.next_piece = next_piece, .context = &pieces};
    Py_ssize_t unused;
    int partial, per_sample;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&s(dz)ppz#O", native_to_pack, &pack, &request.split,
                          &request.options.radius, &request.options.variant, &partial, &per_sample,
                          &request.path, &unused, &pieces.iterator))
        return NULL;
    request.pack = pack->manifest;
    request.partial = partial;
    submission result;
    buffer means = {0};
    navpack_error error;
    pieces.thread = PyEval_SaveThread();
    navpack_status status = submission_score(&result, &request, &error);
    PyEval_RestoreThread(pieces.thread);
    Py_XDECREF(pieces.piece);
    if (status == NAVPACK_OK) {
        submission_write_json(&result, &means);
        status = per_sample ? submission_write_samples(&result, &means, &error)
                            : buffer_status(&means, &error);
    }
    PyObject *found = status == NAVPACK_OK
                          ? Py_BuildValue("sy#", buffer_text(&means), buffer_text(&result.warnings),
                                          (Py_ssize_t)result.warnings.size)
                          : native_raise(&error);
    buffer_free(&means);
    submission_free(&result);
    return found;
}

static void free_scorer(scorer *self)
{
    scorer_close(self);
    free(self);
}

static void destroy(PyObject *handle)
{
    free_scorer(PyCapsule_GetPointer(handle, SCORER_CAPSULE));
    Py_XDECREF(PyCapsule_GetContext(handle));
}

static PyObject *list_metrics(void)
{
    PyObject *list = PyList_New(0);
    for (metric which = 0; list && which < METRICS; which++) {
        if (!native_append(list, PyUnicode_FromString(metric_names[which])))
            Py_CLEAR(list);
    }
    return list;
}

/* Returns the handle, which keeps the pack open; the metrics' names; whether walks are of nodes;
 * and a warning, which may be empty. */
static PyObject *open_scorer(PyObject *module, PyObject *arguments)
{
    PyObject *pack_handle;
    const navpack_pack *pack;
    const char *split;
    scoring_options options = {0};
    navpack_error error;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "Os(dz)", &pack_handle, &split, &options.radius,
                          &options.variant) ||
        !native_to_pack(pack_handle, &pack))
        return NULL;
    scorer *self = malloc(sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    PyObject *handle = scorer_open(self, pack->manifest, split, options, &error) == NAVPACK_OK
                           ? PyCapsule_New(self, SCORER_CAPSULE, destroy)
                           : native_raise(&error);
    if (!handle) {
        free_scorer(self);
        return NULL;
    }
    PyCapsule_SetContext(handle, Py_NewRef(pack_handle));
    return Py_BuildValue("NNNN", handle, list_metrics(),
                         PyBool_FromLong(rule_walks_on_graph(self->rule)),
                         PyUnicode_DecodeFSDefault(self->warning.message));
}

static navpack_status score_text(scorer *self, uint64_t sample, const char *id, span text,
                                 arena *memory, scores *out, navpack_error *error)
{
    scored_sample known;
    const value *steps;
    if (sample >= self->samples->length)
        return FAIL_USAGE(error, "\"%s\" has no sample %" PRIu64 "; check the split",
                          self->samples->split, sample);
    TRY(scorer_identify(self, sample, false, &known, error));
    if (id && strcmp(id, known.id) != 0)
        return FAIL_USAGE(error,
                          "the batch's sample %" PRIu64 " is %.80s, but that of \"%s\" is %.80s; "
                          "check the split",
                          sample, id, self->samples->split, known.id);
    if (!known.counts)
        return NAVPACK_END;
    if (!(id = arena_string(memory, known.id)))
        return FAIL_MEMORY(error);
    TRY_AT(json_parse(text, JSON_START, memory, &steps, error), error, "the id %.80s", id);
    TRY_AT(scorer_score(self, sample, steps, NULL, out, error), error, "the id %.80s", id);
    return NAVPACK_OK;
}

/* Takes a sample's index, its id or None, and its predicted path as JSON. Returns the scores as
 * float64 bytes, or None if the official scorer does not count the sample. It keeps the GIL. */
static PyObject *score_sample(PyObject *module, PyObject *arguments)
{
    PyObject *handle;
    unsigned long long sample;
    const char *id, *text;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "OKzs", &handle, &sample, &id, &text))
        return NULL;
    scorer *self = PyCapsule_GetPointer(handle, SCORER_CAPSULE);
    if (!self)
        return NULL;
    arena memory = {0};
    scores found;
    navpack_error error;
    const navpack_status status =
        score_text(self, sample, id, span_of(text), &memory, &found, &error);
    arena_free(&memory);
    return status == NAVPACK_OK    ? PyBytes_FromStringAndSize((const char *)&found, sizeof found)
           : status == NAVPACK_END ? Py_NewRef(Py_None)
                                   : native_raise(&error);
}

PyMethodDef native_score_functions[] = {
    {"score", score, METH_VARARGS, NULL},
    {"open_scorer", open_scorer, METH_VARARGS, NULL},
    {"score_sample", score_sample, METH_VARARGS, NULL},
    {0},
};
