/* The kind of corpus for DRIF workspaces. Their annotation files list environments, each of which
 * has a map and a rollout. */
#include <inttypes.h>
#include <math.h>

#include "codec/json_write.h"
#include "pack/split_name.h"
#include "raster/mask.h"
#include "source/drif/annotations.h"
#include "source/drif/curves.h"
#include "source/drif/headings.h"
#include "source/drif/rollout.h"
#include "source/finder.h"
#include "source/registry.h"

#define ROLLOUT_PREFIX "supervised_train_data_env_"
/* A path is straight if the distance between its ends is at least this fraction of its length. */
#define STRAIGHT_FRACTION 0.95

#define SKIP_MISSING_ROLLOUT "missing_rollout"
#define SKIP_MISSING_CURVE "missing_curve"
#define SKIP_EMPTY_ROLLOUT "empty_rollout"

const char *const drif_meta_keys[META_KEYS] = {"set_idx", "seg_idx", "start_idx", "end_idx"};

/* The width of DRIF's field, in metres and in the units of its curves. */
#define FIELD_METRES 4.7
#define FIELD_CURVE_UNITS 1000.0

#define AT(member) offsetof(drif_options, member)

_Static_assert(sizeof(drif_options) <= KIND_OPTION_BYTES, "the options must fit in kind_options");

// clang-format off
static const option option_table[] = {
    {"scale", OPTION_REAL, OPTION_RECORDED, AT(scale), "X", NULL,
     .help = "pixels per metre (default: 100 x image-size / 512)"},
    {"annotation-set", OPTION_TEXT, OPTION_RECORDED, AT(annotation_set), "N", "6000",
     .help = "read configs/SPLIT_annotations_N.json"},
    {"rollouts", OPTION_TEXT, OPTION_RECORDED, AT(rollouts), "NAME", "simulator_basic",
     .help = "read rollouts from data/NAME/"},
    {"env-images", OPTION_TEXT, OPTION_RECORDED, AT(env_images), "NAME", "simulator",
     .help = "read maps from configs/env_img/NAME/"},
    {"steps", OPTION_FLAG, OPTION_RECORDED, AT(steps), NULL, NULL,
     .help = "keep each sample's states, actions, rewards and dones"},
    {"step-frames", OPTION_FLAG, OPTION_RECORDED, AT(step_frames), NULL, NULL,
     .help = "like --steps, and keep the camera frames too"},
    {"curves", OPTION_FLAG, OPTION_RECORDED, AT(curves), NULL, NULL,
     .help = "take segments from the annotations and curves, with no rollouts"},
    {"merge-segments", OPTION_INTEGER, OPTION_RECORDED, AT(merge_segments), "N", "1",
     "with --curves, add a sample for every 2 to N segments in a row", .min = 1, .max = 64},
    {0},
};
// clang-format on

static void complete_options(void *kind_values, const source_options *common)
{
    drif_options *options = kind_values;
    options->scale_given = options->scale != 0;
    if (!options->scale_given)
        options->scale = 100.0 * (double)common->image_size / 512;
    options->steps |= options->step_frames;
}

/* The default scale is the reference script's, which draws paths 8% smaller than DRIF does. */
static void suggest_scale(source *corpus)
{
    const drif_options *options = corpus->own_options;
    const int64_t size = corpus->options.image_size;
    buffer *out = &corpus->suggestions;
    if (options->scale_given || corpus->options.compat)
        return;
    buffer_format(out, "--scale %.2f is DRIF's own", (double)size / FIELD_METRES);
    if (size != 512)
        buffer_format(out, " at this size, as --scale %.2f is at 512 pixels", 512 / FIELD_METRES);
    buffer_put(out, "; the default, which is the reference script's, draws paths 8% smaller");
    buffer_put_char(out, '\0');
}

static void advise_on_units(double max_coordinate, const source_options *common, buffer *out)
{
    if (max_coordinate > 10 * FIELD_METRES && max_coordinate < 1.5 * FIELD_CURVE_UNITS)
        buffer_format(
            out,
            "if those are curve units, 0 to 1000, as in DRIF's release of 2018, set --scale %g",
            (double)common->image_size / FIELD_CURVE_UNITS);
    else
        buffer_put(out, "set --scale to the pixels in one unit");
}

