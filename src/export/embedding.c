#include "export/embedding.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "base/random.h"
#include "codec/text_file.h"

enum { NPY_HEADER_BYTES = 128, NPY_PREAMBLE_BYTES = 10, MAX_DIMENSIONS = 1 << 16 };

typedef struct table_builder {
    const navpack_pack *pack;
    embedding_coverage *coverage;
    buffer *npy;
    buffer line;
    buffer found;              /* one byte for each token id: whether the file has its vector */
    uint64_t declared_vectors; /* the count in word2vec's header line, or 0 */
    uint64_t vectors;          /* vectors read so far */
    double sum_of_squares;     /* over all values copied from the file */
} table_builder;

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

/* Moves back from `end` over any blanks and then over one field. Returns the start of that
 * field. */
static char *previous_field(const char *line, char *end)
{
    while (end > line && is_blank(end[-1]))
        end--;
    while (end > line && !is_blank(end[-1]))
        end--;
    return end;
}

/* Parses the next field of `*text` as a finite number, and advances past the field. */
static bool take_number(char **text, double *out)
{
    char *start = *text + strspn(*text, " \t"), *end = start + strcspn(start, " \t");
    const char kept = *end;
    *end = '\0';
    const bool is_number = number_parse_real(start, out) && isfinite((float)*out);
    *end = kept;
    *text = end;
    return is_number;
}

/* Counts the numbers at the end of a line. The first field is always the word, even if it looks
 * like a number. */
static size_t trailing_numbers(buffer *line)
{
    size_t count = 0;
    double number;
    char *start = previous_field(line->data, line->data + line->size);
    for (char *cursor = start; start > line->data && take_number(&cursor, &number); count++)
        cursor = start = previous_field(line->data, start);
    return count;
}

/* Parses word2vec's header line, "COUNT DIMENSIONS". Returns false if the line is something else,
 * as in GloVe's files, which have no header. */
static bool read_header(table_builder *builder)
{
    double count, dimensions;
    char *cursor = builder->line.data;
    if (!take_number(&cursor, &count) || !take_number(&cursor, &dimensions) ||
        cursor[strspn(cursor, " \t")] || strpbrk(builder->line.data, ".-eE") || count > 0x1p53 ||
        dimensions > 0x1p53)
        return false;
    builder->declared_vectors = (uint64_t)count;
    builder->coverage->dimensions = (size_t)dimensions;
    return true;
}

static float *row_of(const table_builder *builder, size_t id)
{
    return (float *)(void *)(builder->npy->data + NPY_HEADER_BYTES) +
           id * builder->coverage->dimensions;
}

/* Writes the .npy header, followed by a table of zeros. */
static navpack_status start_table(table_builder *builder, navpack_error *error)
{
    const size_t rows = (size_t)navpack_pack_token_count(builder->pack),
                 columns = builder->coverage->dimensions;
    if (columns == 0 || columns > MAX_DIMENSIONS)
        return FAIL_DATA(
            error, "expected a word and then 1 to %d numbers, as GloVe and word2vec write text",
            MAX_DIMENSIONS);
    buffer *npy = builder->npy;
    buffer_clear(npy);
    buffer_append(npy, "\x93NUMPY\x01\x00", NPY_PREAMBLE_BYTES - sizeof(uint16_t));
    buffer_append(npy, &(uint16_t){NPY_HEADER_BYTES - NPY_PREAMBLE_BYTES}, sizeof(uint16_t));
    buffer_format(npy, "{'descr': '<f4', 'fortran_order': False, 'shape': (%zu, %zu), }", rows,
                  columns);
    buffer_format(npy, "%*s\n", (int)(NPY_HEADER_BYTES - 1 - npy->size), "");
    void *values = buffer_extend(npy, rows * columns * sizeof(float)),
         *flags = buffer_extend(&builder->found, rows);
    if (!values || !flags)
        return FAIL_MEMORY(error);
    memset(values, 0, rows * columns * sizeof(float));
    memset(flags, 0, rows);
    return NAVPACK_OK;
}

/* Reads a line that holds a word and its vector. A word may contain spaces, so the numbers are
 * counted from the end of the line. If a word occurs twice, its first vector is used. */
