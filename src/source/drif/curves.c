#include "source/drif/curves.h"

#include <math.h>

#include "base/limits.h"
#include "codec/utf8.h"
#include "source/drif/annotations.h"
#include "source/path.h"
#include "text/unicode.h"

/* A curve's coordinates run from 0 to 1000. In an annotation that has "moves", the end points are
 * in other units, which this origin and factor convert. */
#define MOVES_ORIGIN 225.0
#define MOVES_FACTOR 20.0
#define FIELD_CENTIMETRES 470.0

/* A segment is dropped if it advances along the curve by fewer points than this. */
enum { MIN_STEPS = 2 };

typedef struct numbers {
    double *values;
    size_t count;
} numbers;

typedef struct curve {
    numbers x, z;
    point *pixels;
} curve;

/* An instruction, and the index of the curve's point where it ends. */
typedef struct piece {
    const char *text;
    size_t end;
} piece;

static navpack_status read_numbers(const value *dict, const char *key, arena *memory, numbers *out,
                                   navpack_error *error)
{
    const value *list;
    TRY(value_require(dict, key, &list, error));
    TRY_AT(value_expect(list, VALUE_LIST, error), error, "\"%s\"", key);
    if (list->count > LIMIT_PATH_POINTS)
        return FAIL_DATA(error, "\"%s\" has %zu numbers; the limit is %zu", key, list->count,
                         LIMIT_PATH_POINTS);
    *out = (numbers){ARENA_NEW(memory, double, list->count), list->count};
    for (size_t i = 0; out->values && i < list->count; i++)
        TRY_AT(value_finite(list->items[i], &out->values[i], error), error, "\"%s\": item %zu", key,
               i + 1);
    return out->values ? NAVPACK_OK : FAIL_MEMORY(error);
}

