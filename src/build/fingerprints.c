#include "build/fingerprints.h"

#include <inttypes.h>
#include <stdio.h>

#include "codec/stream.h"
#include "os/file.h"

enum { FINGERPRINT_SIZE = 64 };
enum { BASE_CORPUS = 'c', BASE_WORKING = 'w' };

static const char *fingerprint_of(const char *path, char out[FINGERPRINT_SIZE])
{
    file_info info;
    if (file_examine(path, &info, NULL) != NAVPACK_OK)
        return "- - ";
    snprintf(out, FINGERPRINT_SIZE, "%" PRIu64 " %" PRId64 " ", info.size, info.modified);
    return out;
}

void fingerprints_add(buffer *list, const char *path, const char *name)
{
    char fingerprint[FINGERPRINT_SIZE];
    const bool from_working = *path != '/' && strcmp(name, path) == 0;
    buffer_format(list, "%s%c %s", fingerprint_of(path, fingerprint),
                  from_working ? BASE_WORKING : BASE_CORPUS, name);
    buffer_put_char(list, '\0');
}

/* Works out the full path of an entry's file. Returns NAVPACK_END if the entry's base folder is
 * NULL, which means that the file is not to be checked. */
static navpack_status locate(file_path *out, input_folders inputs, const char *entry,
                             navpack_error *error)
{
    const char *time = strchr(entry, ' '), *base = time ? strchr(time + 1, ' ') : NULL;
    if (!base || !base[1] || base[2] != ' ')
        return FAIL(error, NAVPACK_ERROR_CONFLICT, "its list of inputs is damaged");
    const char *name = base + 3;
    const char *folder = base[1] == BASE_WORKING ? inputs.working : inputs.corpus;
    return folder ? file_path_join(out, *name == '/' ? "" : folder, name, error) : NAVPACK_END;
}

static navpack_status check_unchanged(const char *entry, input_folders inputs, navpack_error *error)
{
    file_path path;
    char storage[FINGERPRINT_SIZE];
    TRY(locate(&path, inputs, entry, error));
    const char *fingerprint = fingerprint_of(path.text, storage);
    if (strncmp(entry, fingerprint, strlen(fingerprint)) != 0)
        return FAIL(error, NAVPACK_ERROR_CONFLICT, "%s has changed since the shard was built",
                    path.text);
    return NAVPACK_OK;
}

static navpack_status check_same_contents(const char *entry, const input_folders copies[2],
                                          buffer contents[2], navpack_error *error)
{
    file_path paths[2];
    navpack_status read_status[2];
    for (size_t i = 0; i < 2; i++) {
        TRY(locate(&paths[i], copies[i], entry, error));
        buffer_clear(&contents[i]);
        read_status[i] = file_read(paths[i].text, &contents[i], NULL);
    }
    if (read_status[0] != read_status[1] || contents[0].size != contents[1].size ||
        memcmp(buffer_text(&contents[0]), buffer_text(&contents[1]), contents[0].size) != 0)
        return FAIL(error, NAVPACK_ERROR_CONFLICT, "it has other inputs: %s differs from %s",
                    paths[0].text, paths[1].text);
    return NAVPACK_OK;
}

/* Compares contents if `copies[1]` has a corpus, and otherwise sizes and times. `work` is scratch
 * space: one buffer for the current entry, and two for the files' contents. */
static navpack_status check_entries(stream *in, const input_folders copies[2], buffer work[3],
                                    navpack_error *error)
{
    for (uint64_t byte; stream_remaining(in) > 0;) {
        TRY(stream_number(in, 1, &byte, error));
        if (byte != '\0') {
            buffer_put_char(&work[0], (char)byte);
            continue;
        }
        TRY(buffer_status(&work[0], error));
        const char *entry = buffer_text(&work[0]);
        const navpack_status status = copies[1].corpus
                                          ? check_same_contents(entry, copies, work + 1, error)
                                          : check_unchanged(entry, copies[0], error);
        if (status != NAVPACK_END)
            TRY(status);
        buffer_clear(&work[0]);
    }
    return NAVPACK_OK;
}

static navpack_status check_list(const char *folder, const input_folders copies[2],
                                 navpack_error *error)
{
    file_path path;
    stream in;
    buffer work[3] = {{0}, {0}, {0}};
    TRY(file_path_join(&path, folder, FINGERPRINTS_NAME, error));
    navpack_status status = stream_open(&in, path.text, error);
    if (status == NAVPACK_OK)
        status = check_entries(&in, copies, work, error);
    stream_close(&in);
    for (size_t i = 0; i < COUNT_OF(work); i++)
        buffer_free(&work[i]);
    return status;
}

navpack_status fingerprints_check(const char *folder, input_folders inputs, navpack_error *error)
{
    return check_list(folder, (input_folders[]){inputs, {0}}, error);
}

navpack_status fingerprints_compare(const char *folder, input_folders inputs,
                                    const char *other_corpus, navpack_error *error)
{
    /* If the shard ran inside the corpus's folder, then paths relative to its working directory are
     * also paths in the corpus. */
    const bool ran_in_corpus = inputs.working && strcmp(inputs.working, inputs.corpus) == 0;
    const input_folders other = {other_corpus, ran_in_corpus ? other_corpus : NULL};
    return check_list(folder, (input_folders[]){inputs, other}, error);
}
