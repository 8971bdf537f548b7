/* A rollout is a list of steps, or a list of lists of steps. Every step of a segment repeats the
 * segment's instruction and path. */
#include "source/drif/rollout.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/limits.h"
#include "codec/ndarray.h"
#include "source/drif/steps.h"
#include "source/path.h"

typedef struct rollout {
    environment *env;
    const pickle *file; /* NULL for JSON */
    hash_map
        segment_numbers; /* each segment's number, from 1, by the digest of its text and path */
    buffer points;
    buffer log;     /* of logged_step; only with --steps */
    size_t part;    /* the number of the current inner list, from 1; or 0 outside one */
    size_t segment; /* the number of the current step's segment, from 1 */
    size_t steps;   /* how many have been read */
    size_t bytes;   /* of instructions and paths so far, for LIMIT_ROLLOUT_BYTES */
    /* The previous step's values. In a pickle, the steps of a segment often share these objects, so
     * equal pointers save reading them again. */
    const value *last_instruction;
    const value *last_path;
    navpack_error *error;
} rollout;

/* Looks for a key in the step, and then under its "metadata", where DRIF's 2018 release keeps most
 * keys. */
static navpack_status step_member(const rollout *run, const value *step, const char *key,
                                  const value **out)
{
    const value *nested = NULL;
    TRY(value_member(step, key, out, run->error));
    if (!*out)
        TRY(value_member(step, "metadata", &nested, run->error));
    if (value_is(nested, VALUE_DICT))
        TRY(value_member(nested, key, out, run->error));
    TRY_AT(ndarray_simplify(run->file, *out, run->error), run->error, "\"%s\"", key);
    return NAVPACK_OK;
}

static navpack_status step_integer(const rollout *run, const value *step, const char *key,
                                   int64_t *out, bool *present)
{
    const value *member;
    TRY(step_member(run, step, key, &member));
    *present = member != NULL;
    if (member)
        TRY_AT(value_integer(member, out, run->error), run->error, "\"%s\"", key);
    return NAVPACK_OK;
}

static navpack_status check_environment(const rollout *run, const value *step)
{
    int64_t number;
    bool present;
    TRY(step_integer(run, step, "env_id", &number, &present));
    if (present && number != run->env->entry->number)
        return FAIL_DATA(run->error, "\"env_id\" is %" PRId64 ", expected %" PRId64, number,
                         run->env->entry->number);
    return NAVPACK_OK;
}

static navpack_status add_segment(rollout *run, const value *step, const char *instruction)
{
    environment *env = run->env;
    segment part = {.instruction = instruction, .path.size = run->points.size};
    part.path.data = arena_copy(env->memory, run->points.data, run->points.size);
    for (size_t key = 0; key < META_KEYS; key++)
        TRY(step_integer(run, step, drif_meta_keys[key], &part.meta[key], &part.has_meta[key]));
    buffer_append(&env->segments, &part, sizeof part);
    return part.path.data ? buffer_status(&env->segments, run->error) : FAIL_MEMORY(run->error);
}

/* Reads "seg_path" into `points`. None is an empty path, but a missing key is an error. */
static navpack_status read_path(rollout *run, const value *step, const value *path)
{
    const bool is_none =
        value_find(step, "seg_path") || value_find(value_find(step, "metadata"), "seg_path");
    buffer_clear(&run->points);
    if (!path)
        return is_none ? NAVPACK_OK : FAIL_DATA(run->error, "\"seg_path\" is missing");
    TRY_AT(path_read(run->file, path, run->env->options->scale, &run->points, run->error),
           run->error, "\"seg_path\"");
    return NAVPACK_OK;
}

/* Sets `segment` to the step's segment, and adds that segment if it is new. A segment is identified
 * by its instruction and its path, or with --compat by its instruction alone. */
static navpack_status find_segment(rollout *run, const value *step, const char *instruction,
                                   const value *path)
{
    const bool by_path = !run->env->corpus->options.compat;
    if (by_path)
        TRY(read_path(run, step, path));
    const span parts[] = {{instruction, strlen(instruction) + 1}, buffer_span(&run->points)};
    /* Steps can share their values, so without this limit a small pickle could take very long to
     * read. */
    run->bytes += parts[0].size + parts[1].size;
    if (run->bytes > LIMIT_ROLLOUT_BYTES)
        return FAIL_DATA(run->error, "its steps' text and paths pass the limit of %zu bytes",
                         LIMIT_ROLLOUT_BYTES);
    const digest identity = digest_of_parts(parts, by_path ? 2 : 1);
    uint32_t *number = hash_map_put(&run->segment_numbers, &identity, sizeof identity);
    if (!number)
        return FAIL_MEMORY(run->error);
    if (*number == 0) {
        if (!by_path)
            TRY(read_path(run, step, path));
        TRY(add_segment(run, step, instruction));
        *number = (uint32_t)BUFFER_COUNT(&run->env->segments, segment);
    }
    run->segment = *number;
    return NAVPACK_OK;
}

