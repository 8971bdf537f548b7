/* A batch's small tensors, made from its rows' cells. Only memory can run out here. */
#include "reader/batch_job.h"
#include "text/words.h"

static span cell_of(const batch_job *job, output_id id, size_t row)
{
    return job->rows[row].cells[outputs[id].source];
}

/* Adds a tensor of shape (rows), (rows, width), or (rows, width, 2) for a path and (rows, width, 1)
 * for a pad mask. */
static void *add(const batch_job *job, output_id id, navpack_dtype dtype, int ndim, size_t width,
                 size_t extra)
{
    navpack_tensor form = {outputs[id].name, NULL, dtype, ndim, {(int64_t)job->row_count}};
    form.shape[1] = ndim > 1 ? (int64_t)width : 0;
    form.shape[2] = ndim <= 2 ? 0 : id == OUTPUT_PATH ? 2 : 1;
    return batch_add(job->batch, job->context->buffers, &form, 0, extra);
}

/* The number of tokens, words or points in a cell. */
static size_t count_of(const batch_job *job, output_id id, size_t row)
{
    const span cell = cell_of(job, id, row);
    return id == OUTPUT_COMMAND ? words_count(cell)
                                : cell.size / field_row_bytes(&standard_fields[outputs[id].source]);
}

static size_t padded_width(const batch_job *job, output_id id)
{
    const reader_config *config = job->context->config;
    const bool to_max = id != OUTPUT_PATH && config->options.pad == NAVPACK_PAD_MAX;
    size_t width = to_max ? (size_t)config->options.max_len : 0;
    for (size_t row = 0; row < job->row_count; row++)
        width = MAX(width, count_of(job, id, row));
    return width;
}

