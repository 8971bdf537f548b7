/* /proc/self/cgroup names this process's group in each hierarchy. /proc/self/mountinfo says where
 * each hierarchy is mounted, and which group is at the top of the mount. That need not be the root
 * group, because a container sees only its own subtree. */
#include "os/cgroup.h"

#include <stdio.h>
#include <stdlib.h>

#include "os/path.h"

#define NO_LIMIT UINT64_MAX

/* Cgroup v1 writes "no limit" as a number near 2^63. The exact value depends on the page size. */
#define MIN_UNLIMITED ((int64_t)1 << 62)

/* How to find the limit on one resource, CPU or memory. */
typedef struct resource {
    const char *root;                         /* prefix of every path */
    const char *controller;                   /* the name of its cgroup v1 controller */
    uint64_t (*limit_in)(const char *folder); /* reads the limit of one group */
} resource;

static FILE *open_in(const char *folder, const char *name)
{
    file_path path;
    const bool fits = file_path_format(&path, NULL, "%s/%s", folder, name) == NAVPACK_OK;
    return fits ? fopen(path.text, "re") : NULL;
}

/* Finds the first line of a file that starts with `prefix`, and copies the rest of it to `out`.
 * `out` is "" if there is no such line or file. */
static void read_line(const char *folder, const char *name, const char *prefix, char *out,
                      size_t size)
{
    char line[128];
    FILE *file = open_in(folder, name);
    *out = '\0';
    while (file && !*out && fgets(line, sizeof line, file)) {
        if (strncmp(line, prefix, strlen(prefix)) == 0)
            snprintf(out, size, "%s", line + strlen(prefix));
    }
    if (file)
        fclose(file);
}

/* "max", -1 and an empty string all mean that there is no limit. */
static uint64_t parse_limit(const char *text)
{
    const int64_t number = strtoll(text, NULL, 10);
    return number > 0 && number < MIN_UNLIMITED ? (uint64_t)number : NO_LIMIT;
}

static uint64_t read_limit(const char *folder, const char *name, const char *prefix)
{
    char text[128];
    read_line(folder, name, prefix, text, sizeof text);
    return parse_limit(text);
}

static uint64_t whole_cpus(uint64_t quota, uint64_t period)
{
    return quota == NO_LIMIT || period == NO_LIMIT ? NO_LIMIT : DIVIDE_UP(quota, period);
}

/* Cgroup v2 has "QUOTA PERIOD" in cpu.max. Cgroup v1 has the two numbers in separate files. */
static uint64_t cpus_in(const char *folder)
{
    char quota_and_period[128];
    read_line(folder, "cpu.max", "", quota_and_period, sizeof quota_and_period);
    const char *period = strchr(quota_and_period, ' ');
    if (period)
        return whole_cpus(parse_limit(quota_and_period), parse_limit(period));
    return whole_cpus(read_limit(folder, "cpu.cfs_quota_us", ""),
                      read_limit(folder, "cpu.cfs_period_us", ""));
}

static uint64_t memory_in(const char *folder)
{
    const uint64_t limits[] = {
        read_limit(folder, "memory.max", ""),
        /* A process above memory.high is not killed, but it is throttled severely. */
        read_limit(folder, "memory.high", ""),
        read_limit(folder, "memory.limit_in_bytes", ""),
        /* This value includes the limits of ancestor groups, which a container cannot see. */
        read_limit(folder, "memory.stat", "hierarchical_memory_limit "),
    };
    return MIN(MIN(limits[0], limits[1]), MIN(limits[2], limits[3]));
}

/* Returns whether a comma-separated list contains `item`. An empty list contains the item "". */
static bool list_contains(const char *list, const char *item)
{
    for (const char *cursor = list;; cursor++) {
        const size_t length = strcspn(cursor, ",");
        if (length == strlen(item) && memcmp(cursor, item, length) == 0)
            return true;
        cursor += length;
        if (!*cursor)
            return false;
    }
}

/* Finds this process's group for a controller. Each line of /proc/self/cgroup has the form
 * "ID:CONTROLLERS:GROUP". In the line for cgroup v2, CONTROLLERS is empty. */
static bool find_group(const char *root, const char *controller, file_path *out)
{
    char line[PATH_MAX];
    bool found = false;
    FILE *file = open_in(root, "proc/self/cgroup");
    while (file && !found && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        found = group && list_contains(controllers, controller) &&
                file_path_format(out, NULL, "%s", group) == NAVPACK_OK;
    }
    if (file)
        fclose(file);
    return found;
}

/* Decodes a path from mountinfo in place. That file writes a space or a backslash as a backslash
 * and three octal digits. */
static const char *unescape(char *text)
{
    char *out = text;
    for (const char *cursor = text; *cursor; cursor++) {
        if (*cursor == '\\' && strspn(cursor + 1, "01234567") >= 3) {
            *out++ = (char)((cursor[1] - '0') << 6 | (cursor[2] - '0') << 3 | (cursor[3] - '0'));
            cursor += 3;
        } else {
            *out++ = *cursor;
        }
    }
    *out = '\0';
    return text;
}

/* Returns the lowest limit of `group` and its ancestors up to `top`, which is the group mounted at
 * `mount_point`. Returns NO_LIMIT if `group` is outside that mount. */
static uint64_t min_limit_of_ancestors(const resource *wanted, const char *mount_point,
                                       const char *top, const char *group)
{
    const size_t top_length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(group, top, top_length) != 0 || (group[top_length] && group[top_length] != '/'))
        return NO_LIMIT;
    file_path folder;
    if (strstr(group + top_length, "/..") ||
        file_path_format(&folder, NULL, "%s%s%s", wanted->root, mount_point, group + top_length) !=
            NAVPACK_OK)
        return NO_LIMIT;
    char *below = folder.text + strlen(wanted->root) + strlen(mount_point);
    for (uint64_t lowest = NO_LIMIT;;) {
        const uint64_t limit = wanted->limit_in(folder.text);
        lowest = MIN(lowest, limit);
        char *slash = strrchr(below, '/');
        if (!slash)
            return lowest;
        *slash = '\0';
    }
}

/* Returns the limit found through one line of mountinfo, which has the form
 * "ID PARENT DEVICE TOP MOUNT_POINT ... - TYPE SOURCE OPTIONS". */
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
    if (!head[3] || !head[4] || !options ||
        (!unified && !list_contains(options, wanted->controller)) ||
        !find_group(wanted->root, unified ? "" : wanted->controller, &group))
        return NO_LIMIT;
    return min_limit_of_ancestors(wanted, unescape(head[4]), unescape(head[3]), group.text);
}

static uint64_t effective_limit(const resource *wanted)
{
    /* A container has its own limits in /sys/fs/cgroup, even if /proc does not list that mount. */
    uint64_t lowest = min_limit_of_ancestors(wanted, "/sys/fs/cgroup", "/", "");
    FILE *mounts = open_in(wanted->root, "proc/self/mountinfo");
    if (!mounts)
        return lowest;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, mounts) > 0;) {
        const uint64_t limit = limit_of_mount(wanted, line);
        lowest = MIN(lowest, limit);
    }
    free(line);
    fclose(mounts);
    return lowest;
}

uint64_t cgroup_cpus(const char *root)
{
    return effective_limit(&(resource){root, "cpu", cpus_in});
}

uint64_t cgroup_memory(const char *root)
{
    return effective_limit(&(resource){root, "memory", memory_in});
}
