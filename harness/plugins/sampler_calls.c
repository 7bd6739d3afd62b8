#include "plugins/sampler_calls.h"

#include "common/csv.h"
#include "common/digest.h"
#include "common/error.h"
#include "common/params.h"
#include "datasets/datasets.h"
#include "plugins/recent.h"
#include "plugins/sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <rffbench/linalg.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Seeds below 2^31 never collide within a split, because multiplying by an odd number permutes them. */
static unsigned command_seed(const char *name, const rfb_problem *problem)
{
    rfb_rng rng = rfb_rng_stream(problem->seed >> 31, problem->split, name, "command");
    return (unsigned)((rfb_rng_bits(&rng) + problem->seed * 0x9E3779B1U) & G_MAXINT32);
}

/* The command's own words, then m, d, a 31-bit seed and the output path. */
static char **sampler_words(const variant_entry *entry, const rfb_problem *problem, const char *output_path)
{
    g_auto(GStrv) command = NULL;
    g_shell_parse_argv(entry->source, NULL, &command, NULL);
    g_autofree char *count = g_strdup_printf("%zu", sampler_frequency_count(problem));
    g_autofree char *dim = g_strdup_printf("%zu", problem->dim);
    g_autofree char *seed = g_strdup_printf("%u", command_seed(entry->variant->name, problem));
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)command);
    g_strv_builder_add_many(words, count, dim, seed, output_path, NULL);
    return g_strv_builder_end(words);
}

char *sampler_timed_digest(const variant_entry *entry, const char *draw_digest)
{
    g_auto(GStrv) command = NULL;
    g_shell_parse_argv(entry->source, NULL, &command, NULL);
    g_autoptr(GString) stamp = g_string_append(g_string_new(draw_digest), entry->source);
    for (char **word = command; *word; word++) {
        GStatBuf file;
        if (g_stat(*word, &file) == 0 && S_ISREG(file.st_mode))
            g_string_append_printf(stamp, " %jd.%09ld", (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    }
    return digest_text(stamp->str);
}

static char **set_parameter(char **environment, const char *prefix, const char *key, const char *value)
{
    g_autofree char *upper = g_ascii_strup(key, -1);
    g_autofree char *name = g_strconcat(prefix, g_strcanon(upper, G_CSET_A_2_Z G_CSET_DIGITS, '_'), NULL);
    return g_environ_setenv(environment, name, value, true);
}

static char **sampler_environment(char *const *assignments, const rfb_kernel *kernel, const char *rows_path)
{
    /* A value left in the user's shell would act as a parameter that results.csv does not show. */
    g_autoptr(GStrvBuilder) inherited = g_strv_builder_new();
    g_auto(GStrv) own = g_get_environ();
    for (char **entry = own; *entry; entry++)
        if (!g_str_has_prefix(*entry, "RFFBENCH_PARAM_") && !g_str_has_prefix(*entry, "RFFBENCH_KERNEL_"))
            g_strv_builder_add(inherited, *entry);
    char **environment = g_strv_builder_end(inherited);

    environment = g_environ_setenv(environment, "RFFBENCH_TRAIN", rows_path, true);
    environment = g_environ_setenv(environment, "RFFBENCH_KERNEL", kernel->type->name, true);
    const rfb_param *params = kernel->type->params;
    for (size_t i = 0; params && params[i].name; i++) {
        g_autoptr(GString) value = g_string_new("");
        csv_append_number(value, kernel->settings.values[i]);
        environment = set_parameter(environment, "RFFBENCH_KERNEL_", params[i].name, value->str);
    }
    for (; assignments && *assignments; assignments++) {
        const char *value = NULL, *key = params_split(*assignments, &value);
        environment = set_parameter(environment, "RFFBENCH_PARAM_", key, value);
    }
    return environment;
}

/* Whether the first column counts the rows, as R's row names and pandas' index do. */
static bool is_numbered(rfb_view found)
{
    double first = rfb_get(found, 0, 0);
    for (size_t i = 1; i < found.rows; i++)
        if (rfb_get(found, i, 0) != first + (double)i)
            return false;
    return found.rows > 1 && (first == 0 || first == 1);
}

static bool check_output(rfb_view found, size_t count, size_t dim, GError **error)
{
    if (found.rows != count || (found.cols != dim && found.cols != dim + 1))
        return input_error(
            error,
            "the sampler wrote a %zu x %zu array; it must be m x d = %zu x %zu, or have one more column of weights",
            found.rows, found.cols, count, dim);
    bool has_row_names = found.cols > dim && is_numbered(found);
    for (size_t i = 0; has_row_names && i < count; i++)
        if (rfb_get(found, i, dim) < 0)
            return input_error(error,
                               "the sampler's first column counts its rows, and row %zu has a negative weight; column "
                               "d + 1 holds weights, so write no row names",
                               i + 1);
    return true;
}

static GBytes *sampler_read(const char *path, const rfb_problem *problem, GError **error)
{
    size_t count = sampler_frequency_count(problem), dim = problem->dim;
    size_t bytes = count * (dim + 1) * sizeof(double);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        input_error(error, "the sampler wrote no file; its last argument is the path to write");
        return NULL;
    }
    /* With room for a wrong shape, so that the error can name it. */
    rfb_matrix found;
    if (!array_file_read(path, 4 * bytes + (1U << 20), &found, error)) {
        g_prefix_error(error, "cannot read what the sampler wrote as plain numbers, with no row or column names: ");
        return NULL;
    }
    g_autofree double *values = found.data;
    if (!check_output(rfb_as_view(found), count, dim, error))
        return NULL;

    sampler_draw *draw = g_malloc0(sizeof *draw + bytes);
    draw->count = count;
    draw->dim = dim;
    for (size_t i = 0; i < count; i++) {
        double *row = draw->values + i * (dim + 1);
        row[dim] = 1 / (double)count;
        memcpy(row, values + i * found.stride, found.cols * sizeof(double));
    }
    g_autofree char *digest = digest_bytes(draw->values, bytes);
    g_strlcpy(draw->digest, digest, sizeof draw->digest);
    return g_bytes_new_take(draw, sizeof *draw + bytes);
}

/* Threads cross from one job to the next at different times. */
enum { ROW_FILES_KEPT = 2 };

struct sampler_caller {
    worker_pool *workers;
    GMutex lock;  /* for the rest */
    char *folder; /* NULL until the first call */
    size_t files_made;
    recent_items *row_files;
};

sampler_caller *sampler_caller_new(worker_pool *workers)
{
    sampler_caller *caller = g_new(sampler_caller, 1);
    *caller = (sampler_caller){workers, .row_files = recent_items_new(ROW_FILES_KEPT)};
    g_mutex_init(&caller->lock);
    return caller;
}

void sampler_caller_free(sampler_caller *caller)
{
    recent_items_free(caller->row_files);
    remove_temporary_folder(caller->folder);
    g_free(caller->folder);
    g_mutex_clear(&caller->lock);
    g_free(caller);
}

void sampler_caller_abandon(sampler_caller *caller)
{
    g_mutex_lock(&caller->lock);
    remove_temporary_folder(caller->folder);
}

typedef struct {
    char *path;
    int descriptor; /* of what the path links to, or -1 */
    int watch;      /* from watch_openings, or -1 */
} temporary;

static void remove_file(void *data)
{
    temporary *file = data;
    g_remove(file->path);
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->watch >= 0)
        close(file->watch);
    g_free(file->path);
    g_free(file);
}