static navpack_status log_step(rollout *run, const value *step)
{
    logged_step entry = {.number = run->steps, .segment = run->segment, .part = run->part};
    for (size_t key = 0; key < STEP_KEYS; key++)
        TRY(step_member(run, step, drif_step_keys[key], &entry.members[key]));
    buffer_append(&run->log, &entry, sizeof entry);
    return buffer_status(&run->log, run->error);
}

static int by_segment(const void *first, const void *second)
{
    const logged_step *a = first, *b = second;
    return a->segment != b->segment ? (a->segment > b->segment) - (a->segment < b->segment)
                                    : (a->number > b->number) - (a->number < b->number);
}

/* Groups the logged steps by segment, and makes each segment's step arrays. */
static navpack_status assign_steps_to_segments(rollout *run)
{
    const environment *env = run->env;
    logged_step *log = BUFFER_ITEMS(&run->log, logged_step);
    const size_t count = BUFFER_COUNT(&run->log, logged_step);
    if (count > 0)
        qsort(log, count, sizeof *log, by_segment);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && log[end].segment == log[first].segment)
            end++;
        TRY(drif_steps(run->file, env->memory, log + first, end - first, env->options->step_frames,
                       &BUFFER_ITEMS(&env->segments, segment)[log[first].segment - 1].steps,
                       run->error));
    }
    return NAVPACK_OK;
}

static navpack_status read_step(rollout *run, const value *step)
{
    const value *instruction, *path;
    const char *text;
    if (++run->steps > LIMIT_ROLLOUT_STEPS)
        return FAIL_DATA(run->error, "the limit is %zu steps", LIMIT_ROLLOUT_STEPS);
    TRY(check_environment(run, step));
    TRY(step_member(run, step, "instruction", &instruction));
    TRY(step_member(run, step, "seg_path", &path));
    if (!instruction)
        return FAIL_DATA(run->error, "\"instruction\" is missing");
    if (instruction != run->last_instruction || path != run->last_path) {
        TRY_AT(value_text(instruction, &text, run->error), run->error, "\"instruction\"");
        TRY(find_segment(run, step, text, path));
    }
    run->last_instruction = instruction;
    run->last_path = path;
    return run->env->options->steps ? log_step(run, step) : NAVPACK_OK;
}

static navpack_status read_steps(rollout *run, const value *list)
{
    if (!value_is(list, VALUE_LIST))
        return FAIL_DATA(run->error, "expected a list of steps, found %s", value_describe(list));
    for (size_t i = 0; i < list->count; i++) {
        const value *item = list->items[i];
        run->part = item->kind == VALUE_LIST ? i + 1 : 0;
        if (item->kind != VALUE_LIST)
            TRY_AT(read_step(run, item), run->error, "step %zu", i + 1);
        for (size_t j = 0; item->kind == VALUE_LIST && j < item->count; j++)
            TRY_AT(read_step(run, item->items[j]), run->error, "segment %zu, step %zu", i + 1,
                   j + 1);
    }
    return assign_steps_to_segments(run);
}

static navpack_status read_pickled(rollout *run, const char *path, stream *in)
{
    const value *root;
    TRY(stream_open(in, path, run->error));
    TRY_AT(pickle_load(run->file, &root, run->error), run->error, "%s", path);
    TRY_AT(read_steps(run, root), run->error, "%s", path);
    return NAVPACK_OK;
}

static navpack_status read_json(rollout *run, const char *path)
{
    const value *root;
    TRY(json_read_file(path, run->env->memory, &root, run->error));
    TRY_AT(read_steps(run, root), run->error, "%s", path);
    return NAVPACK_OK;
}

navpack_status drif_read_rollout(environment *env, const char *path, navpack_error *error)
{
    stream in = {.fd = -1};
    const pickle file = {&in, env->memory};
    const bool is_json = file_has_suffix(path, ".json");
    rollout run = {.env = env, .file = is_json ? NULL : &file, .error = error};
    const navpack_status status = is_json ? read_json(&run, path) : read_pickled(&run, path, &in);
    stream_close(&in);
    buffer_free(&run.log);
    buffer_free(&run.points);
    hash_map_free(&run.segment_numbers);
    return status;
}
