/* /proc/self/cgroup names the process's group in each hierarchy, and /proc/self/mountinfo says
 * where that hierarchy is mounted, and from which group down: a container sees only its own part.
 */
#include "os/cgroup.h"

#include <stdio.h>
#include <stdlib.h>

#include "os/path.h"

#define NO_LIMIT UINT64_MAX

/* Version 1 says "no limit" with a number near 2^63, which depends on the page size. */
#define MIN_UNLIMITED ((int64_t)1 << 62)

typedef struct resource {
    const char *root;
    const char *controller;
    uint64_t (*limit_in)(const char *folder);
} resource;

static FILE *open_in(const char *folder, const char *name)
{
    file_path path;
    const bool fits = file_path_format(&path, NULL, "%s/%s", folder, name) == NAVPACK_OK;
    return fits ? fopen(path.text, "re") : NULL;
}

/* Copies what follows `start` in the first line that has that start, or else "". */
static void read_line(const char *folder, const char *name, const char *start, char *out,
                      size_t size)
{
    char line[128];
    FILE *file = open_in(folder, name);
    *out = '\0';
    while (file && !*out && fgets(line, sizeof line, file)) {
        if (strncmp(line, start, strlen(start)) == 0)
            snprintf(out, size, "%s", line + strlen(start));
    }
    if (file)
        fclose(file);
}

/* "max", -1 and nothing at all are no limit. */
static uint64_t parse_limit(const char *text)
{
    const int64_t number = strtoll(text, NULL, 10);
    return number > 0 && number < MIN_UNLIMITED ? (uint64_t)number : NO_LIMIT;
}

static uint64_t read_limit(const char *folder, const char *name, const char *start)
{
    char text[128];
    read_line(folder, name, start, text, sizeof text);
    return parse_limit(text);
}

static uint64_t whole_cpus(uint64_t quota, uint64_t period)
{
    return quota == NO_LIMIT || period == NO_LIMIT ? NO_LIMIT : DIVIDE_UP(quota, period);
}

static uint64_t cpus_in(const char *folder)
{
    char both[128];
    read_line(folder, "cpu.max", "", both, sizeof both);
    const char *period = strchr(both, ' ');
    if (period)
        return whole_cpus(parse_limit(both), parse_limit(period));
    return whole_cpus(read_limit(folder, "cpu.cfs_quota_us", ""),
                      read_limit(folder, "cpu.cfs_period_us", ""));
}

static uint64_t memory_in(const char *folder)
{
    const uint64_t limits[] = {
        read_limit(folder, "memory.max", ""),
        /* Above this a process is not killed, but slowed to a crawl. */
        read_limit(folder, "memory.high", ""),
        read_limit(folder, "memory.limit_in_bytes", ""),
        /* This also counts the parents that a container cannot see. */
        read_limit(folder, "memory.stat", "hierarchical_memory_limit "),
    };
    return MIN(MIN(limits[0], limits[1]), MIN(limits[2], limits[3]));
}

/* Whether a list with commas has this item. An empty list has the item "". */
static bool lists(const char *list, const char *item)
{
    for (const char *at = list;; at++) {
        const size_t length = strcspn(at, ",");
        if (length == strlen(item) && memcmp(at, item, length) == 0)
            return true;
        at += length;
        if (!*at)
            return false;
    }
}

/* Lines are "ID:CONTROLLERS:GROUP". That of version 2 has no controllers. */
static bool find_group(const char *root, const char *controller, file_path *out)
{
    char line[PATH_MAX];
    bool found = false;
    FILE *file = open_in(root, "proc/self/cgroup");
    while (file && !found && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        found = group && lists(controllers, controller) &&
                file_path_format(out, NULL, "%s", group) == NAVPACK_OK;
    }
    if (file)
        fclose(file);
    return found;
}

/* In mountinfo, a space or a backslash is a backslash and three octal digits. */
static const char *unescape(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++) {
        if (*at == '\\' && strspn(at + 1, "01234567") >= 3) {
            *out++ = (char)((at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0'));
            at += 3;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
    return text;
}

/* The least limit from `group` up to `top`, the group that is mounted at `point`. */
static uint64_t least_upwards(const resource *wanted, const char *point, const char *top,
                              const char *group)
{
    const size_t hidden = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(group, top, hidden) != 0 || (group[hidden] && group[hidden] != '/'))
        return NO_LIMIT;
    file_path folder;
    if (strstr(group + hidden, "/..") || file_path_format(&folder, NULL, "%s%s%s", wanted->root,
                                                          point, group + hidden) != NAVPACK_OK)
        return NO_LIMIT;
    char *below = folder.text + strlen(wanted->root) + strlen(point);
    for (uint64_t least = NO_LIMIT;;) {
        const uint64_t limit = wanted->limit_in(folder.text);
        least = MIN(least, limit);
        char *slash = strrchr(below, '/');
        if (!slash)
            return least;
        *slash = '\0';
    }
}

/* A line is "ID PARENT DEVICE TOP POINT ... - TYPE SOURCE OPTIONS". */
static uint64_t limit_of_mount(const resource *wanted, char *line)
{
    char *tail = strstr(line, " - cgroup"), *head[5];
    if (!tail)
        return NO_LIMIT;
    *tail = '\0';
    tail += strlen(" - ");
    for (size_t i = 0; i < COUNT_OF(head); i++)
        head[i] = strsep(&line, " ");
    const bool unified = strcmp(strsep(&tail, " "), "cgroup2") == 0;
    strsep(&tail, " ");
    const char *options = strsep(&tail, "\n");
    file_path group;
    if (!head[3] || !head[4] || !options || (!unified && !lists(options, wanted->controller)) ||
        !find_group(wanted->root, unified ? "" : wanted->controller, &group))
        return NO_LIMIT;
    return least_upwards(wanted, unescape(head[4]), unescape(head[3]), group.text);
}

static uint64_t least_limit(const resource *wanted)
{
    /* A container's own limits are here, even where /proc does not say so. */
    uint64_t least = least_upwards(wanted, "/sys/fs/cgroup", "/", "");
    FILE *mounts = open_in(wanted->root, "proc/self/mountinfo");
    if (!mounts)
        return least;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, mounts) > 0;) {
        const uint64_t limit = limit_of_mount(wanted, line);
        least = MIN(least, limit);
    }
    free(line);
    fclose(mounts);
    return least;
}

uint64_t cgroup_cpus(const char *root)
{
    return least_limit(&(resource){root, "cpu", cpus_in});
}

uint64_t cgroup_memory(const char *root)
{
    return least_limit(&(resource){root, "memory", memory_in});
}
