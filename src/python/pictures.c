/* The bindings behind navpack.show. */
#include "python/native.h"

#include "codec/json.h"
#include "pack/pack.h"
#include "report/choice.h"
#include "report/overlay.h"
#include "report/paint.h"
#include "score/submission.h"

/* What `pack_overlay` is asked to draw, and its working memory. */
typedef struct picture_job {
    const manifest *pack;
    const char *split, *id; /* `id` is NULL if `request.sample` names the sample */
    const char *route;      /* a predicted route as JSON, or NULL */
    overlay_request request;
    sample_choice choice;
    buffer matches;
    scorer tracer;
    arena memory;
} picture_job;

static navpack_status trace_route(picture_job *job, navpack_error *error)
{
    const scoring_options options = {
        .radius = NAN, .is_radius_optional = true, .accepts_jumps = true};
    const value *steps;
    walk_trace trace;
    TRY(scorer_open(&job->tracer, job->pack, job->split, options, error));
    TRY(json_parse(span_of(job->route), JSON_START, &job->memory, &steps, error));
    TRY_AT(scorer_trace(&job->tracer, job->request.sample, submission_steps_of(steps), &job->memory,
                        &trace, error),
           error, "the prediction");
    job->request.route = trace.points;
    return NAVPACK_OK;
}

static navpack_status draw(picture_job *job, overlay *picture, navpack_error *error)
{
    overlay_request *request = &job->request;
    TRY(manifest_find_split(job->pack, job->split, &request->split, error));
    if (job->id) {
        string_list_add(&job->choice.ids, span_of(job->id));
        TRY(choice_find(&job->choice, job->pack, request->split, &job->matches, error));
        request->sample = BUFFER_ITEMS(&job->matches, chosen_sample)->index;
    }
    if (job->route && request->sample < request->split->samples)
        TRY(trace_route(job, error));
    return overlay_make(job->pack, request, picture, error);
}

/* Draws a stored sample. Returns the tuple (png, id, instruction). */
static PyObject *pack_overlay(PyObject *module, PyObject *arguments)
{
    const navpack_pack *pack;
    picture_job job = {0};
    native_array prediction;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&sKzO&z", native_to_pack, &pack, &job.split,
                          &job.request.sample, &job.id, native_to_array, &prediction, &job.route))
        return NULL;
    job.pack = pack->manifest;
    job.request.prediction = prediction.tensor.data;
    overlay picture = {0};
    navpack_error error;
    PyThreadState *thread = PyEval_SaveThread();
    const navpack_status status = draw(&job, &picture, &error);
    PyEval_RestoreThread(thread);
    PyObject *result = status == NAVPACK_OK
                           ? Py_BuildValue("y#ss", picture.png.data, (Py_ssize_t)picture.png.size,
                                           picture.id, picture.instruction)
                           : native_raise(&error);
    overlay_free(&picture);
    choice_free(&job.choice);
    buffer_free(&job.matches);
    scorer_close(&job.tracer);
    arena_free(&job.memory);
    return result;
}

/* Draws a sample from arrays, such as a row of a batch, and returns the PNG. The map is RGB,
 * the layer has one channel, and the route is float64 (row, column) points. Any of the arrays may
 * be None. */
static PyObject *paint_arrays(PyObject *module, PyObject *arguments)
{
    drawing sample = {.map_channels = RGB, .layer_depth = 1};
    native_array map, layer, mask, prediction, route;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "iO&O&O&O&O&(dd)(dd)d", &sample.size, native_to_array, &map,
                          native_to_array, &layer, native_to_array, &mask, native_to_array,
                          &prediction, native_to_array, &route, &sample.start.row,
                          &sample.start.column, &sample.goal.row, &sample.goal.column,
                          &sample.heading))
        return NULL;
    sample.map = map.tensor.data;
    sample.mask = mask.tensor.data;
    sample.prediction = prediction.tensor.data;
    if (route.tensor.data)
        sample.predicted_path =
            (span){route.tensor.data, (size_t)route.tensor.shape[0] * sizeof(point)};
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