/* Accepts only the first entry for each id. A repeated id has instructions of its own, but the same
 * rollout, so it would give the same samples again. */
static navpack_status filter(source *corpus, const source_input *input, bool *wanted,
                             navpack_error *error)
{
    const annotation *entry;
    TRY(drif_annotation_of(corpus, input, &entry, error));
    *wanted = entry->repeat == 0;
    return NAVPACK_OK;
}

/* Returns the path of a file in the workspace. Returns NULL if `name` is NULL, the path is too
 * long, or memory runs out. */
static const char *locate(const environment *env, const char *name)
{
    file_path path;
    if (!name || file_path_join(&path, env->corpus->root, name, NULL) != NAVPACK_OK)
        return NULL;
    return arena_string(env->memory, path.text);
}

/* Returns the path of the pickled rollout, or of its JSON form if only that exists. */
static const char *locate_rollout(const environment *env, sink *to)
{
    const char *folder = env->options->rollouts;
    const char *pickled = locate(
        env, arena_format(env->memory, "data/%s/" ROLLOUT_PREFIX "%s", folder, env->entry->id));
    if (!pickled || sink_file_exists(to, pickled))
        return pickled;
    const char *json = arena_format(env->memory, "%s.json", pickled);
    return !json || sink_file_exists(to, json) ? json : pickled;
}

/* Returns the path of the curve that the annotators drew, or of the generated curve if there is no
 * such file. */
static const char *locate_curve(const environment *env, sink *to)
{
    const char *drawn =
        locate(env, arena_format(env->memory, "configs/anno_paths/anno_curve_%" PRId64 ".json",
                                 env->entry->number));
    if (!drawn || sink_file_exists(to, drawn))
        return drawn;
    return locate(env, arena_format(env->memory, "configs/paths/random_curve_%" PRId64 ".json",
                                    env->entry->number));
}

static const char *meta_of(const environment *env, const segment *part)
{
    buffer text = {0};
    json_writer json = {.out = &text};
    json_open(&json, NULL, '{');
    json_integer(&json, "env_id", env->entry->number);
    for (size_t key = 0; key < META_KEYS; key++) {
        if (part->has_meta[key])
            json_integer(&json, drif_meta_keys[key], part->meta[key]);
        else
            json_text(&json, drif_meta_keys[key], NULL);
    }
    json_close(&json, '}');
    const char *meta = text.failed ? NULL : arena_string(env->memory, text.data);
    buffer_free(&text);
    return meta;
}

static double distance(const point *a, const point *b)
{
    return hypot(a->row - b->row, a->column - b->column);
}

/* DRIF has no task types, so a demonstration is tagged with the shape of its path. */
static span shape_tag(span path)
{
    const point *first = path.data, *last = first + path.size / sizeof *first - 1;
    double length = 0;
    for (const point *current = first; current < last; current++)
        length += distance(current, current + 1);
    const char *tag = distance(first, last) >= STRAIGHT_FRACTION * length ? "straight" : "curved";
    return (span){tag, strlen(tag) + 1};
}

/* The points are scaled as if the map filled the square canvas. If the map is padded instead, this
 * shrinks the points with it, and adjusts the heading. */
static navpack_status follow_map(const environment *env, sample *item, float *heading,
                                 navpack_error *error)
{
    const source_options *options = &env->corpus->options;
    const int size = (int)options->image_size;
    item->corner = map_fit_corner((map_fit)options->fit, (double)item->map->tiles.width,
                                  (double)item->map->tiles.height, size);
    if (item->corner.row == item->corner.column)
        return NAVPACK_OK;
    const affine shrink = affine_scaling(item->corner.row / size, item->corner.column / size);
    point *points = (point *)(void *)arena_copy(env->memory, item->path.data, item->path.size);
    if (!points)
        return FAIL_MEMORY(error);
    for (point *current = points; current < points + item->path.size / sizeof *current; current++)
        *current = affine_apply(&shrink, current->row, current->column);
    item->path.data = points;
    item->to_pixels = affine_then(&item->to_pixels, &shrink);
    *heading = wrap_angle(affine_apply_to_angle(&shrink, *heading));
    return NAVPACK_OK;
}

