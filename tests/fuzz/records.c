/* The input is a file of records, followed as far as tokens and masks. No image is opened. */
#include <math.h>

#include "codec/utf8.h"
#include "harness.h"
#include "raster/mask.h"
#include "source/source.h"
#include "text/tokenizer.h"

enum { SIDE = 70 };

static void check_text(const char *text)
{
    fuzz_expect(!text || utf8_check(span_of(text), NULL) == NAVPACK_OK, "text is UTF-8");
}

static void check_meta(const char *meta)
{
    arena memory = {0};
    const value *root;
    fuzz_expect(!meta || json_parse(span_of(meta), JSON_START, &memory, &root, NULL) == NAVPACK_OK,
                "meta is JSON");
    arena_free(&memory);
}

static void tokenize(const char *instruction, bool compat)
{
    const tokenizer rules = {.compat = compat};
    buffer clean = {0}, words = {0};
    tokenizer_clean(&rules, span_of(instruction), &clean);
    tokenizer_split(&rules, buffer_span(&clean), &words);
    check_text(buffer_text(&clean));
    buffer_free(&clean);
    buffer_free(&words);
}

static navpack_status draw(span path, bool compat, navpack_error *error)
{
    const mask_style style = {.size = SIDE, .width = 2, .compat = compat, .connect = true};
    const point *points = path.data;
    buffer canvas = {0}, runs = {0};
    for (size_t i = 0; i < path.size / sizeof *points; i++)
        fuzz_expect(isfinite(points[i].row) && isfinite(points[i].column), "points are finite");
    const navpack_status status = mask_draw(&style, path, &canvas, &runs, error);
    fuzz_expect(mask_runs_pixels(buffer_span(&runs)) <= (size_t)SIDE * SIDE, "a mask fits");
    buffer_free(&canvas);
    buffer_free(&runs);
    return status;
}

static navpack_status add(sink *to, const sample *item, navpack_error *error)
{
    const bool compat = strlen(item->instruction) % 2;
    fuzz_expect(*to->split && !strpbrk(to->split, "./\\"), "a split's name is no path");
    check_text(item->id);
    check_text(item->instruction);
    check_text(item->map_name);
    check_meta(item->cells[FIELD_META].size ? item->cells[FIELD_META].data : NULL);
    fuzz_touch(item->cells[FIELD_TAGS]);
    tokenize(item->instruction, compat);
    return draw(item->path, compat, error);
}

static navpack_status store_map(sink *to, const char *path, stored_map *out, navpack_error *error)
{
    (void)to, (void)path, (void)error;
    *out = (stored_map){.tiles = {.height = 200, .width = 300}};
    return NAVPACK_OK;
}

static navpack_status store_layer(sink *to, const navpack_layer *given, stored_map *out,
                                  navpack_error *error)
{
    check_text(given->name);
    return store_map(to, given->path, out, error);
}

static navpack_status skip(sink *to, const char *reason, const char *detail, navpack_error *error)
{
    (void)to, (void)reason, (void)error;
    check_text(detail);
    return NAVPACK_OK;
}

/* Goes on after a bad record, as --skip-bad does. */
static navpack_status load_all(source *corpus, arena *memory, navpack_error *error)
{
    sink to = {.store_map = store_map, .store_layer = store_layer, .add = add, .skip = skip};
    for (navpack_status worst = NAVPACK_OK;; arena_reset(memory)) {
        source_input input;
        const navpack_status status = source_next(corpus, &input, error);
        if (status != NAVPACK_OK)
            return status == NAVPACK_END ? worst : status;
        TRY(source_copy_input(&input, memory, error));
        if (source_load(corpus, &input, memory, &to, error) != NAVPACK_OK)
            worst = error->code;
    }
}

navpack_status fuzz_one(span input, navpack_error *error)
{
    const source_options options = {.read_limit = input.size % 4 ? -1 : 3,
                                    .image_size = SIDE,
                                    .fit = (int64_t)(input.size % 3)};
    source corpus;
    arena memory = {0};
    fuzz_write("records", input);
    fuzz_write("layer.png", span_of(""));
    navpack_status status = source_open(&corpus, "records", &options, error);
    if (status == NAVPACK_OK)
        status = load_all(&corpus, &memory, error);
    source_close(&corpus);
    arena_free(&memory);
    return status;
}
