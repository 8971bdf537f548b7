#include "source/source.h"

#include <inttypes.h>

#include "os/file.h"
#include "pack/split_name.h"
#include "source/registry.h"

navpack_status source_open(source *corpus, const char *path, const source_options *options,
                           navpack_error *error)
{
    *corpus = (source){.options = *options};
    if (file_is_url(path))
        return FAIL(error, NAVPACK_ERROR_NOT_FOUND, "%s: a build cannot read a URL; download it",
                    path);
    if (file_kind_of(path) == FILE_ABSENT)
        return FAIL(error, NAVPACK_ERROR_NOT_FOUND, "%s: no such file or folder", path);
    const size_t index = registry_recognize(path);
    corpus->kind = source_kinds[index];
    corpus->own_options = &corpus->options.of_kind[registry_options_index(index)];
    corpus->state = arena_zeroed(&corpus->memory, 1, corpus->kind->state_size);
    return corpus->state ? corpus->kind->open(corpus, path, error) : FAIL_MEMORY(error);
}

void source_close(source *corpus)
{
    json_stream_close(&corpus->entries);
    buffer_free(&corpus->file_list);
    buffer_free(&corpus->graph_file);
    buffer_free(&corpus->warnings);
    buffer_free(&corpus->suggestions);
    hash_map_free(&corpus->part_entries);
    if (corpus->state)
        corpus->kind->close(corpus);
    arena_free(&corpus->scratch);
    arena_free(&corpus->memory);
}

static navpack_status open_entries(json_stream *in, const source_file *file, navpack_error *error)
{
    return file->member ? json_stream_open_member(in, file->path, file->member, error)
                        : json_stream_open(in, file->path, error);
}

static bool reached_read_limit(const source *corpus)
{
    const int64_t limit = corpus->options.read_limit;
    return corpus->limit_per_file && limit >= 0 && corpus->entries.count >= (uint64_t)limit;
}

static navpack_status next_entry(source *corpus, navpack_error *error)
{
    for (;;) {
        if (corpus->entries.file && !reached_read_limit(corpus)) {
            const navpack_status status = json_stream_next(&corpus->entries, error);
            if (status != NAVPACK_END)
                return status;
        }
        json_stream_close(&corpus->entries);
        if (corpus->next_file == corpus->file_count)
            return NAVPACK_END;
        const source_file *file = &corpus->files[corpus->next_file++];
        TRY(open_entries(&corpus->entries, file, error));
    }
}

/* JSON Lines is located by line, and a JSON array by the entry's number. */
static const char *describe_location(const source_input *input, arena *memory)
{
    const uint64_t entry = input->number + 1, line = input->start.line;
    const char *path = input->file->path;
    if (input->start.column == 1)
        return arena_format(memory, "%s: line %" PRIu64, path, line);
    if (line == 1)
        return arena_format(memory, "%s: entry %" PRIu64, path, entry);
    return arena_format(memory, "%s: entry %" PRIu64 " (line %" PRIu64 ")", path, entry, line);
}

static navpack_status assign_serial(source *corpus, source_input *input, navpack_error *error)
{
    const source_file *file = input->file;
    input->serial = input->number;
    if (!file->is_part)
        return NAVPACK_OK;
    uint32_t *entries = hash_map_put(&corpus->part_entries, file->split, strlen(file->split));
    if (!entries)
        return FAIL_MEMORY(error);
    input->serial = (*entries)++;
    return NAVPACK_OK;
}

navpack_status source_next_unfiltered(source *corpus, source_input *out, navpack_error *error)
{
    TRY(next_entry(corpus, error));
    *out = (source_input){.file = &corpus->files[corpus->next_file - 1],
                          .number = corpus->entries.count - 1,
                          .start = corpus->entries.start,
                          .text = buffer_span(&corpus->entries.entry)};
    return assign_serial(corpus, out, error);
}

void source_rewind(source *corpus)
{
    json_stream_close(&corpus->entries);
    hash_map_free(&corpus->part_entries);
    corpus->next_file = 0;
}

navpack_status source_next(source *corpus, source_input *out, navpack_error *error)
{
    for (bool wanted = false; !wanted;) {
        TRY(source_next_unfiltered(corpus, out, error));
        wanted = true;
        if (corpus->filtered)
            TRY(corpus->kind->filter(corpus, out, &wanted, error));
    }
    return NAVPACK_OK;
}

