/* Only memory can run out here, so each collator just says whether it succeeded. */
#include "reader/collate.h"

#include "text/string_list.h"

static const field *field_of(const batch_job *job, const output *tensor)
{
    return &job->context->config->samples->schema->fields[tensor->field];
}

static span cell_of(const batch_job *job, const output *tensor, size_t row)
{
    return job->rows[row].cells[tensor->field];
}

/* A tensor with one element for each sample. `widen` gives it more dimensions. */
static navpack_tensor form_of(const batch_job *job, const output *tensor, navpack_dtype dtype)
{
    return (navpack_tensor){tensor->name, NULL, dtype, 1, {(int64_t)job->row_count}};
}

static navpack_tensor widen(navpack_tensor form, size_t size)
{
    form.shape[form.ndim++] = (int64_t)size;
    return form;
}

/* With `extra` bytes after its elements. */
static void *add(const batch_job *job, navpack_tensor form, size_t extra)
{
    const size_t bytes = batch_tensor_bytes(&form, 0);
    tensor_buffer *memory =
        tensor_buffer_take(job->context->buffers, bytes + MIN(extra, SIZE_MAX - bytes));
    return memory ? batch_add(job->batch, &form, memory) : NULL;
}

/* The number of words, tokens, points or other rows in a cell. */
static size_t count_rows(const field *column, span cell)
{
    const bool strings = column->role == ROLE_WORDS || column->role == ROLE_NAMES;
    return strings ? string_list_count(cell) : cell.size / field_row_bytes(column);
}

static size_t most_rows(const batch_job *job, size_t id)
{
    const field *column = &job->context->config->samples->schema->fields[id];
    size_t most = 0;
    for (size_t row = 0; row < job->row_count; row++) {
        const size_t rows = count_rows(column, job->rows[row].cells[id]);
        most = MAX(most, rows);
    }
    return most;
}

static size_t token_width(const batch_job *job)
{
    const navpack_reader_options *options = &job->context->config->options;
    const size_t longest = most_rows(job, FIELD_TOKEN_IDS);
    return options->pad == NAVPACK_PAD_MAX ? MAX((size_t)options->max_len, longest) : longest;
}

/* WordPiece has more tokens than words, and both are padded alike. */
static size_t word_width(const batch_job *job, const output *tensor)
{
    const size_t longest = most_rows(job, tensor->field), tokens = token_width(job);
    return MAX(longest, tokens);
}

static size_t text_bytes(const batch_job *job, const output *tensor)
{
    size_t bytes = 0;
    for (size_t row = 0; row < job->row_count; row++)
        bytes += cell_of(job, tensor, row).size + 1;
    return bytes;
}

/* Copies a cell and a NUL to `*store`, and moves that past them. */
static span keep_text(char **store, span cell)
{
    const span kept = {memcpy(*store, cell.data, cell.size), cell.size};
    (*store)[cell.size] = '\0';
    *store += cell.size + 1;
    return kept;
}

static bool collate_texts(const batch_job *job, const output *tensor)
{
    const char **texts = add(job, form_of(job, tensor, NAVPACK_STRING), text_bytes(job, tensor));
    if (!texts)
        return false;
    char *store = (char *)(texts + job->row_count);
    for (size_t row = 0; row < job->row_count; row++)
        texts[row] = keep_text(&store, cell_of(job, tensor, row)).data;
    return true;
}

static bool collate_words(const batch_job *job, const output *tensor)
{
    const size_t width = word_width(job, tensor);
    const char **words = add(job, widen(form_of(job, tensor, NAVPACK_STRING), width),
                             text_bytes(job, tensor) + sizeof VOCABULARY_PADDING);
    if (!words)
        return false;
    char *store = (char *)(words + job->row_count * width);
    const char *padding = keep_text(&store, span_of(VOCABULARY_PADDING)).data;
    for (size_t row = 0; row < job->row_count; row++) {
        const char **end = words + width;
        const span kept = keep_text(&store, cell_of(job, tensor, row));
        FOR_EACH_STRING (word, kept)
            *words++ = word;
        while (words < end)
            *words++ = padding;
    }
    return true;
}

static bool collate_tokens(const batch_job *job, const output *tensor)
{
    const size_t width = token_width(job);
    const bool mask = tensor->kind == OUTPUT_ATTENTION_MASK;
    const int32_t padding = job->context->config->samples->settings->tokenizer.padding_id;
    int64_t *out = add(job, widen(form_of(job, tensor, NAVPACK_INT64), width), 0);
    for (size_t row = 0; out && row < job->row_count; row++) {
        const int32_t *tokens = cell_of(job, tensor, row).data;
        const size_t length = cell_of(job, tensor, row).size / sizeof *tokens;
        for (size_t i = 0; i < width; i++)
            *out++ = mask ? i < length : i < length ? tokens[i] : padding;
    }
    return out != NULL;
}

