#include "sweep/folder.h"

#include "common/error.h"
#include "measure/metric.h"
#include "sweep/tables.h"

#include <errno.h>
#include <fcntl.h>
#include <nettle/base16.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONFIG_NAME "config.yaml"
#define RESOLVED_NAME "config.resolved.yaml"
#define CONFIG_START "# Written by `rffbench run`, which replaces it. Copy it before editing.\n"

char *run_folder_default(const sweep_config *config)
{
    return g_build_filename("results", config->name, NULL);
}

char *run_folder_journals(const char *path)
{
    return g_build_filename(path, "journal", NULL);
}

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* True also of a file that is cut short within `start`. */
static bool starts_with(const char *folder, const char *name, const char *start)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t length = file ? MIN(g_mapped_file_get_length(file), strlen(start)) : 0;
    return file && (length == 0 || memcmp(g_mapped_file_get_contents(file), start, length) == 0);
}

static bool is_config_being_run(const char *folder, const char *name, const sweep_config *config)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat here, given;
    return config->path && stat(path, &here) == 0 && stat(config->path, &given) == 0 && here.st_dev == given.st_dev &&
           here.st_ino == given.st_ino;
}

/* Where the resolved config goes: config.yaml, unless that is the config being run. NULL if it is there already. */
static const char *run_folder_config_name(const char *folder, const sweep_config *config)
{
    if (is_config_being_run(folder, RESOLVED_NAME, config))
        return NULL;
    if (!is_config_being_run(folder, CONFIG_NAME, config))
        return CONFIG_NAME;
    return starts_with(folder, CONFIG_NAME, CONFIG_START) ? NULL : RESOLVED_NAME;
}

bool run_folder_holds_config(const char *path, const sweep_config *config)
{
    return is_config_being_run(path, CONFIG_NAME, config) || is_config_being_run(path, RESOLVED_NAME, config);
}

static owned_files *run_folder_files(const char *path)
{
    owned_files *files = owned_files_open(path, "run", OWNED_DURABLE);
    json_auto_t *manifest = manifest_read(path);
    if (!holds(path, "journal/lock") && !manifest)
        return files;
    g_autoptr(GString) table_start = g_string_new(NULL);
    schema_append_names(table_start, PART_KEY);
    owned_files_inherit(files, RESULTS_NAME, table_start->str);
    owned_files_inherit(files, MANIFEST_NAME, MANIFEST_START);
    owned_files_inherit(files, CONFIG_NAME, CONFIG_START);
    owned_files_inherit(files, RESOLVED_NAME, CONFIG_START);
    for (metric_list metric = metrics_all(); *metric; metric++)
        if ((*metric)->table)
            owned_files_inherit(files, (*metric)->table->file_name, table_start->str);
    return files;
}

bool run_folder_check(const char *path, const sweep_config *config, GError **error)
{
    if (!*path || (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR)))
        return input_error(error, "\"%s\" is not a folder; name one with -o", path);
    g_autoptr(owned_files) files = run_folder_files(path);
    const char *resolved = run_folder_config_name(path, config);
    if (!owned_files_check(files, RESULTS_NAME, error) || !owned_files_check(files, MANIFEST_NAME, error) ||
        (resolved && !owned_files_check(files, resolved, error)))
        return false;
    for (metric_list metric = metrics_all(); *metric; metric++)
        if ((*metric)->table && !owned_files_check(files, (*metric)->table->file_name, error))
            return false;
    return true;
}

static bool has_complete_results(const char *folder)
{
    json_auto_t *manifest = manifest_read(folder);
    return holds(folder, RESULTS_NAME) && !manifest_is_partial(manifest);
}

static bool has_lines_of(FILE *table, FILE *published)
{
    g_autofree char *wanted = NULL, *line = NULL;
    size_t wanted_room = 0, line_room = 0;
    while (getline(&wanted, &wanted_room, published) >= 0) {
        /* A failed row is tried again, so it may change. */
        for (bool found = strstr(wanted, ",failed,"); !found; found = g_str_equal(line, wanted))
            if (getline(&line, &line_room, table) < 0)
                return false;
    }
    return true;
}