/* Adds a sample for each segment. `origin` is the path of the rollout or curve file. */
static navpack_status emit_segments(const environment *env, const char *origin,
                                    const char *map_path, sink *to, navpack_error *error)
{
    const double scale = env->options->scale;
    stored_map map;
    sample item = {
        .id = env->entry->id, .numbered = true, .map_name = source_relative(env->corpus, map_path)};
    for (size_t i = 0; i < BUFFER_COUNT(&env->segments, segment); i++) {
        const segment *part = &BUFFER_ITEMS(&env->segments, segment)[i];
        if (part->path.size == 0) {
            const char *detail = arena_format(env->memory, "%s: segment %zu", origin, i + 1);
            TRY(detail ? to->skip(to, SKIP_EMPTY_PATH, detail, error) : FAIL_MEMORY(error));
            continue;
        }
        if (!item.map && !env->corpus->without_maps) {
            TRY(to->store_map(to, map_path, &map, error));
            item.map = &map;
        }
        item.instruction = part->instruction;
        item.path = part->path;
        item.steps = part->steps;
        if (env->options->steps)
            item.cells[FIELD_TAGS] = shape_tag(part->path);
        const float *given = drif_heading(env, part);
        float heading = given ? *given : NAN;
        item.cells[FIELD_HEADING] = (span){given ? &heading : NULL, sizeof heading};
        item.to_pixels = affine_scaling(scale, scale);
        if (item.map)
            TRY(follow_map(env, &item, &heading, error));
        const char *meta = meta_of(env, part);
        if (!meta)
            return FAIL_MEMORY(error);
        item.cells[FIELD_META] = span_of(meta);
        TRY(to->add(to, &item, error));
    }
    return NAVPACK_OK;
}

static navpack_status load_environment(environment *env, sink *to, navpack_error *error)
{
    const source *corpus = env->corpus;
    const bool curves = env->options->curves;
    TRY(drif_annotation_of(corpus, env->input, &env->entry, error));
    TRY(drif_check_annotation(env, PART_JSON, error));
    TRY(drif_check_annotation(env, PART_ID, error));
    to->label = env->entry->id;
    TRY(drif_check_annotation(env, PART_HEADINGS, error));
    const char *origin = curves ? locate_curve(env, to) : locate_rollout(env, to);
    const char *map = locate(env, arena_format(env->memory, "configs/env_img/%s/%s.png",
                                               env->options->env_images, env->entry->id));
    if (!origin || !map)
        return FAIL_MEMORY(error);
    if (!sink_file_exists(to, origin))
        return to->skip(to, curves ? SKIP_MISSING_CURVE : SKIP_MISSING_ROLLOUT, origin, error);
    if (!corpus->without_maps && !sink_file_exists(to, map))
        return to->skip(to, SKIP_MISSING_MAP, map, error);
    TRY(source_classify_failure(
        origin, (curves ? drif_read_curve : drif_read_rollout)(env, origin, error), error));
    if (env->segments.size == 0)
        return to->skip(to, curves ? SKIP_EMPTY_PATH : SKIP_EMPTY_ROLLOUT, origin, error);
    return emit_segments(env, origin, map, to, error);
}

static navpack_status load(const source *corpus, const source_input *input, arena *memory, sink *to,
                           navpack_error *error)
{
    environment env = {
        .corpus = corpus, .options = corpus->own_options, .input = input, .memory = memory};
    const navpack_status status = load_environment(&env, to, error);
    buffer_free(&env.segments);
    return status;
}

static bool has_folder(const char *workspace, const char *name)
{
    file_path path;
    return file_path_join(&path, workspace, name, NULL) == NAVPACK_OK &&
           file_kind_of(path.text) == FILE_FOLDER;
}

static navpack_status stop_at_annotations(const char *path, void *context, navpack_error *error)
{
    (void)context, (void)error;
    return strstr(file_base_name(path), "_annotations_") ? NAVPACK_END : NAVPACK_OK;
}

static bool recognizes(const char *folder)
{
    file_path configs;
    return has_folder(folder, "configs/env_img") || has_folder(folder, "configs/paths") ||
           (has_folder(folder, "configs") &&
            file_path_join(&configs, folder, "configs", NULL) == NAVPACK_OK &&
            finder_list(configs.text, stop_at_annotations, NULL, NULL) != NAVPACK_OK);
}