/* A `temporary` with a new path, whose file and descriptors go with the last reference. The lock must be held. */
static GBytes *temporary_file(sampler_caller *caller, const char *name, int descriptor)
{
    temporary *file = g_new(temporary, 1);
    *file = (temporary){g_strdup_printf("%s/%zu-%s", caller->folder, ++caller->files_made, name), descriptor, -1};
    return g_bytes_new_with_free_func(file, sizeof *file, remove_file, file);
}

static temporary *temporary_of(GBytes *file)
{
    return (temporary *)g_bytes_get_data(file, NULL);
}

static const char *path_of(GBytes *file)
{
    return temporary_of(file)->path;
}

/* A descriptor with events to read once any process has opened the file, or -1. One opening here proves that this file
 * system reports them. */
static int watch_openings(const char *path)
{
    int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (watch < 0)
        return -1;
    int trial = inotify_add_watch(watch, path, IN_OPEN) < 0 ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (trial >= 0)
        close(trial);
    char events[4096];
    if (read(watch, events, sizeof events) > 0)
        return watch;
    close(watch);
    return -1;
}

/* The events are never taken, so every later call that is given this file counts as opening it too. */
static bool may_have_been_opened(GBytes *file)
{
    int watch = temporary_of(file)->watch, waiting = 0;
    return watch < 0 || ioctl(watch, FIONREAD, &waiting) != 0 || waiting > 0;
}

static void fill_rows(const void *context, size_t first, rfb_matrix block)
{
    const rfb_problem *problem = context;
    rfb_rows_read(&(rfb_rows){problem->train.raw, NULL, problem->train.column_sigmas}, first, block);
    for (size_t i = 0; i < block.rows; i++)
        for (size_t j = 0; j < block.cols; j++)
            rfb_matrix_row(block, i)[j] /= problem->kernel->sigma;
}

static GBytes *cannot_share(GError **error)
{
    input_error(error, "cannot share the training rows with the sampler: %s", g_strerror(errno));
    return NULL;
}

/* The rows' file has no name, so the system frees it however this process ends. A link gives it a path with the right
 * ending, which any of the user's processes can open. The lock must be held. */