static navpack_status read_curve(const environment *env, const value *root, curve *out,
                                 navpack_error *error)
{
    TRY(read_numbers(root, "x_array", env->memory, &out->x, error));
    TRY(read_numbers(root, "z_array", env->memory, &out->z, error));
    if (out->x.count != out->z.count)
        return FAIL_DATA(error, "\"x_array\" has %zu numbers, but \"z_array\" has %zu",
                         out->x.count, out->z.count);
    out->pixels = ARENA_NEW(env->memory, point, out->x.count);
    for (size_t i = 0; out->pixels && i < out->x.count; i++) {
        /* Keep DRIF's order of operations. Another order rounds differently, which moves pixels. */
        const double first = out->x.values[i] * 0.001 * FIELD_CENTIMETRES / 100;
        const double second =
            (out->z.values[i] * -0.001 * FIELD_CENTIMETRES + FIELD_CENTIMETRES) / 100;
        out->pixels[i] = (point){point_saturate(first * env->options->scale),
                                 point_saturate(second * env->options->scale)};
    }
    return out->pixels ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* Returns the index of the curve's point that is nearest to (x, z). In a tie, the first wins. */
static size_t first_nearest(const curve *line, double x, double z)
{
    size_t nearest = 0;
    double min_distance = INFINITY;
    for (size_t i = 0; i < line->x.count; i++) {
        const double across = x - line->x.values[i], along = z - line->z.values[i];
        const double distance = sqrt(across * across + along * along);
        if (distance < min_distance) {
            min_distance = distance;
            nearest = i;
        }
    }
    return nearest;
}

static navpack_status clean_text(const value *item, source *corpus, const char **out,
                                 navpack_error *error)
{
    TRY(value_text(item, out, error));
    char *spaced = arena_string(&corpus->scratch, *out);
    if (!spaced)
        return FAIL_MEMORY(error);
    for (char *letter = spaced; *letter; letter++)
        *letter =
            (char)((uint8_t)*letter < 0x80 && unicode_is_punctuation((uint8_t)*letter) ? ' '
                                                                                       : *letter);
    buffer lower = {0};
    unicode_put_lower(&lower, utf8_trim(span_of(spaced)));
    *out = lower.failed ? NULL : arena_string(&corpus->memory, buffer_text(&lower));
    buffer_free(&lower);
    return *out ? NAVPACK_OK : FAIL_MEMORY(error);
}

navpack_status drif_read_instructions(source *corpus, const value *entry, annotation *out,
                                      navpack_error *error)
{
    const value *texts, *moves;
    numbers x, z;
    TRY(value_require(entry, "instructions", &texts, error));
    TRY_AT(value_expect(texts, VALUE_LIST, error), error, "\"instructions\"");
    TRY(read_numbers(entry, "end_x", &corpus->scratch, &x, error));
    TRY(read_numbers(entry, "end_z", &corpus->scratch, &z, error));
    TRY(value_member(entry, "moves", &moves, error));
    if (MIN(x.count, z.count) < texts->count)
        return FAIL_DATA(error,
                         "there are %zu instructions, but only %zu ends in \"end_x\" and \"end_z\"",
                         texts->count, MIN(x.count, z.count));
    const bool moved = moves && moves->count > 0;
    const double origin = moved ? MOVES_ORIGIN : 0, factor = moved ? MOVES_FACTOR : 1;
    curve_instruction *list = ARENA_NEW(&corpus->memory, curve_instruction, texts->count);
    for (size_t i = 0; list && i < texts->count; i++) {
        TRY_AT(clean_text(texts->items[i], corpus, &list[i].text, error), error,
               "\"instructions\": item %zu", i + 1);
        list[i].end_x = (x.values[i] - origin) * factor;
        list[i].end_z = (z.values[i] - origin) * factor;
    }
    out->instructions = list;
    out->instruction_count = texts->count;
    return list ? NAVPACK_OK : FAIL_MEMORY(error);
}

/* Appends the segment that `length` consecutive pieces make, unless it is too short. `number` is
 * its "seg_idx". */
static navpack_status add_segment(environment *env, const curve *line, const piece *pieces,
                                  size_t first, size_t length, size_t number, navpack_error *error)
{
    const size_t start = first > 0 ? pieces[first - 1].end : 0,
                 end = pieces[first + length - 1].end;
    if (end < start + MIN_STEPS)
        return NAVPACK_OK;
    segment part = {
        .instruction = pieces[first].text,
        .path = {line->pixels + start, (end - start + 1) * sizeof(point)},
        .meta = {(int64_t)env->entry->repeat, (int64_t)number, (int64_t)start, (int64_t)end},
        .has_meta = {true, true, true, true},
    };
    for (size_t i = 1; part.instruction && i < length; i++)
        part.instruction =
            arena_format(env->memory, "%s %s", part.instruction, pieces[first + i].text);
    buffer_append(&env->segments, &part, sizeof part);
    return part.instruction ? buffer_status(&env->segments, error) : FAIL_MEMORY(error);
}

navpack_status drif_read_curve(environment *env, const char *path, navpack_error *error)
{
    const value *root;
    curve line;
    const curve_instruction *given = env->entry->instructions;
    const size_t count = env->entry->instruction_count;
    size_t number = 0;
    TRY(json_read_file(path, env->memory, &root, error));
    TRY_AT(read_curve(env, root, &line, error), error, "%s", path);
    TRY(drif_check_annotation(env, PART_INSTRUCTIONS, error));
    piece *pieces = ARENA_NEW(env->memory, piece, count);
    if (!pieces)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        pieces[i] = (piece){given[i].text, first_nearest(&line, given[i].end_x, given[i].end_z)};
    for (size_t length = 1; length <= MIN((size_t)env->options->merge_segments, count); length++) {
        for (size_t first = 0; first + length <= count; first++)
            TRY(add_segment(env, &line, pieces, first, length, number++, error));
    }
    return NAVPACK_OK;
}