/* Whether the table at `draft` has every row of the folder's results.csv that did not fail, in the same order. */
static bool published_rows_are_in(const char *folder, const char *draft)
{
    g_autofree char *path = g_build_filename(folder, RESULTS_NAME, NULL);
    FILE *published = fopen(path, "re");
    if (!published)
        return errno == ENOENT;
    FILE *table = fopen(draft, "re");
    bool has_all = table && has_lines_of(table, published);
    if (table)
        fclose(table);
    fclose(published);
    return has_all;
}

static const gint64 CHECKPOINT_MICROSECONDS = 30 * G_USEC_PER_SEC;
/* Checkpoints of a huge sweep come further apart, so that they take at most this share of one thread's time. */
enum { CHECKPOINT_SHARE = 50 };

struct sweep_output {
    const sweep *run;
    sweep_budget budget;
    const char *commit;
    int lock;
    journal_writer *journal;
    GMutex recording, publishing;
    bool interrupted, has_published;
    GPtrArray *notices;
    _Atomic gint64 next_checkpoint, deadline;
};

/* Makes the folder and locks it. Shards may hold it together, since each locks a byte of its own; a whole run locks the
 * whole file. The system frees the lock when its holder dies. */
static bool claim_folder(sweep_output *output, const char *journals, GError **error)
{
    const char *folder = output->run->folder;
    if (g_mkdir_with_parents(journals, 0777) != 0 || access(folder, W_OK) != 0)
        return file_write_error(folder, error);
    g_autofree char *path = g_build_filename(journals, "lock", NULL);
    output->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (output->lock < 0)
        return file_write_error(path, error);
    shard_choice shard = output->run->shard;
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = shard.count ? 1 : 0};
    range.l_start = (off_t)(shard.count * MOST_SHARDS + shard.index);
    /* Some cluster file systems have no locks. Shards must still run there, and each writes only its own file. */
    if (fcntl(output->lock, F_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES))
        return true;
    return input_error(
        error, "%s: another run is using this folder; wait for it to end, or name another folder with -o", folder);
}

sweep_output *sweep_output_open(const sweep *run, sweep_budget budget, const char *commit, GError **error)
{
    g_autoptr(sweep_output) output = g_new(sweep_output, 1);
    *output = (sweep_output){run, budget, commit, .lock = -1, .deadline = G_MAXINT64};
    output->notices = g_ptr_array_new_with_free_func(g_free);
    output->next_checkpoint = g_get_monotonic_time() + CHECKPOINT_MICROSECONDS;
    g_mutex_init(&output->recording);
    g_mutex_init(&output->publishing);
    g_autofree char *journals = run_folder_journals(run->folder);
    g_autofree char *name =
        run->shard.count ? g_strdup_printf("shard-%zu-of-%zu", run->shard.index, run->shard.count) : g_strdup("main");
    if (!claim_folder(output, journals, error) || !(output->journal = journal_writer_open(journals, name, error)))
        return NULL;
    return g_steal_pointer(&output);
}

void sweep_output_free(sweep_output *output)
{
    g_clear_pointer(&output->journal, journal_writer_free);
    if (output->lock >= 0)
        close(output->lock);
    g_mutex_clear(&output->recording);
    g_mutex_clear(&output->publishing);
    g_ptr_array_unref(output->notices);
    g_free(output);
}

static char *build_name(const journal_maker *maker)
{
    char *text = g_malloc0(BASE16_ENCODE_LENGTH(sizeof maker->bytes) + 1);
    base16_encode_update(text, sizeof maker->bytes, maker->bytes);
    return text;
}

/* The text of run.json. */
static char *describe_run(const sweep_output *output, row_tally rows)
{
    const sweep *run = output->run;
    const sweep_plan *plan = run->plan;
    const sweep_config *config = plan->config;
    g_autofree char *build = build_name(&plan->program_key.maker);
    json_auto_t *manifest =
        manifest_new(&(manifest_facts){output->commit, plan->program_digest, config->name, config->path, build,
                                       plan->maker, output->budget.threads, output->budget.slots, run->started, rows});
    size_t maker_count;
    const journal_maker *makers = journal_index_makers(run->journal, &maker_count);
    for (size_t i = 0; i < maker_count; i++)
        if (ledger_borrows_from(run->ledger, i)) {
            g_autofree char *other = build_name(&makers[i]);
            manifest_add_other_build(manifest, other);
        }
    for (const planned_dataset *data = plan->datasets; data < plan->datasets + config->dataset_count; data++)
        manifest_add_dataset(manifest, (manifest_dataset){data->choice->name, data->choice->params, data->digest,
                                                          data->scaling, data->summary});
    for (guint i = 0; i < config->labels->len; i++)
        manifest_add_label(manifest, g_array_index(config->labels, manifest_label, i));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < config->variant_count; i++) {
        const variant_entry *entry = config->variants[i].entry;
        if (entry->origin != ORIGIN_BUILT_IN && g_hash_table_add(seen, (void *)entry))
            manifest_add_guest(manifest, entry->variant->name, variant_origin_name(entry->origin), entry->source,
                               entry->digest);
    }
    return manifest_text(manifest);
}

