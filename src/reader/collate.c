/* The only possible failure here is running out of memory, so each collator returns a bool. */
#include "reader/collate.h"

#include "route/panorama.h"
#include "text/string_list.h"

static const field *field_of(const batch_draft *draft, const output *tensor)
{
    return &draft->context->config->samples->schema->fields[tensor->field];
}

static span cell_of(const batch_draft *draft, const output *tensor, size_t row)
{
    return draft->rows[row].cells[tensor->field];
}

/* A tensor with one element for each sample. `widen` gives it more dimensions. */
static navpack_tensor form_of(const batch_draft *draft, const output *tensor, navpack_dtype dtype)
{
    return (navpack_tensor){tensor->name, NULL, dtype, 1, {(int64_t)draft->row_count}};
}

static navpack_tensor widen(navpack_tensor form, size_t size)
{
    form.shape[form.ndim++] = (int64_t)size;
    return form;
}

/* Adds a tensor to the batch, with room for `extra` bytes after its elements. Returns its data, or
 * NULL. */
static void *add(const batch_draft *draft, navpack_tensor form, size_t extra)
{
    const size_t bytes = batch_tensor_bytes(&form, 0);
    tensor_buffer *memory =
        tensor_buffer_take(draft->context->buffers, bytes + MIN(extra, SIZE_MAX - bytes));
    return memory ? batch_add(draft->batch, &form, memory) : NULL;
}

/* The number of words, tokens, points or other rows in a cell. */
static size_t count_rows(const field *column, span cell)
{
    const bool strings = column->role == ROLE_WORDS || column->role == ROLE_NAMES;
    return strings ? string_list_count(cell) : cell.size / field_row_bytes(column);
}

static size_t max_rows(const batch_draft *draft, size_t id)
{
    const field *column = &draft->context->config->samples->schema->fields[id];
    size_t longest = 0;
    for (size_t row = 0; row < draft->row_count; row++) {
        const size_t rows = count_rows(column, draft->rows[row].cells[id]);
        longest = MAX(longest, rows);
    }
    return longest;
}

static size_t token_width(const batch_draft *draft)
{
    const navpack_reader_options *options = &draft->context->config->options;
    const size_t longest = max_rows(draft, FIELD_TOKEN_IDS);
    return options->pad == NAVPACK_PAD_MAX ? MAX((size_t)options->max_len, longest) : longest;
}

/* Words are padded to the width of the tokens, which with WordPiece is the larger. */
static size_t word_width(const batch_draft *draft, const output *tensor)
{
    const size_t longest = max_rows(draft, tensor->field), tokens = token_width(draft);
    return MAX(longest, tokens);
}

static size_t text_bytes(const batch_draft *draft, const output *tensor)
{
    size_t bytes = 0;
    for (size_t row = 0; row < draft->row_count; row++)
        bytes += cell_of(draft, tensor, row).size + 1;
    return bytes;
}

/* Copies a cell and a NUL to `*store`, advances `*store`, and returns the copy. */
static span store_text(char **store, span cell)
{
    const span kept = {memcpy(*store, cell.data, cell.size), cell.size};
    (*store)[cell.size] = '\0';
    *store += cell.size + 1;
    return kept;
}

static bool collate_texts(const batch_draft *draft, const output *tensor)
{
    const char **texts =
        add(draft, form_of(draft, tensor, NAVPACK_STRING), text_bytes(draft, tensor));
    if (!texts)
        return false;
    char *store = (char *)(texts + draft->row_count);
    for (size_t row = 0; row < draft->row_count; row++)
        texts[row] = store_text(&store, cell_of(draft, tensor, row)).data;
    return true;
}

