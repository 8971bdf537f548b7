/* A batch's small tensors, made from its rows' cells. Only memory can run out here. */
#include "reader/assembly.h"
#include "text/words.h"

static span cell_of(const assembly *work, output_id id, size_t row)
{
    return work->rows[row].cells[outputs[id].source];
}

/* Adds a tensor of shape (rows), (rows, width), or (rows, width, 2) for a path and (rows, width, 1)
 * for a pad mask. */
static void *add(const assembly *work, output_id id, navpack_dtype dtype, int ndim, size_t width,
                 size_t extra)
{
    navpack_tensor form = {outputs[id].name, NULL, dtype, ndim, {(int64_t)work->row_count}};
    form.shape[1] = ndim > 1 ? (int64_t)width : 0;
    form.shape[2] = ndim <= 2 ? 0 : id == OUTPUT_PATH ? 2 : 1;
    return batch_add(work->batch, work->shop->slabs, &form, 0, extra);
}

/* The number of tokens, words or points in a cell. */
static size_t count_of(const assembly *work, output_id id, size_t row)
{
    const span cell = cell_of(work, id, row);
    return id == OUTPUT_COMMAND ? words_count(cell)
                                : cell.size / field_row_bytes(&standard_fields[outputs[id].source]);
}

static size_t padded_width(const assembly *work, output_id id)
{
    const plan *reading = work->shop->reading;
    const bool to_max = id != OUTPUT_PATH && reading->options.pad == NAVPACK_PAD_MAX;
    size_t width = to_max ? (size_t)reading->options.max_len : 0;
    for (size_t row = 0; row < work->row_count; row++)
        width = MAX(width, count_of(work, id, row));
    return width;
}

static size_t text_bytes(const assembly *work, output_id id)
{
    size_t bytes = 0;
    for (size_t row = 0; row < work->row_count; row++)
        bytes += cell_of(work, id, row).size + 1;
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

static bool collate_texts(const assembly *work, output_id id)
{
    const char **texts = add(work, id, NAVPACK_STRING, 1, 0, text_bytes(work, id));
    if (!texts)
        return false;
    char *store = (char *)(texts + work->row_count);
    for (size_t row = 0; row < work->row_count; row++)
        texts[row] = keep_text(&store, cell_of(work, id, row)).data;
    return true;
}

static bool collate_words(const assembly *work, output_id id)
{
    /* WordPiece has more tokens than words, and both are padded alike. */
    const size_t width = MAX(padded_width(work, id), padded_width(work, OUTPUT_TOKEN_IDS));
    const char **words =
        add(work, id, NAVPACK_STRING, 2, width, text_bytes(work, id) + sizeof VOCABULARY_PADDING);
    if (!words)
        return false;
    char *store = (char *)(words + work->row_count * width);
    const char *padding = keep_text(&store, span_of(VOCABULARY_PADDING)).data;
    for (size_t row = 0; row < work->row_count; row++) {
        const char **end = words + width;
        const span kept = keep_text(&store, cell_of(work, id, row));
        FOR_EACH_WORD (word, kept)
            *words++ = word;
        while (words < end)
            *words++ = padding;
    }
    return true;
}

static bool collate_tokens(const assembly *work, output_id id)
{
    const size_t width = padded_width(work, id);
    const int32_t padding = work->shop->reading->pack->tokenizer.padding_id;
    int64_t *out = add(work, id, NAVPACK_INT64, 2, width, 0);
    for (size_t row = 0; out && row < work->row_count; row++) {
        const int32_t *tokens = cell_of(work, id, row).data;
        const size_t length = count_of(work, id, row);
        for (size_t i = 0; i < width; i++)
            *out++ = id == OUTPUT_ATTENTION_MASK ? i < length : i < length ? tokens[i] : padding;
    }
    return out != NULL;
}

static bool collate_paths(const assembly *work, output_id id)
{
    const size_t width = padded_width(work, id);
    float *out = add(work, id, NAVPACK_FLOAT32, 3, width, 0);
    for (size_t row = 0; out && row < work->row_count; row++) {
        const double *coordinates = cell_of(work, id, row).data;
        const size_t length = count_of(work, id, row);
        for (size_t i = 0; i < 2 * width; i++)
            *out++ = i < 2 * length ? (float)coordinates[i] : 0;
    }
    return out != NULL;
}

static int64_t number_of(const assembly *work, output_id id, size_t row)
{
    switch (id) {
    case OUTPUT_INDEX: return (int64_t)work->rows[row].item.sample;
    case OUTPUT_FIRST_STEP: return work->rows[row].item.first_step;
    case OUTPUT_ROTATION: return work->rows[row].change.turns;
    default: return (int64_t)count_of(work, id, row);
    }
}

static bool collate_numbers(const assembly *work, output_id id)
{
    int64_t *out = add(work, id, NAVPACK_INT64, 1, 0, 0);
    for (size_t row = 0; out && row < work->row_count; row++)
        out[row] = number_of(work, id, row);
    return out != NULL;
}

static bool collate_flags(const assembly *work, output_id id)
{
    bool *out = add(work, id, NAVPACK_BOOL, 1, 0, 0);
    for (size_t row = 0; out && row < work->row_count; row++)
        out[row] = id == OUTPUT_VALID ? work->rows[row].valid : work->rows[row].change.flipped;
    return out != NULL;
}

static bool collate_pad_mask(const assembly *work, output_id id)
{
    bool *out = add(work, id, NAVPACK_BOOL, 3, work->step_width, 0);
    for (size_t row = 0; out && row < work->row_count; row++) {
        const selected *item = &work->rows[row].item;
        for (int64_t step = item->first_step; step < item->first_step + (int64_t)work->step_width;
             step++)
            *out++ = step >= 0 && (uint64_t)step < item->steps;
    }
    return out != NULL;
}

static bool collate_as_stored(const assembly *work, output_id id)
{
    const field *column = &standard_fields[outputs[id].source];
    const size_t bytes = field_row_bytes(column);
    char *out = add(work, id, column->dtype, 1 + column->ndim, (size_t)column->shape[0], 0);
    for (size_t row = 0; out && row < work->row_count; row++)
        memcpy(out + row * bytes, cell_of(work, id, row).data, bytes);
    return out != NULL;
}

static bool (*const collators[OUTPUTS])(const assembly *, output_id) = {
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

navpack_status collate(const assembly *work, navpack_error *error)
{
    for (output_id id = 0; id < OUTPUTS; id++) {
        if (work->shop->reading->gives[id] && collators[id] && !collators[id](work, id))
            return FAIL_MEMORY(error);
    }
    return NAVPACK_OK;
}