static bool draft_results(sweep_output *output, row_tally rows, owned_files *files, GError **error)
{
    const sweep *run = output->run;
    const char *config_name = run_folder_config_name(run->folder, run->plan->config);
    g_autoptr(GString) config = g_string_append(g_string_new(CONFIG_START), run->plan->config->resolved_yaml);
    g_autofree char *manifest = describe_run(output, rows);
    /* Wherever the process dies, run.json never calls partial results complete. */
    if (rows.missing > 0)
        owned_files_draft(files, MANIFEST_NAME);
    return (!config_name || owned_files_append(files, config_name, config->str, config->len, error)) &&
           tables_draft(run->plan, run->ledger, files, &output->deadline, error) &&
           owned_files_append(files, MANIFEST_NAME, manifest, strlen(manifest), error);
}

/* Call with `publishing` held. Returns whether it wrote results, so false need not mean an error. */
static bool publish(sweep_output *output, GError **error)
{
    if (output->run->shard.count || output->interrupted)
        return false;
    row_tally rows = ledger_tally(output->run->ledger);
    if (rows.missing > 0 && (rows.ok == 0 || has_complete_results(output->run->folder)))
        return false;
    g_autoptr(owned_files) files = run_folder_files(output->run->folder);
    if (!owned_files_begin(files, error) || !draft_results(output, rows, files, error))
        return false;
    if (rows.missing > 0 && !output->has_published &&
        !published_rows_are_in(output->run->folder, owned_files_draft(files, RESULTS_NAME)))
        return false;
    bool committed = owned_files_commit(files, output->notices, error);
    output->has_published |= committed;
    return committed;
}

bool sweep_output_finish(sweep_output *output, GError **error)
{
    GError *cause = NULL;
    if (journal_writer_sync(output->journal, &cause)) {
        g_mutex_lock(&output->publishing);
        publish(output, &cause);
        g_mutex_unlock(&output->publishing);
    }
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}

bool sweep_output_record(sweep_output *output, const GByteArray *entries, const GArray *finished, GError **error)
{
    g_mutex_lock(&output->recording);
    bool appended = journal_writer_append(output->journal, entries, error);
    for (size_t i = 0; appended && i < finished->len; i++) {
        finished_pass pass = g_array_index(finished, finished_pass, i);
        ledger_enter(output->run->ledger, pass.place, pass.records);
    }
    g_mutex_unlock(&output->recording);
    if (!appended)
        return false;

    gint64 start = g_get_monotonic_time(), due = output->next_checkpoint;
    if (start < due || !atomic_compare_exchange_strong(&output->next_checkpoint, &due, G_MAXINT64))
        return true;
    bool done = sweep_output_finish(output, error);
    gint64 end = g_get_monotonic_time();
    output->next_checkpoint = end + MAX(CHECKPOINT_MICROSECONDS, CHECKPOINT_SHARE * (end - start));
    return done;
}

bool sweep_output_interrupt(sweep_output *output, double seconds)
{
    output->deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
    /* Lets a batch that is in the journal reach the ledger. */
    g_mutex_lock(&output->recording);
    g_mutex_unlock(&output->recording);
    g_mutex_lock(&output->publishing);
    bool written = publish(output, NULL);
    output->interrupted = true;
    g_mutex_unlock(&output->publishing);
    return written;
}

bool sweep_output_has_earlier_results(const sweep_output *output)
{
    return !output->run->shard.count && !output->has_published && holds(output->run->folder, RESULTS_NAME);
}

const GPtrArray *sweep_output_notices(const sweep_output *output)
{
    return output->notices;
}