/* Sets the corpus's `search_hint` and `without_maps`. */
static navpack_status describe_search(source *corpus, navpack_error *error)
{
    const drif_options *options = corpus->own_options;
    arena *memory = &corpus->memory;
    const bool has_curves =
        has_folder(corpus->root, "configs/paths") || has_folder(corpus->root, "configs/anno_paths");
    const char *maps = arena_format(memory, "configs/env_img/%s", options->env_images);
    const char *paths =
        options->curves
            ? "configs/anno_paths/anno_curve_ID.json or configs/paths/random_curve_ID.json"
            : arena_format(memory, "data/%s/" ROLLOUT_PREFIX "ID (--rollouts)", options->rollouts);
    if (!maps || !paths)
        return FAIL_MEMORY(error);
    corpus->search_hint =
        arena_format(memory,
                     "; for each id of configs/SPLIT_annotations_%s.json, looked for %s and "
                     "%s/ID.png (--env-images)%s",
                     options->annotation_set, paths, maps,
                     has_curves && !options->curves
                         ? "; the workspace has curves, so use --curves to build without rollouts"
                         : "");
    corpus->without_maps = options->curves && !has_folder(corpus->root, maps);
    if (corpus->without_maps)
        source_warn(corpus, "there is no folder %s (--env-images), so the pack has no maps", maps);
    return corpus->search_hint ? NAVPACK_OK : FAIL_MEMORY(error);
}

static navpack_status open_workspace(source *corpus, const char *folder, navpack_error *error)
{
    const drif_options *options = corpus->own_options;
    const char *set = options->annotation_set;
    if (options->merge_segments > 1 && !options->curves)
        return FAIL_USAGE(error, "--merge-segments needs --curves: a rollout's segments are fixed");
    if (options->steps && options->curves)
        return FAIL_USAGE(error, "--steps needs rollouts, so it cannot be used with --curves");
    corpus->root = folder;
    corpus->filtered = !corpus->options.compat && !options->curves;
    corpus->limit_per_file = true;
    for (size_t i = 0; i < STANDARD_SPLITS; i++) {
        file_path name, path;
        TRY(file_path_format(&name, error, "configs/%s_annotations_%s.json", standard_splits[i],
                             set));
        TRY(file_path_join(&path, folder, name.text, error));
        if (file_kind_of(path.text) != FILE_ABSENT)
            TRY(source_add_file(
                corpus, (source_file){.path = path.text, .split = standard_splits[i]}, error));
    }
    if (corpus->file_count == 0)
        return FAIL(error, NAVPACK_ERROR_NOT_FOUND,
                    "%s: found no configs/train_annotations_%s.json, nor one for dev or test; "
                    "--annotation-set picks another number",
                    folder, set);
    suggest_scale(corpus);
    TRY(drif_read_annotations(corpus, error));
    return describe_search(corpus, error);
}

static void close_workspace(source *corpus)
{
    drif_workspace *workspace = corpus->state;
    for (size_t i = 0; i < STANDARD_SPLITS; i++)
        buffer_free(&workspace->annotations[i]);
    hash_map_free(&workspace->id_counts);
    hash_map_free(&workspace->heading_offsets);
    buffer_free(&workspace->headings);
}

static const char *advise(const value *entry)
{
    return value_find(entry, "instructions")
               ? "if this is a DRIF annotation file, name its workspace's folder"
               : NULL;
}

const source_kind drif_kind = {
    .name = "drif",
    .plural = "DRIF workspaces",
    .description = "a DRIF workspace (configs/train_annotations_6000.json)",

    .expects_standard_splits = true,
    .skip_reasons =
        (const char *const[]){SKIP_MISSING_ROLLOUT, SKIP_MISSING_CURVE, SKIP_MISSING_MAP,
                              SKIP_EMPTY_ROLLOUT, SKIP_EMPTY_PATH, NULL},
    .options = option_table,
    .complete_options = complete_options,
    .recognizes = recognizes,
    .advise = advise,
    .advise_on_units = advise_on_units,
    .open = open_workspace,
    .close = close_workspace,
    .state_size = sizeof(drif_workspace),
    .filter = filter,
    .load = load,
    .inputs_per_task = 1,
};
