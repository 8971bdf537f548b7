/* A label is "PLACE-START-ID@HOST". Ids mean the same only within one place, and are used again
 * even there, which the time of the start tells apart. */
#include "os/liveness.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/checksum.h"
#include "os/file.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

/* Of /proc/ID/stat, counted from 1. */
enum { FIELD_STATE = 3, FIELD_THREADS = 20, FIELD_START = 22 };

typedef struct process_facts {
    int64_t id;
    uint64_t start;
    bool is_zombie;
} process_facts;

static bool read_small(const char *path, char *out, size_t size)
{
    FILE *file = fopen(path, "re");
    const size_t got = file ? fread(out, 1, size - 1, file) : 0;
    if (file)
        fclose(file);
    out[got] = '\0';
    return got > 0;
}

static bool read_facts(const char *path, process_facts *out)
{
    char text[1024];
    const char *fields[FIELD_START + 1];
    /* The second field is the program's name in brackets, and may hold anything. */
    const char *at = read_small(path, text, sizeof text) ? strrchr(text, ')') : NULL;
    for (int i = FIELD_STATE; i <= FIELD_START; i++) {
        at = at ? strchr(at, ' ') : NULL;
        if (!at)
            return false;
        fields[i] = ++at;
    }
    /* The first thread shows as a zombie while others may still be writing. */
    *out = (process_facts){strtoll(text, NULL, 10), strtoull(fields[FIELD_START], NULL, 10),
                           *fields[FIELD_STATE] == 'Z' &&
                               strtol(fields[FIELD_THREADS], NULL, 10) <= 1};
    return true;
}

static uint64_t namespace_number(const char *path)
{
    file_info info;
    return file_examine(path, &info, NULL) == NAVPACK_OK ? info.inode : 0;
}

typedef struct place {
    char host[64], boot[64];
    uint64_t ids, clocks; /* the namespaces */
} place;

/* A checksum of the place, or 0 if /proc does not tell it. */
static uint64_t find_place(place *here, process_facts *self)
{
    *here = (place){.ids = namespace_number("/proc/self/ns/pid"),
                    .clocks = namespace_number("/proc/self/ns/time")};
    *self = (process_facts){0};
    gethostname(here->host, sizeof here->host - 1);
    const bool known =
        here->ids && read_small("/proc/sys/kernel/random/boot_id", here->boot, sizeof here->boot) &&
        read_facts("/proc/self/stat", self) && self->id == getpid();
    return known ? checksum_block(here, sizeof *here) : 0;
}

void process_label(char out[PROCESS_LABEL_SIZE])
{
    place here;
    process_facts self;
    const uint64_t where = find_place(&here, &self);
    snprintf(out, PROCESS_LABEL_SIZE, "%" PRIx64 "-%" PRIx64 "-%d@%.*s", where, self.start,
             (int)getpid(), (int)strspn(here.host, HOST_CHARACTERS), here.host);
}

process_state process_state_of(const char *label)
{
    place here;
    process_facts self, other;
    char *rest, path[64];
    const uint64_t where = strtoull(label, &rest, 16);
    const uint64_t start = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;
    const int64_t id = *rest == '-' ? strtoll(rest + 1, &rest, 10) : 0;
    if (*rest != '@' || id <= 0 || id > INT_MAX || !where || where != find_place(&here, &self))
        return PROCESS_UNKNOWN;
    /* /proc may hide other users' processes, so only this proves that there is none. */
    if (kill((pid_t)id, 0) != 0 && errno == ESRCH)
        return PROCESS_ENDED;
    snprintf(path, sizeof path, "/proc/%" PRId64 "/stat", id);
    if (!read_facts(path, &other))
        return PROCESS_UNKNOWN;
    return other.start != start || other.is_zombie ? PROCESS_ENDED : PROCESS_RUNNING;
}
