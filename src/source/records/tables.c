#include "source/records/tables.h"

#include "codec/json_write.h"
#include "source/record_text.h"
#include "source/records/record.h"

#define READ_CSV "read_csv(f, sep=None, engine=\"python\", dtype={\"id\": str})"
/* By default, pandas.read_json turns the id "007" into 7, and rounds the last digits of a
 * number. */
#define READ_JSON(orient) "read_json(f, orient=\"" orient "\", dtype=False, precise_float=True)"

typedef struct table_format {
    const char *ending;
    const char *description;
    const char *pandas_call; /* the pandas call that reads the file `f` */
} table_format;

static const table_format formats[] = {
    {".csv", "a CSV table", READ_CSV},
    {".csv.gz", "a CSV table", READ_CSV},
    {".tsv", "a table of tab-separated values", READ_CSV},
    {".tsv.gz", "a table of tab-separated values", READ_CSV},
    {".parquet", "a Parquet table", "read_parquet(f)"},
    {".feather", "a Feather table", "read_feather(f)"},
    {".xlsx", "an Excel table", "read_excel(f, dtype={\"id\": str})"},
};

static const table_format *format_of(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (file_has_suffix(path, formats[i].ending))
            return &formats[i];
    }
    return NULL;
}

size_t tables_stem_length(const char *name)
{
    const table_format *format = format_of(name);
    return format ? strlen(name) - strlen(format->ending) : 0;
}

static navpack_status refuse(const char *path, const char *description, const char *pandas_call,
                             navpack_error *error)
{
    buffer quoted = {0};
    json_text(&(json_writer){.out = &quoted}, NULL, path);
    error_format(
        error, NAVPACK_ERROR_DATA,
        "%s: expected records as JSON Lines or a JSON array, found %s; in Python, this packs "
        "it: import navpack, os, pandas; f = %s; navpack.build(pandas.%s, \"pack\", "
        "data_dir=os.path.dirname(f))",
        path, description, buffer_text(&quoted), pandas_call);
    buffer_free(&quoted);
    return NAVPACK_ERROR_DATA;
}

navpack_status tables_refuse_file(const char *path, navpack_error *error)
{
    const table_format *format = format_of(path);
    if (!format)
        return NAVPACK_OK;
    text_file *file;
    buffer line = {0}, description = {0};
    if (text_file_open(&file, path, NULL) == NAVPACK_OK && text_file_line(file, &line, NULL) < 0)
        buffer_clear(&line);
    const char *start = buffer_text(&line) + strspn(buffer_text(&line), " \t");
    buffer_put(&description, format->description);
    if (*start && strcmp(format->pandas_call, READ_CSV) == 0)
        buffer_format(&description, " that starts \"%.40s\"", start);
    /* Records are recognised by their contents, whatever their file is called. */
    const navpack_status status =
        *start == '{' || *start == '['
            ? NAVPACK_OK
            : refuse(path, buffer_text(&description), format->pandas_call, error);
    buffer_free(&description);
    buffer_free(&line);
    text_file_close(file);
    return status;
}

navpack_status tables_refuse_json(const char *path, const value *outline, navpack_error *error)
{
    const value *texts = value_peek(outline, "instruction"), *paths = value_peek(outline, "path");
    const bool by_label = value_is(texts, VALUE_DICT) && value_is(paths, VALUE_DICT);
    const bool by_position = record_first_item(texts) &&
                             value_is(record_first_item(record_first_item(paths)), VALUE_LIST);
    if (by_label || by_position)
        return refuse(path, "a table by columns, as pandas writes it by default",
                      READ_JSON("columns"), error);
    if (record_first_item(value_peek(outline, "columns")) &&
        value_is(record_first_item(value_peek(outline, "data")), VALUE_LIST))
        return refuse(path, "a table as pandas writes it with orient=\"split\"", READ_JSON("split"),
                      error);
    bool by_row = outline->count > 0;
    for (size_t i = 1; i < outline->count; i += 2)
        by_row &= record_is_whole(outline->items[i]);
    return by_row
               ? refuse(path, "an object with a record under each key", READ_JSON("index"), error)
               : NAVPACK_OK;
}