navpack_status source_copy_input(source_input *input, arena *memory, navpack_error *error)
{
    input->text.data = arena_copy(memory, input->text.data, input->text.size);
    input->location = describe_location(input, memory);
    return input->text.data && input->location ? NAVPACK_OK : FAIL_MEMORY(error);
}

unsigned source_given_splits(const source *corpus)
{
    unsigned given = 0;
    for (size_t i = 0; i < corpus->file_count; i++) {
        if (corpus->files[i].split && split_is_standard(corpus->files[i].split))
            given |= 1U << split_standard_index(corpus->files[i].split);
    }
    return given;
}

double source_fraction(const source *corpus)
{
    double done = 0, total = 0;
    for (size_t i = 0; i < corpus->file_count; i++) {
        const bool is_open = i + 1 == corpus->next_file && corpus->entries.file;
        const double fraction =
            is_open ? text_file_fraction(corpus->entries.file) : i < corpus->next_file;
        done += fraction * (double)corpus->files[i].bytes;
        total += (double)corpus->files[i].bytes;
    }
    return total > 0 ? done / total : 1;
}

navpack_status source_load(const source *corpus, const source_input *input, arena *memory, sink *to,
                           navpack_error *error)
{
    const source_file *file = input->file;
    to->split = file->alias
                    ? arena_format(memory, "%s" SPLIT_ALIAS_MARK "%s", file->split, file->alias)
                    : source_default_split(file);
    to->label = arena_format(memory, "entry %" PRIu64, input->number + 1);
    if (!to->split || !to->label)
        return FAIL_MEMORY(error);
    return corpus->kind->load(corpus, input, memory, to, error);
}

navpack_status source_parse(const source_input *input, arena *memory, const value **out,
                            navpack_error *error)
{
    TRY_AT(json_parse(input->text, input->start, memory, out, error), error, "%s",
           input->file->path);
    return NAVPACK_OK;
}

navpack_status source_each_entry(const source_file *file, source_entry_visitor visit, void *context,
                                 navpack_error *error)
{
    json_stream in;
    arena memory = {0};
    navpack_status status = NAVPACK_OK;
    bool wants_more = open_entries(&in, file, NULL) == NAVPACK_OK;
    while (wants_more && json_stream_next(&in, NULL) == NAVPACK_OK) {
        const value *entry;
        arena_reset(&memory);
        status = json_stream_parse(&in, &memory, &entry, NULL);
        wants_more =
            status == NAVPACK_OK ? visit(entry, &memory, context) : status != NAVPACK_ERROR_MEMORY;
    }
    json_stream_close(&in);
    arena_free(&memory);
    return status == NAVPACK_ERROR_MEMORY ? FAIL_MEMORY(error) : NAVPACK_OK;
}

const char *source_relative(const source *corpus, const char *text)
{
    const size_t length = strlen(corpus->root);
    if (length == 0 || strncmp(text, corpus->root, length) != 0 ||
        (corpus->root[length - 1] != '/' && text[length] != '/'))
        return text;
    return text + length + (text[length] == '/');
}

navpack_status source_classify_failure(const char *path, navpack_status status,
                                       navpack_error *error)
{
    file_path folder;
    if (status != NAVPACK_ERROR_IO || file_is_readable(path) ||
        file_path_format(&folder, NULL, "%.*s.", (int)(file_base_name(path) - path), path) !=
            NAVPACK_OK ||
        file_kind_of(folder.text) != FILE_FOLDER)
        return status;
    if (error)
        error->code = NAVPACK_ERROR_DATA;
    return NAVPACK_ERROR_DATA;
}

void source_depend_on(source *corpus, span bytes)
{
    corpus->context = digest_of_parts((span[]){{&corpus->context, sizeof(digest)}, bytes}, 2);
}

void source_warn(source *corpus, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    string_list_add_message(&corpus->warnings, format, arguments);
    va_end(arguments);
}

navpack_status source_add_file(source *corpus, source_file file, navpack_error *error)
{
    int fd;
    TRY(file_open(file.path, &fd, &file.bytes, error));
    file_close(&fd);
    file.path = arena_string(&corpus->memory, file.path);
    buffer_append(&corpus->file_list, &file, sizeof file);
    corpus->files = BUFFER_ITEMS(&corpus->file_list, source_file);
    corpus->file_count = BUFFER_COUNT(&corpus->file_list, source_file);
    return file.path ? buffer_status(&corpus->file_list, error) : FAIL_MEMORY(error);
}