static navpack_status read_vector(table_builder *builder, navpack_error *error)
{
    const size_t dimensions = builder->coverage->dimensions;
    char *line = builder->line.data, *numbers = line + builder->line.size;
    for (size_t i = 0; i < dimensions && numbers > line; i++)
        numbers = previous_field(line, numbers);
    double number;
    char *first = numbers;
    if (numbers == line || !take_number(&first, &number))
        return FAIL_DATA(error, "expected a word and then %zu numbers", dimensions);
    builder->vectors++;
    size_t length = (size_t)(numbers - line) - 1;
    while (length > 0 && is_blank(line[length - 1]))
        length--;
    const int64_t index = vocabulary_find(&builder->pack->words, (span){line, length});
    const size_t id = (size_t)(index + builder->pack->manifest->settings.tokenizer.first_word_id);
    if (index < 0 || builder->found.data[id])
        return NAVPACK_OK;
    for (size_t i = 0; i < dimensions; i++) {
        if (!take_number(&numbers, &number))
            return FAIL_DATA(error, "value %zu is not a finite number", i + 1);
        row_of(builder, id)[i] = (float)number;
        builder->sum_of_squares += number * number;
    }
    builder->found.data[id] = true;
    builder->coverage->words_found++;
    builder->coverage->uses_found += vocabulary_at(&builder->pack->words, (size_t)index)->count;
    return NAVPACK_OK;
}

static navpack_status read_line(table_builder *builder, navpack_error *error)
{
    if (strspn(buffer_text(&builder->line), " \t") == builder->line.size)
        return NAVPACK_OK;
    if (strlen(builder->line.data) != builder->line.size)
        return FAIL_DATA(error, "expected text, found binary data; save the vectors as text");
    /* The first line that is not blank determines the number of dimensions. */
    if (!builder->found.data) {
        if (read_header(builder))
            return start_table(builder, error);
        builder->coverage->dimensions = trailing_numbers(&builder->line);
        TRY(start_table(builder, error));
    }
    return read_vector(builder, error);
}

static navpack_status read_lines(table_builder *builder, text_file *file, const char *path,
                                 navpack_error *error)
{
    navpack_status status;
    for (uint64_t number = 1; (status = text_file_line(file, &builder->line, error)) == NAVPACK_OK;
         number++)
        TRY_AT(read_line(builder, error), error, "%s: line %" PRIu64, path, number);
    if (status != NAVPACK_END)
        return status;
    if (builder->vectors == 0 || builder->vectors < builder->declared_vectors)
        return FAIL_DATA(error, "%s: the file is cut short: it has %" PRIu64 " vectors", path,
                         builder->vectors);
    return NAVPACK_OK;
}

/* Returns a standard normal number determined by `key`, using the Box-Muller transform. */
static double normal_noise(uint64_t key)
{
    const double radius = (double)((random_mix(key) >> 11) + 1) * 0x1p-53;
    const double turn = (double)(random_mix(~key) >> 11) * 0x1p-53;
    return sqrt(-2 * log(radius)) * cos(2 * M_PI * turn);
}

static void fill_missing(const table_builder *builder, uint64_t seed)
{
    const size_t dimensions = builder->coverage->dimensions,
                 found = builder->coverage->words_found * dimensions;
    const double deviation =
        builder->sum_of_squares > 0 ? sqrt(builder->sum_of_squares / (double)found) : 1;
    for (size_t id = 0; id < builder->found.size; id++) {
        if (builder->found.data[id] ||
            id == (size_t)builder->pack->manifest->settings.tokenizer.padding_id)
            continue;
        const uint64_t key = random_mix(random_mix(seed) ^ id);
        for (size_t i = 0; i < dimensions; i++)
            row_of(builder, id)[i] = (float)(deviation * normal_noise(key + i));
    }
}

navpack_status embedding_export(const navpack_pack *pack, const char *path, uint64_t seed,
                                buffer *npy, embedding_coverage *coverage, navpack_error *error)
{
    *coverage = (embedding_coverage){.words = vocabulary_size(&pack->words)};
    for (size_t i = 0; i < coverage->words; i++)
        coverage->uses += vocabulary_at(&pack->words, i)->count;
    text_file *file;
    TRY(text_file_open(&file, path, error));
    table_builder builder = {.pack = pack, .coverage = coverage, .npy = npy};
    const navpack_status status = read_lines(&builder, file, path, error);
    if (status == NAVPACK_OK)
        fill_missing(&builder, seed);
    buffer_free(&builder.found);
    buffer_free(&builder.line);
    text_file_close(file);
    return text_file_explain(path, status, error);
}
