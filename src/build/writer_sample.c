/* navpack_writer_add: converts a C caller's navpack_sample to the JSON record and the extras that
 * writer_add takes. */
#include <inttypes.h>
#include <math.h>

#include "base/dtype.h"
#include "build/writer.h"
#include "codec/json.h"
#include "codec/json_write.h"
#include "codec/utf8.h"
#include "raster/fit.h"

typedef struct translation {
    arena memory;
    buffer record;
    image picture;
    record_extras extras;
} translation;

/* Writes a string, unless it is NULL. The JSON writer would silently replace invalid UTF-8, so
 * check for that here and report it. */
static navpack_status put_text(json_writer *json, const char *key, const char *text,
                               navpack_error *error)
{
    if (!text)
        return NAVPACK_OK;
    TRY_AT(utf8_check(span_of(text), error), error, "\"%s\"", key ? key : "tags");
    json_text(json, key, text);
    return NAVPACK_OK;
}

/* The JSON writer would turn NaN and infinity into null, which reads as an absent key. Write them
 * literally, so that the record's checks see them. */
static void put_number(json_writer *json, const char *key, double number)
{
    if (isfinite(number))
        json_real(json, key, number);
    else
        json_raw(json, key, isnan(number) ? "NaN" : "Infinity");
}

static void put_numbers(json_writer *json, const char *key, const double *numbers, size_t count)
{
    if (!numbers)
        return;
    json_open(json, key, '[');
    for (size_t i = 0; i < count; i++)
        put_number(json, NULL, numbers[i]);
    json_close(json, ']');
}

static void put_token_ids(json_writer *json, const navpack_sample *given)
{
    if (!given->token_ids)
        return;
    json_open(json, "token_ids", '[');
    for (size_t i = 0; i < given->token_count; i++)
        json_integer(json, NULL, given->token_ids[i]);
    json_close(json, ']');
}

static navpack_status put_route(json_writer *json, const navpack_sample *given,
                                navpack_error *error)
{
    if (given->path_length > LIMIT_PATH_POINTS)
        return FAIL_DATA(error, "the path has %zu points; the limit is %zu", given->path_length,
                         LIMIT_PATH_POINTS);
    if (given->path) {
        json_open(json, "path", '[');
        for (size_t i = 0; i < given->path_length; i++)
            put_numbers(json, NULL, given->path + 2 * i, 2);
        json_close(json, ']');
    }
    put_numbers(json, "start", given->start, 2);
    put_numbers(json, "bounds", given->bounds, 4);
    if (given->heading)
        put_number(json, "heading", *given->heading);
    return NAVPACK_OK;
}

static navpack_status put_labels(json_writer *json, const navpack_sample *given, arena *memory,
                                 navpack_error *error)
{
    if (given->tags) {
        json_open(json, "tags", '[');
        for (const char *const *tag = given->tags; *tag; tag++)
            TRY(put_text(json, NULL, *tag, error));
        json_close(json, ']');
    }
    if (given->meta) {
        const value *parsed;
        TRY_AT(json_parse(span_of(given->meta), JSON_START, memory, &parsed, error), error,
               "\"meta\"");
        json_raw(json, "meta", given->meta);
    }
    return NAVPACK_OK;
}

static navpack_status write_record(translation *out, const navpack_sample *given,
                                   navpack_error *error)
{
    json_writer json = {.out = &out->record};
    json_open(&json, NULL, '{');
    TRY(put_text(&json, "split", given->split, error));
    TRY(put_text(&json, "id", given->id, error));
    TRY(put_text(&json, "instruction", given->instruction, error));
    TRY(put_text(&json, "image", given->image_path, error));
    put_token_ids(&json, given);
    TRY(put_route(&json, given, error));
    TRY(put_labels(&json, given, &out->memory, error));
    json_close(&json, '}');
    return buffer_status(&out->record, error);
}

static navpack_status take_image(translation *out, const navpack_sample *given,
                                 navpack_error *error)
{
    const navpack_tensor *pixels = given->image;
    if (!pixels)
        return NAVPACK_OK;
    if (given->image_path)
        return FAIL_USAGE(error, "give an image or its path, and not both");
    if (!pixels->data || pixels->dtype != NAVPACK_UINT8 || pixels->ndim < 2 || pixels->ndim > 3)
        return FAIL_USAGE(error, "an image must be (H, W) or (H, W, C) uint8");
    out->extras.pixels = &out->picture;
    return fit_wrap_pixels(pixels->data, pixels->shape[1], pixels->shape[0],
                           pixels->ndim == 3 ? pixels->shape[2] : 1, &out->picture, error);
}

static size_t count_named(const navpack_tensor *list)
{
    size_t count = 0;
    while (list && list[count].name)
        count++;
    return count;
}

static navpack_status take_arrays(translation *out, const navpack_sample *given,
                                  navpack_error *error)
{
    step_set *set = &out->extras.steps;
    const size_t steps = count_named(given->steps);
    set->count = steps + count_named(given->arrays);
    set->length = steps > 0 ? (uint64_t)given->steps->shape[0] : 0;
    if (!(set->arrays = ARENA_NEW(&out->memory, step_array, set->count)))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < set->count; i++) {
        const navpack_tensor *array = i < steps ? &given->steps[i] : &given->arrays[i - steps];
        TRY_AT(utf8_check(span_of(array->name), error), error, "a tensor's name");
        if (i < steps && (array->ndim < 1 || array->shape[0] != given->steps->shape[0]))
            return FAIL_DATA(error, "the step field \"%.100s\" needs one row for each step",
                             array->name);
        const bool known = (unsigned)array->dtype <= NAVPACK_STRING;
        TRY(writer_take_array(array, known ? dtype_name(array->dtype) : "no type", i >= steps,
                              &set->arrays[i], error));
    }
    return NAVPACK_OK;
}

static navpack_status translate(translation *out, const navpack_sample *given, navpack_error *error)
{
    navpack_sample whole = NAVPACK_SAMPLE_INIT;
    if (!given || (given->struct_size != sizeof whole &&
                   given->struct_size != offsetof(navpack_sample, token_ids)))
        return FAIL_USAGE(
            error, "initialize it with NAVPACK_SAMPLE_INIT, from this release or an earlier one");
    memcpy(&whole, given, given->struct_size);
    out->extras.layers = whole.layers && whole.layers->name ? whole.layers : NULL;
    TRY(take_image(out, &whole, error));
    TRY(take_arrays(out, &whole, error));
    return write_record(out, &whole, error);
}

navpack_status navpack_writer_add(navpack_writer *writer, const navpack_sample *given,
                                  navpack_error *error)
{
    translation converted = {0};
    navpack_status status = translate(&converted, given, error);
    if (status == NAVPACK_OK)
        status = writer_add(writer, buffer_span(&converted.record), &converted.extras, error);
    else
        error_prefix(error, "sample %" PRIu64, writer_count(writer));
    buffer_free(&converted.record);
    arena_free(&converted.memory);
    return status;
}