static GBytes *share_rows(sampler_caller *caller, const rfb_problem *problem, GError **error)
{
    g_autofree char *name = g_build_filename(caller->folder, "rows-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return cannot_share(error);
    g_autoptr(GBytes) file = temporary_file(caller, "train.npy", descriptor);
    g_autofree char *target = g_strdup_printf("/proc/%d/fd/%d", getpid(), descriptor);
    if (g_unlink(name) != 0 || symlink(target, path_of(file)) != 0)
        return cannot_share(error);
    if (npy_write_descriptor(descriptor, problem->train.raw.rows, problem->train.raw.cols, fill_rows, problem, error))
        return g_steal_pointer(&file);
    g_prefix_error(error, "cannot write the sampler's training rows in %s: ", g_get_tmp_dir());
    return NULL;
}

/* The file of the request's training rows, or NULL. The lock must be held. */
static GBytes *rows_file(sampler_caller *caller, const sampler_request *request, GError **error)
{
    if (!caller->folder)
        caller->folder = g_dir_make_tmp("rffbench-XXXXXX", error);
    if (!caller->folder)
        return NULL;
    /* Each sampler and setting of its parameters has its own file, so that an opening shows who reads the rows. */
    g_autofree char *key = g_strdup_printf("%s %a %p %p", request->rows_key, request->problem->kernel->sigma,
                                           (const void *)request->entry, (const void *)request->assignments);
    GBytes *rows = recent_items_get(caller->row_files, key);
    if (rows)
        return rows;
    rows = share_rows(caller, request->problem, error);
    if (rows && request->opened_rows)
        temporary_of(rows)->watch = watch_openings(path_of(rows));
    if (rows)
        recent_items_put(caller->row_files, key, rows, 1);
    return rows;
}

/* An interpreter's last lines hold its error. Lines that only underline code are left out. */
static char *last_lines(const char *path)
{
    g_autoptr(GMappedFile) log = g_mapped_file_new(path, false, NULL);
    size_t length = log ? g_mapped_file_get_length(log) : 0, kept = MIN(length, 400);
    g_autofree char *tail =
        g_utf8_make_valid(kept ? g_mapped_file_get_contents(log) + length - kept : "", (gssize)kept);
    g_auto(GStrv) lines = g_regex_split_simple("\\s*\\R\\s*(?:[~^]+\\s*\\R\\s*)?", g_strstrip(tail), 0, 0);
    size_t count = g_strv_length(lines);
    return g_strjoinv(" / ", lines + count - MIN(count, 2));
}

static GVariant *run_command(G_GNUC_UNUSED const variant_entry *entry, GVariant *request, GError **error)
{
    g_autofree const char **words = NULL, **environment = NULL;
    const char *log;
    g_variant_get(request, "(^a&ay^a&ay^&ay)", &words, &environment, &log);
    g_autofree char *folder = g_path_get_dirname(log);
    worker_adopt_folder(folder);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_MERGE);
    g_subprocess_launcher_set_environ(launcher, (char **)environment);
    g_subprocess_launcher_set_stdout_file_path(launcher, log);
    gint64 start = g_get_monotonic_time();
    g_autoptr(GSubprocess) child = g_subprocess_launcher_spawnv(launcher, words, error);
    if (!child || !g_subprocess_wait(child, NULL, error)) {
        g_prefix_error(error, "cannot start the sampler: ");
        return NULL;
    }
    if (g_subprocess_get_successful(child))
        return g_variant_new_double(1e-6 * (double)(g_get_monotonic_time() - start));
    g_autofree char *said = last_lines(log);
    if (g_subprocess_get_if_signaled(child))
        input_error(error, "the sampler crashed with signal %d (%s)%s%s", g_subprocess_get_term_sig(child),
                    g_strsignal(g_subprocess_get_term_sig(child)), *said ? ": " : "", said);
    else
        input_error(error, "the sampler ended with exit status %d%s%s", g_subprocess_get_exit_status(child),
                    *said ? ": " : "", said);
    return NULL;
}

const worker_job command_job = {"command", run_command};

/* Reasons go into results.csv, which must not change from run to run. */
static void hide_paths(GError *error, GBytes *output, GBytes *rows)
{
    GString *message = g_string_new(error->message);
    g_string_replace(message, path_of(output), "OUTPUT", 0);
    g_string_replace(message, path_of(rows), "RFFBENCH_TRAIN", 0);
    g_free(error->message);
    error->message = g_string_free(message, false);
}

GBytes *sampler_call(sampler_caller *caller, const sampler_request *request, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&caller->lock);
    g_autoptr(GBytes) rows = rows_file(caller, request, error);
    if (!rows)
        return NULL;
    /* numpy.save would add this ending to any other name. */
    g_autoptr(GBytes) output = temporary_file(caller, "frequencies.npy", -1);
    g_autoptr(GBytes) log = temporary_file(caller, "log.txt", -1);
    g_clear_pointer(&locker, g_mutex_locker_free);

    g_auto(GStrv) words = sampler_words(request->entry, request->problem, path_of(output));
    g_auto(GStrv) environment = sampler_environment(request->assignments, request->problem->kernel, path_of(rows));
    GVariant *command = g_variant_new("(^aay^aay^ay)", words, environment, path_of(log));
    g_autoptr(GVariant) done = worker_pool_call(caller->workers, request->entry, &command_job, command, error);
    if (done && request->seconds)
        *request->seconds = g_variant_get_double(done);
    if (request->opened_rows)
        *request->opened_rows = may_have_been_opened(rows);
    GBytes *draw = done ? sampler_read(path_of(output), request->problem, error) : NULL;
    if (error && *error)
        hide_paths(*error, output, rows);
    return draw;
}
