#include "export/embedding.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"
#include "base/random.h"
#include "codec/text_file.h"

enum { NPY_HEADER_BYTES = 128, NPY_PREAMBLE_BYTES = 10, MAX_DIMENSIONS = 1 << 16 };

typedef struct table_maker {
    const navpack_pack *pack;
    embedding_coverage *coverage;
    buffer *npy;
    buffer line;
    buffer found;      /* a flag for each id */
    uint64_t promised; /* vectors, by the header line; or 0 */
    uint64_t vectors;
    double squares; /* the sum over the found values */
} table_maker;

static bool is_blank(char byte)
{
    return byte == ' ' || byte == '\t';
}

/* Steps back over blanks, and then over one field. Returns where that field starts. */
static char *previous_field(const char *line, char *end)
{
    while (end > line && is_blank(end[-1]))
        end--;
    while (end > line && !is_blank(end[-1]))
        end--;
    return end;
}

/* Reads the field that starts at `text`, and moves past it. */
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

/* The numbers that end a line. Its first field is a word even if it looks like one. */
static size_t trailing_numbers(buffer *line)
{
    size_t count = 0;
    double number;
    char *start = previous_field(line->data, line->data + line->size);
    for (char *at = start; start > line->data && take_number(&at, &number); count++)
        at = start = previous_field(line->data, start);
    return count;
}

static bool read_header(table_maker *maker)
{
    double count, dimensions;
    char *at = maker->line.data;
    if (!take_number(&at, &count) || !take_number(&at, &dimensions) || at[strspn(at, " \t")] ||
        strpbrk(maker->line.data, ".-eE") || count > 0x1p53 || dimensions > 0x1p53)
        return false;
    maker->promised = (uint64_t)count;
    maker->coverage->dimensions = (size_t)dimensions;
    return true;
}

static float *row_of(const table_maker *maker, size_t id)
{
    return (float *)(void *)(maker->npy->data + NPY_HEADER_BYTES) +
           id * maker->coverage->dimensions;
}

static navpack_status start_table(table_maker *maker, navpack_error *error)
{
    const size_t rows = (size_t)navpack_pack_token_count(maker->pack),
                 columns = maker->coverage->dimensions;
    if (columns == 0 || columns > MAX_DIMENSIONS)
        return FAIL_DATA(
            error, "expected a word and then 1 to %d numbers, as GloVe and word2vec write text",
            MAX_DIMENSIONS);
    buffer *npy = maker->npy;
    buffer_clear(npy);
    buffer_append(npy, "\x93NUMPY\x01\x00", NPY_PREAMBLE_BYTES - sizeof(uint16_t));
    buffer_append(npy, &(uint16_t){NPY_HEADER_BYTES - NPY_PREAMBLE_BYTES}, sizeof(uint16_t));
    buffer_format(npy, "{'descr': '<f4', 'fortran_order': False, 'shape': (%zu, %zu), }", rows,
                  columns);
    buffer_format(npy, "%*s\n", (int)(NPY_HEADER_BYTES - 1 - npy->size), "");
    void *values = buffer_extend(npy, rows * columns * sizeof(float)),
         *flags = buffer_extend(&maker->found, rows);
    if (!values || !flags)
        return FAIL_MEMORY(error);
    memset(values, 0, rows * columns * sizeof(float));
    memset(flags, 0, rows);
    return NAVPACK_OK;
}

/* A word may hold spaces, so the numbers are counted from the end. Its first vector wins. */
static navpack_status read_vector(table_maker *maker, navpack_error *error)
{
    const size_t dimensions = maker->coverage->dimensions;
    char *line = maker->line.data, *numbers = line + maker->line.size;
    for (size_t i = 0; i < dimensions && numbers > line; i++)
        numbers = previous_field(line, numbers);
    double number;
    char *first = numbers;
    if (numbers == line || !take_number(&first, &number))
        return FAIL_DATA(error, "expected a word and then %zu numbers", dimensions);
    maker->vectors++;
    size_t length = (size_t)(numbers - line) - 1;
    while (length > 0 && is_blank(line[length - 1]))
        length--;
    const int64_t place = vocabulary_find(&maker->pack->words, (span){line, length});
    const size_t id = (size_t)(place + maker->pack->manifest->settings.tokenizer.first_word_id);
    if (place < 0 || maker->found.data[id])
        return NAVPACK_OK;
    for (size_t i = 0; i < dimensions; i++) {
        if (!take_number(&numbers, &number))
            return FAIL_DATA(error, "value %zu is not a finite number", i + 1);
        row_of(maker, id)[i] = (float)number;
        maker->squares += number * number;
    }
    maker->found.data[id] = true;
    maker->coverage->words_found++;
    maker->coverage->uses_found += vocabulary_at(&maker->pack->words, (size_t)place)->count;
    return NAVPACK_OK;
}

static navpack_status read_line(table_maker *maker, navpack_error *error)
{
    if (strspn(buffer_text(&maker->line), " \t") == maker->line.size)
        return NAVPACK_OK;
    if (strlen(maker->line.data) != maker->line.size)
        return FAIL_DATA(error, "expected text, found binary data; save the vectors as text");
    if (!maker->found.data) {
        if (read_header(maker))
            return start_table(maker, error);
        maker->coverage->dimensions = trailing_numbers(&maker->line);
        TRY(start_table(maker, error));
    }
    return read_vector(maker, error);
}

static navpack_status read_lines(table_maker *maker, text_file *file, const char *path,
                                 navpack_error *error)
{
    navpack_status status;
    for (uint64_t number = 1; (status = text_file_line(file, &maker->line, error)) == NAVPACK_OK;
         number++)
        TRY_AT(read_line(maker, error), error, "%s: line %" PRIu64, path, number);
    if (status != NAVPACK_END)
        return status;
    if (maker->vectors == 0 || maker->vectors < maker->promised)
        return FAIL_DATA(error, "%s: the file is cut short: it has %" PRIu64 " vectors", path,
                         maker->vectors);
    return NAVPACK_OK;
}

/* Box and Muller's transform of two uniform numbers. */
static double normal_noise(uint64_t key)
{
    const double radius = (double)((random_mix(key) >> 11) + 1) * 0x1p-53;
    const double turn = (double)(random_mix(~key) >> 11) * 0x1p-53;
    return sqrt(-2 * log(radius)) * cos(2 * M_PI * turn);
}

static void fill_missing(const table_maker *maker, uint64_t seed)
{
    const size_t dimensions = maker->coverage->dimensions,
                 found = maker->coverage->words_found * dimensions;
    const double deviation = maker->squares > 0 ? sqrt(maker->squares / (double)found) : 1;
    for (size_t id = 0; id < maker->found.size; id++) {
        if (maker->found.data[id] ||
            id == (size_t)maker->pack->manifest->settings.tokenizer.padding_id)
            continue;
        const uint64_t key = random_mix(random_mix(seed) ^ id);
        for (size_t i = 0; i < dimensions; i++)
            row_of(maker, id)[i] = (float)(deviation * normal_noise(key + i));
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
    table_maker maker = {.pack = pack, .coverage = coverage, .npy = npy};
    const navpack_status status = read_lines(&maker, file, path, error);
    if (status == NAVPACK_OK)
        fill_missing(&maker, seed);
    buffer_free(&maker.found);
    buffer_free(&maker.line);
    text_file_close(file);
    return text_file_explain(path, status, error);
}