static size_t text_bytes(const batch_job *job, output_id id)
{
    size_t bytes = 0;
    for (size_t row = 0; row < job->row_count; row++)
        bytes += cell_of(job, id, row).size + 1;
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

static bool collate_texts(const batch_job *job, output_id id)
{
    const char **texts = add(job, id, NAVPACK_STRING, 1, 0, text_bytes(job, id));
    if (!texts)
        return false;
    char *store = (char *)(texts + job->row_count);
    for (size_t row = 0; row < job->row_count; row++)
        texts[row] = keep_text(&store, cell_of(job, id, row)).data;
    return true;
}

static bool collate_words(const batch_job *job, output_id id)
{
    /* WordPiece has more tokens than words, and both are padded alike. */
    const size_t width = MAX(padded_width(job, id), padded_width(job, OUTPUT_TOKEN_IDS));
    const char **words =
        add(job, id, NAVPACK_STRING, 2, width, text_bytes(job, id) + sizeof VOCABULARY_PADDING);
    if (!words)
        return false;
    char *store = (char *)(words + job->row_count * width);
    const char *padding = keep_text(&store, span_of(VOCABULARY_PADDING)).data;
    for (size_t row = 0; row < job->row_count; row++) {
        const char **end = words + width;
        const span kept = keep_text(&store, cell_of(job, id, row));
        FOR_EACH_WORD (word, kept)
            *words++ = word;
        while (words < end)
            *words++ = padding;
    }
    return true;
}

static bool collate_tokens(const batch_job *job, output_id id)
{
    const size_t width = padded_width(job, id);
    const int32_t padding = job->context->config->pack->tokenizer.padding_id;
    int64_t *out = add(job, id, NAVPACK_INT64, 2, width, 0);
    for (size_t row = 0; out && row < job->row_count; row++) {
        const int32_t *tokens = cell_of(job, id, row).data;
        const size_t length = count_of(job, id, row);
        for (size_t i = 0; i < width; i++)
            *out++ = id == OUTPUT_ATTENTION_MASK ? i < length : i < length ? tokens[i] : padding;
    }
    return out != NULL;
}

static bool collate_paths(const batch_job *job, output_id id)
{
    const size_t width = padded_width(job, id);
    float *out = add(job, id, NAVPACK_FLOAT32, 3, width, 0);
    for (size_t row = 0; out && row < job->row_count; row++) {
        const double *coordinates = cell_of(job, id, row).data;
        const size_t length = count_of(job, id, row);
        for (size_t i = 0; i < 2 * width; i++)
            *out++ = i < 2 * length ? (float)coordinates[i] : 0;
    }
    return out != NULL;
}

static int64_t number_of(const batch_job *job, output_id id, size_t row)
{
    switch (id) {
    case OUTPUT_INDEX: return (int64_t)job->rows[row].item.sample;
    case OUTPUT_FIRST_STEP: return job->rows[row].item.first_step;
    case OUTPUT_ROTATION: return job->rows[row].change.turns;
    default: return (int64_t)count_of(job, id, row);
    }
}

static bool collate_numbers(const batch_job *job, output_id id)
{
    int64_t *out = add(job, id, NAVPACK_INT64, 1, 0, 0);
    for (size_t row = 0; out && row < job->row_count; row++)
        out[row] = number_of(job, id, row);
    return out != NULL;
}

static bool collate_flags(const batch_job *job, output_id id)
{
    bool *out = add(job, id, NAVPACK_BOOL, 1, 0, 0);
    for (size_t row = 0; out && row < job->row_count; row++)
        out[row] = id == OUTPUT_VALID ? job->rows[row].valid : job->rows[row].change.flipped;
    return out != NULL;
}

static bool collate_pad_mask(const batch_job *job, output_id id)
{
    bool *out = add(job, id, NAVPACK_BOOL, 3, job->step_width, 0);
    for (size_t row = 0; out && row < job->row_count; row++) {
        const index_item *item = &job->rows[row].item;
        for (int64_t step = item->first_step; step < item->first_step + (int64_t)job->step_width;
             step++)
            *out++ = step >= 0 && (uint64_t)step < item->steps;
    }
    return out != NULL;
}

static bool collate_as_stored(const batch_job *job, output_id id)
{
    const field *column = &standard_fields[outputs[id].source];
    const size_t bytes = field_row_bytes(column);
    char *out = add(job, id, column->dtype, 1 + column->ndim, (size_t)column->shape[0], 0);
    for (size_t row = 0; out && row < job->row_count; row++)
        memcpy(out + row * bytes, cell_of(job, id, row).data, bytes);
    return out != NULL;
}

static bool (*const collators[OUTPUTS])(const batch_job *, output_id) = {
    [OUTPUT_START] = collate_as_stored,
    [OUTPUT_GOAL] = collate_as_stored,
    [OUTPUT_TOKEN_IDS] = collate_tokens,
    [OUTPUT_ATTENTION_MASK] = collate_tokens,
    [OUTPUT_LENGTH] = collate_numbers,
    [OUTPUT_COMMAND] = collate_words,
    [OUTPUT_ID] = collate_texts,
    [OUTPUT_INSTRUCTION] = collate_texts,
    [OUTPUT_INDEX] = collate_numbers,
    [OUTPUT_VALID] = collate_flags,
    [OUTPUT_PATH] = collate_paths,
    [OUTPUT_PATH_LENGTH] = collate_numbers,
    [OUTPUT_META] = collate_texts,
    [OUTPUT_IMAGE_NAME] = collate_texts,
    [OUTPUT_HEADING] = collate_as_stored,
    [OUTPUT_HAS_PATH] = collate_as_stored,
    [OUTPUT_TRANSFORM] = collate_as_stored,
    [OUTPUT_ROTATION] = collate_numbers,
    [OUTPUT_FLIPPED] = collate_flags,
    [OUTPUT_STEP_LENGTH] = collate_as_stored,
    [OUTPUT_FIRST_STEP] = collate_numbers,
    [OUTPUT_PAD_MASK] = collate_pad_mask,
};

navpack_status collate(const batch_job *job, navpack_error *error)
{
    for (output_id id = 0; id < OUTPUTS; id++) {
        if (job->context->config->gives[id] && collators[id] && !collators[id](job, id))
            return FAIL_MEMORY(error);
    }
    return NAVPACK_OK;
}
