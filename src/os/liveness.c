/* A label has the form "SCOPE-START-PID@HOST". A process id is only meaningful within one scope:
 * the same machine, boot and namespaces. SCOPE is a checksum of those. Ids are reused even within a
 * scope, so START, the process's start time, distinguishes processes that had the same id. */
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

/* Field numbers in /proc/PID/stat, counted from 1. */
enum { FIELD_STATE = 3, FIELD_THREADS = 20, FIELD_START = 22 };

typedef struct process_stat {
    int64_t id;
    uint64_t start; /* start time, in clock ticks since boot */
    bool is_zombie;
} process_stat;

static bool read_small_file(const char *path, char *out, size_t size)
{
    FILE *file = fopen(path, "re");
    const size_t got = file ? fread(out, 1, size - 1, file) : 0;
    if (file)
        fclose(file);
    out[got] = '\0';
    return got > 0;
}

static bool read_process_stat(const char *path, process_stat *out)
{
    char text[1024];
    const char *fields[FIELD_START + 1];
    /* The second field is the program's name in parentheses. The name may contain any character, so
     * look for the last closing parenthesis. */
    const char *cursor = read_small_file(path, text, sizeof text) ? strrchr(text, ')') : NULL;
    for (int i = FIELD_STATE; i <= FIELD_START; i++) {
        cursor = cursor ? strchr(cursor, ' ') : NULL;
        if (!cursor)
            return false;
        fields[i] = ++cursor;
    }
    /* A process whose main thread has exited shows as a zombie, although its other threads may
     * still be writing. So it only counts as a zombie if no other thread is left. */
    *out =
        (process_stat){strtoll(text, NULL, 10), strtoull(fields[FIELD_START], NULL, 10),
                       *fields[FIELD_STATE] == 'Z' && strtol(fields[FIELD_THREADS], NULL, 10) <= 1};
    return true;
}

static uint64_t namespace_inode(const char *path)
{
    file_info info;
    return file_examine(path, &info, NULL) == NAVPACK_OK ? info.inode : 0;
}

/* Where a process id is valid. Labels hold a checksum of these bytes and are compared between
 * releases, so the layout must not change. */
typedef struct pid_scope {
    char host[64], boot[64];
    uint64_t pid_namespace, time_namespace;
} pid_scope;

/* Describes this process and its scope. Returns the scope's checksum, or 0 if /proc does not
 * identify the scope. */
static uint64_t identify_scope(pid_scope *scope, process_stat *this_process)
{
    *scope = (pid_scope){.pid_namespace = namespace_inode("/proc/self/ns/pid"),
                         .time_namespace = namespace_inode("/proc/self/ns/time")};
    *this_process = (process_stat){0};
    gethostname(scope->host, sizeof scope->host - 1);
    const bool known =
        scope->pid_namespace &&
        read_small_file("/proc/sys/kernel/random/boot_id", scope->boot, sizeof scope->boot) &&
        read_process_stat("/proc/self/stat", this_process) && this_process->id == getpid();
    return known ? checksum_block(scope, sizeof *scope) : 0;
}

void process_label(char out[PROCESS_LABEL_SIZE])
{
    pid_scope scope;
    process_stat this_process;
    const uint64_t scope_checksum = identify_scope(&scope, &this_process);
    snprintf(out, PROCESS_LABEL_SIZE, "%" PRIx64 "-%" PRIx64 "-%d@%.*s", scope_checksum,
             this_process.start, (int)getpid(), (int)strspn(scope.host, HOST_CHARACTERS),
             scope.host);
}

process_state process_state_of(const char *label)
{
    pid_scope scope;
    process_stat this_process, other;
    char *rest, path[64];
    const uint64_t scope_checksum = strtoull(label, &rest, 16);
    const uint64_t start = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;
    const int64_t id = *rest == '-' ? strtoll(rest + 1, &rest, 10) : 0;
    if (*rest != '@' || id <= 0 || id > INT_MAX || !scope_checksum ||
        scope_checksum != identify_scope(&scope, &this_process))
        return PROCESS_UNKNOWN;
    /* /proc may hide other users' processes, so only kill can prove that the process is gone. */
    if (kill((pid_t)id, 0) != 0 && errno == ESRCH)
        return PROCESS_ENDED;
    snprintf(path, sizeof path, "/proc/%" PRId64 "/stat", id);
    if (!read_process_stat(path, &other))
        return PROCESS_UNKNOWN;
    return other.start != start || other.is_zombie ? PROCESS_ENDED : PROCESS_RUNNING;
}
