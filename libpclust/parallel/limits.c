/* The limits that Linux puts on this process, from /proc and cgroups of either version. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "parallel/machine.h"

/* Reads the numbers that follow `label` on the first line that starts with it. A missing file,
 * line or number gives NaN, and so does "max". */
static double read_number(const char *folder, const char *name, const char *label, int position)
{
    char text[PATH_MAX];
    const int length = snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = length < PATH_MAX ? fopen(text, "re") : NULL;
    if (file == NULL)
        return NAN;
    double number = NAN;
    while (isnan(number) && fgets(text, sizeof text, file) != NULL) {
        if (strncmp(text, label, strlen(label)) != 0)
            continue;
        char *next = text + strlen(label);
        for (int i = 0; i <= position; i++) {
            const char *start = next;
            const long long value = strtoll(start, &next, 10);
            number = next == start ? NAN : (double)value;
        }
    }
    (void)fclose(file);
    return number;
}

/* A limit on any ancestor of this process's cgroup binds it too. */
static double least_up_the_tree(const char *mount, const char *path,
                                double (*limit_in)(const char *folder))
{
    char folder[PATH_MAX];
    if (snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s", mount, path) >= PATH_MAX)
        return INFINITY;
    double least = INFINITY;
    while (strlen(folder) >= strlen("/sys/fs/cgroup")) {
        least = fmin(least, limit_in(folder));
        *strrchr(folder, '/') = '\0';
    }
    return least;
}

/* Lines are "number:controllers:path", where version 2 has no controllers. */
static double cgroup_limit(const char *controller, double (*limit_in)(const char *folder))
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (file == NULL)
        return INFINITY;
    double least = INFINITY;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file) != NULL) {
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *path = controllers ? strchr(++controllers, ':') : NULL;
        if (path == NULL)
            continue;
        *path++ = '\0';
        if (*controllers == '\0' || strstr(controllers, controller) != NULL)
            least = fmin(least, least_up_the_tree(controllers, path, limit_in));
    }
    (void)fclose(file);
    return least;
}

static double core_quota_in(const char *folder)
{
    const double version_1 = read_number(folder, "cpu.cfs_quota_us", "", 0) /
                             read_number(folder, "cpu.cfs_period_us", "", 0);
    const double version_2 =
        read_number(folder, "cpu.max", "", 0) / read_number(folder, "cpu.max", "", 1);
    return version_1 > 0 ? version_1 : version_2;
}

double pc_machine_core_quota(void)
{
    return cgroup_limit("cpu", core_quota_in);
}

/* Cached files count as used, but the kernel drops them before it kills anything. */
static double free_memory_in(const char *folder)
{
    const double version_1 = read_number(folder, "memory.limit_in_bytes", "", 0) -
                             read_number(folder, "memory.usage_in_bytes", "", 0) +
                             read_number(folder, "memory.stat", "total_inactive_file ", 0) +
                             read_number(folder, "memory.stat", "total_active_file ", 0);
    const double version_2 = read_number(folder, "memory.max", "", 0) -
                             read_number(folder, "memory.current", "", 0) +
                             read_number(folder, "memory.stat", "inactive_file ", 0) +
                             read_number(folder, "memory.stat", "active_file ", 0);
    return fmin(version_1, version_2);
}

double pc_machine_free_memory(void)
{
    const double node = 1024 * read_number("/proc", "meminfo", "MemAvailable:", 0);
    return fmin(node, cgroup_limit("memory", free_memory_in));
}