static bool collate_words(const batch_draft *draft, const output *tensor)
{
    const size_t width = word_width(draft, tensor);
    const char **words = add(draft, widen(form_of(draft, tensor, NAVPACK_STRING), width),
                             text_bytes(draft, tensor) + sizeof VOCABULARY_PADDING);
    if (!words)
        return false;
    char *store = (char *)(words + draft->row_count * width);
    const char *padding = store_text(&store, span_of(VOCABULARY_PADDING)).data;
    for (size_t row = 0; row < draft->row_count; row++) {
        const char **end = words + width;
        const span kept = store_text(&store, cell_of(draft, tensor, row));
        FOR_EACH_STRING (word, kept)
            *words++ = word;
        while (words < end)
            *words++ = padding;
    }
    return true;
}

static bool collate_tokens(const batch_draft *draft, const output *tensor)
{
    const size_t width = token_width(draft);
    const bool mask = tensor->kind == OUTPUT_ATTENTION_MASK;
    const int32_t padding = draft->context->config->samples->settings->tokenizer.padding_id;
    int64_t *out = add(draft, widen(form_of(draft, tensor, NAVPACK_INT64), width), 0);
    for (size_t row = 0; out && row < draft->row_count; row++) {
        const int32_t *tokens = cell_of(draft, tensor, row).data;
        const size_t length = cell_of(draft, tensor, row).size / sizeof *tokens;
        for (size_t i = 0; i < width; i++)
            *out++ = mask ? i < length : i < length ? tokens[i] : padding;
    }
    return out != NULL;
}

/* Adds a tensor in which each sample has room for the longest cell. Sets `*rows` to that cell's
 * number of rows. */
static void *add_padded(const batch_draft *draft, const output *tensor, navpack_dtype dtype,
                        size_t *rows)
{
    const field *column = field_of(draft, tensor);
    navpack_tensor form = form_of(draft, tensor, dtype);
    *rows = column->layout == LAYOUT_FIXED
                ? 1
                : MAX(max_rows(draft, tensor->field), draft->context->config->static_points);
    if (column->layout != LAYOUT_FIXED)
        form = widen(form, *rows);
    for (int axis = 0; axis < column->ndim; axis++)
        form = widen(form, (size_t)column->shape[axis]);
    return add(draft, form, 0);
}

static bool collate_numbers(const batch_draft *draft, const output *tensor)
{
    size_t rows;
    char *out = add_padded(draft, tensor, field_of(draft, tensor)->dtype, &rows);
    const size_t bytes = rows * field_row_bytes(field_of(draft, tensor));
    for (size_t row = 0; out && row < draft->row_count; row++, out += bytes) {
        const span cell = cell_of(draft, tensor, row);
        memcpy(out, cell.data, cell.size);
        memset(out + cell.size, field_of(draft, tensor)->role == ROLE_NODES ? -1 : 0,
               bytes - cell.size);
    }
    return out != NULL;
}

static bool collate_points(const batch_draft *draft, const output *tensor)
{
    size_t points;
    float *out = add_padded(draft, tensor, NAVPACK_FLOAT32, &points);
    for (size_t row = 0; out && row < draft->row_count; row++) {
        const double *coordinates = cell_of(draft, tensor, row).data;
        const size_t count = cell_of(draft, tensor, row).size / sizeof *coordinates;
        for (size_t i = 0; i < 2 * points; i++)
            *out++ = i < count ? (float)coordinates[i] : 0;
    }
    return out != NULL;
}

/* Returns the view that is nearest to the start's heading, or -1 if the sample has no heading. */
static int64_t start_view_of(const batch_row *row)
{
    const affine to_floor = affine_inverse(row->cells[FIELD_TRANSFORM].data);
    const float on_canvas = *(const float *)row->cells[FIELD_HEADING].data;
    const double heading = M_PI_2 - affine_apply_to_angle(&to_floor, on_canvas);
    if (!isfinite(heading))
        return -1;
    /* A pack rounds headings to float32. So one that was exactly between two views, such as 45
     * degrees, is restored before it is rounded to a view. */
    const double degrees = panorama_wrap_heading(heading) * (180 / M_PI);
    const double exact = fabs(degrees - round(degrees)) < 3e-5 ? round(degrees) : degrees;
    return panorama_nearest_view((camera){exact * (M_PI / 180), 0});
}

