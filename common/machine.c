#include "common/machine.h"

#include "common/address_space.h"
#include "common/digest.h"
#include "common/launch.h"

#include <cblas.h>
#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

/* A file that cannot be read has no parts. */
static GStrv read_parts(const char *path, const char *separator)
{
    g_autofree char *text = NULL;
    return g_strsplit(g_file_get_contents(path, &text, NULL, NULL) ? text : "", separator, -1);
}

/* What follows the colon on the first line of a /proc file that starts with `name`, or NULL. */
static char *proc_field(const char *path, const char *name)
{
    g_auto(GStrv) lines = read_parts(path, "\n");
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, name) && strchr(*line, ':'))
            return g_strstrip(g_strdup(strchr(*line, ':') + 1));
    return NULL;
}

/* The number at `field` of a cgroup's file, or infinity where there is none or it means no limit. */
static double group_number(const char *folder, const char *name, size_t field)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_auto(GStrv) fields = read_parts(path, " ");
    bool found = field < g_strv_length(fields) && g_ascii_isdigit(fields[field][0]);
    return found ? g_ascii_strtod(fields[field], NULL) : INFINITY;
}

typedef double group_limit(const char *folder, bool is_version_2);

static double group_memory(const char *folder, bool is_version_2)
{
    return group_number(folder, is_version_2 ? "memory.max" : "memory.limit_in_bytes", 0);
}

static double group_cores(const char *folder, bool is_version_2)
{
    double quota = group_number(folder, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (isinf(quota))
        return quota;
    return quota / (is_version_2 ? group_number(folder, "cpu.max", 1) : group_number(folder, "cpu.cfs_period_us", 0));
}

/* A limit may be set on this process's cgroup or on any above it. */
static double least_limit(const char *controller, group_limit *limit)
{
    double least = INFINITY;
    g_auto(GStrv) lines = read_parts("/proc/self/cgroup", "\n");
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3); /* number, controllers (none in version 2), group */
        if (g_strv_length(fields) != 3)
            continue;
        g_auto(GStrv) controllers = g_strsplit(fields[1], ",", -1);
        if (*controllers && !g_strv_contains((const char *const *)controllers, controller))
            continue;
        char *group = fields[2];
        for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
            *end = '\0';
            g_autofree char *folder = g_build_filename("/sys/fs/cgroup", fields[1], group, NULL);
            least = fmin(least, limit(folder, !*controllers));
        }
    }
    return least;
}

size_t machine_cores(void)
{
    return (size_t)fmax(1, fmin(omp_get_num_procs(), ceil(least_limit("cpu", group_cores))));
}

/* A positive number from the environment, or 0. */
static double slurm_number(const char *name)
{
    const char *text = g_getenv(name);
    return text ? (double)g_ascii_strtoull(text, NULL, 10) : 0;
}

/* Slurm ends a job that passes its --mem or --mem-per-cpu, whether or not a cgroup shows the limit. Both are in MiB,
 * and 0 means the whole node. */
static double slurm_memory(void)
{
    double per_node = slurm_number("SLURM_MEM_PER_NODE"), per_cpu = slurm_number("SLURM_MEM_PER_CPU");
    double cpus = slurm_number("SLURM_CPUS_PER_TASK");
    if (cpus == 0)
        cpus = fmax(slurm_number("SLURM_CPUS_ON_NODE"), 1);
    return fmin(per_node > 0 ? per_node : INFINITY, per_cpu > 0 ? per_cpu * cpus : INFINITY) * (1 << 20);
}

size_t machine_memory(size_t requested)
{
    size_t whole = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    if (!requested) {
        g_autofree char *kibibytes = proc_field("/proc/meminfo", "MemAvailable");
        requested = kibibytes ? g_ascii_strtoull(kibibytes, NULL, 10) * 1024 : whole;
    }
    double imposed = fmin(least_limit("memory", group_memory), fmin(slurm_memory(), (double)address_space_left()));
    return (size_t)fmin((double)MIN(requested, whole), imposed);
}

char *machine_cpu_name(void)
{
    char *name = proc_field("/proc/cpuinfo", "model name");
    return name ? name : g_strdup("unknown");
}

double machine_flop_rate(void)
{
    enum { SIDE = 256, TRIALS = 3 };
    g_autofree double *factor = g_new0(double, SIDE *SIDE), *product = g_new0(double, SIDE *SIDE);
    gint64 fastest = G_MAXINT64;
    for (int trial = 0; trial < TRIALS; trial++) {
        gint64 start = g_get_monotonic_time();
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, SIDE, SIDE, SIDE, 1, factor, SIDE, factor, SIDE, 0,
                    product, SIDE);
        gint64 taken = g_get_monotonic_time() - start;
        fastest = MIN(fastest, MAX(taken, 1));
    }
    return 2.0 * SIDE * SIDE * SIDE * G_USEC_PER_SEC / (double)fastest;
}

char *machine_program_digest(GError **error)
{
    g_autofree char *path = launch_program_file();
    return digest_file(path, error);
}