/* Room for the longest cell in each sample's place. `*rows` becomes the rows of that cell. */
static void *add_padded(const batch_job *job, const output *tensor, navpack_dtype dtype,
                        size_t *rows)
{
    const field *column = field_of(job, tensor);
    navpack_tensor form = form_of(job, tensor, dtype);
    *rows = column->layout == LAYOUT_FIXED ? 1 : most_rows(job, tensor->field);
    if (column->layout != LAYOUT_FIXED)
        form = widen(form, *rows);
    for (int axis = 0; axis < column->ndim; axis++)
        form = widen(form, (size_t)column->shape[axis]);
    return add(job, form, 0);
}

static bool collate_numbers(const batch_job *job, const output *tensor)
{
    size_t rows;
    char *out = add_padded(job, tensor, field_of(job, tensor)->dtype, &rows);
    const size_t bytes = rows * field_row_bytes(field_of(job, tensor));
    for (size_t row = 0; out && row < job->row_count; row++, out += bytes) {
        const span cell = cell_of(job, tensor, row);
        memcpy(out, cell.data, cell.size);
        memset(out + cell.size, field_of(job, tensor)->role == ROLE_NODES ? -1 : 0,
               bytes - cell.size);
    }
    return out != NULL;
}

static bool collate_points(const batch_job *job, const output *tensor)
{
    size_t points;
    float *out = add_padded(job, tensor, NAVPACK_FLOAT32, &points);
    for (size_t row = 0; out && row < job->row_count; row++) {
        const double *coordinates = cell_of(job, tensor, row).data;
        const size_t count = cell_of(job, tensor, row).size / sizeof *coordinates;
        for (size_t i = 0; i < 2 * points; i++)
            *out++ = i < count ? (float)coordinates[i] : 0;
    }
    return out != NULL;
}

static int64_t integer_of(const batch_job *job, const output *tensor, size_t row)
{
    switch (tensor->kind) {
    case OUTPUT_INDEX: return (int64_t)job->rows[row].origin.index;
    case OUTPUT_SOURCE: return (int64_t)job->rows[row].origin.part;
    case OUTPUT_FIRST_STEP: return job->rows[row].item.first_step;
    case OUTPUT_PATH_INDEX: return job->rows[row].path_index;
    case OUTPUT_ROTATION: return job->rows[row].change.turns;
    default: return (int64_t)count_rows(field_of(job, tensor), cell_of(job, tensor, row));
    }
}

static bool collate_integers(const batch_job *job, const output *tensor)
{
    int64_t *out = add(job, form_of(job, tensor, NAVPACK_INT64), 0);
    for (size_t row = 0; out && row < job->row_count; row++)
        out[row] = integer_of(job, tensor, row);
    return out != NULL;
}

static bool collate_flags(const batch_job *job, const output *tensor)
{
    bool *out = add(job, form_of(job, tensor, NAVPACK_BOOL), 0);
    for (size_t row = 0; out && row < job->row_count; row++)
        out[row] =
            tensor->kind == OUTPUT_VALID ? job->rows[row].valid : job->rows[row].change.flipped;
    return out != NULL;
}

static bool collate_pad_mask(const batch_job *job, const output *tensor)
{
    bool *out = add(job, widen(widen(form_of(job, tensor, NAVPACK_BOOL), job->step_width), 1), 0);
    for (size_t row = 0; out && row < job->row_count; row++) {
        const index_item *item = &job->rows[row].item;
        for (int64_t step = item->first_step; step < item->first_step + (int64_t)job->step_width;
             step++)
            *out++ = step >= 0 && (uint64_t)step < item->steps;
    }
    return out != NULL;
}

static bool (*const collators[OUTPUT_KINDS])(const batch_job *, const output *) = {
    [OUTPUT_NUMBERS] = collate_numbers,       [OUTPUT_POINTS] = collate_points,
    [OUTPUT_ROW_COUNT] = collate_integers,    [OUTPUT_TOKENS] = collate_tokens,
    [OUTPUT_ATTENTION_MASK] = collate_tokens, [OUTPUT_TEXT] = collate_texts,
    [OUTPUT_WORDS] = collate_words,           [OUTPUT_INDEX] = collate_integers,
    [OUTPUT_VALID] = collate_flags,           [OUTPUT_ROTATION] = collate_integers,
    [OUTPUT_FLIPPED] = collate_flags,         [OUTPUT_FIRST_STEP] = collate_integers,
    [OUTPUT_PAD_MASK] = collate_pad_mask,     [OUTPUT_PATH_INDEX] = collate_integers,
    [OUTPUT_SOURCE] = collate_integers,
};

navpack_status collate(const batch_job *job, navpack_error *error)
{
    FOR_EACH_OUTPUT (tensor, &job->context->config->outputs) {
        if (collators[tensor->kind] && !collators[tensor->kind](job, tensor))
            return FAIL_MEMORY(error);
    }
    return NAVPACK_OK;
}