static int64_t integer_of(const batch_draft *draft, const output *tensor, size_t row)
{
    switch (tensor->kind) {
    case OUTPUT_INDEX: return (int64_t)draft->rows[row].origin.index;
    case OUTPUT_SOURCE: return (int64_t)draft->rows[row].origin.part;
    case OUTPUT_MAP_INDEX:
        return map_table_find(&draft->context->config->map_numbers,
                              *(const digest *)draft->rows[row].cells[FIELD_MAP].data);
    case OUTPUT_START_VIEW: return start_view_of(&draft->rows[row]);
    case OUTPUT_FIRST_STEP: return draft->rows[row].item.first_step;
    case OUTPUT_PATH_INDEX: return draft->rows[row].path_index;
    case OUTPUT_ROTATION: return draft->rows[row].change.turns;
    default: return (int64_t)count_rows(field_of(draft, tensor), cell_of(draft, tensor, row));
    }
}

static bool collate_integers(const batch_draft *draft, const output *tensor)
{
    int64_t *out = add(draft, form_of(draft, tensor, NAVPACK_INT64), 0);
    for (size_t row = 0; out && row < draft->row_count; row++)
        out[row] = integer_of(draft, tensor, row);
    return out != NULL;
}

static bool collate_flags(const batch_draft *draft, const output *tensor)
{
    bool *out = add(draft, form_of(draft, tensor, NAVPACK_BOOL), 0);
    for (size_t row = 0; out && row < draft->row_count; row++)
        out[row] =
            tensor->kind == OUTPUT_VALID ? draft->rows[row].valid : draft->rows[row].change.flipped;
    return out != NULL;
}

static bool collate_pad_mask(const batch_draft *draft, const output *tensor)
{
    bool *out =
        add(draft, widen(widen(form_of(draft, tensor, NAVPACK_BOOL), draft->step_width), 1), 0);
    for (size_t row = 0; out && row < draft->row_count; row++) {
        const index_item *item = &draft->rows[row].item;
        for (int64_t step = item->first_step; step < item->first_step + (int64_t)draft->step_width;
             step++)
            *out++ = step >= 0 && (uint64_t)step < item->steps;
    }
    return out != NULL;
}

static bool (*const collators[OUTPUT_KINDS])(const batch_draft *, const output *) = {
    [OUTPUT_NUMBERS] = collate_numbers,       [OUTPUT_POINTS] = collate_points,
    [OUTPUT_ROW_COUNT] = collate_integers,    [OUTPUT_TOKENS] = collate_tokens,
    [OUTPUT_ATTENTION_MASK] = collate_tokens, [OUTPUT_TEXT] = collate_texts,
    [OUTPUT_WORDS] = collate_words,           [OUTPUT_INDEX] = collate_integers,
    [OUTPUT_VALID] = collate_flags,           [OUTPUT_ROTATION] = collate_integers,
    [OUTPUT_FLIPPED] = collate_flags,         [OUTPUT_FIRST_STEP] = collate_integers,
    [OUTPUT_PAD_MASK] = collate_pad_mask,     [OUTPUT_PATH_INDEX] = collate_integers,
    [OUTPUT_SOURCE] = collate_integers,       [OUTPUT_MAP_INDEX] = collate_integers,
    [OUTPUT_START_VIEW] = collate_integers,
};

navpack_status collate(const batch_draft *draft, navpack_error *error)
{
    FOR_EACH_OUTPUT (tensor, &draft->context->config->outputs) {
        if (collators[tensor->kind] && !collators[tensor->kind](draft, tensor))
            return FAIL_MEMORY(error);
    }
    return NAVPACK_OK;
}
