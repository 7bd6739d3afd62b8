#include "sweep/output.h"

#include "sweep/folder.h"
#include "sweep/manifest.h"
#include "sweep/tables.h"

#include <stdatomic.h>

static const gint64 CHECKPOINT_MICROSECONDS = 30 * G_USEC_PER_SEC;
/* Checkpoints of a huge sweep come further apart, so that they take at most this share of one thread's time. */
enum { CHECKPOINT_SHARE = 50 };

struct sweep_output {
    const sweep *run;
    sweep_budget budget;
    const char *commit;
    run_folder *folder;
    journal_writer *journal;
    GMutex recording, publishing;
    bool interrupted, has_published;
    GPtrArray *notices;
    _Atomic gint64 next_checkpoint, deadline;
};

sweep_output *sweep_output_open(const sweep *run, sweep_budget budget, const char *commit, GError **error)
{
    g_autoptr(sweep_output) output = g_new(sweep_output, 1);
    *output = (sweep_output){run,
                             budget,
                             commit,
                             run_folder_claim(run->folder, run->shard, error),
                             .notices = g_ptr_array_new_with_free_func(g_free),
                             .next_checkpoint = g_get_monotonic_time() + CHECKPOINT_MICROSECONDS,
                             .deadline = G_MAXINT64};
    g_mutex_init(&output->recording);
    g_mutex_init(&output->publishing);
    g_autofree char *journals = run_folder_journals(run->folder);
    g_autofree char *name =
        run->shard.count ? g_strdup_printf("shard-%zu-of-%zu", run->shard.index, run->shard.count) : g_strdup("main");
    if (!output->folder || !(output->journal = journal_writer_open(journals, name, error)))
        return NULL;
    return g_steal_pointer(&output);
}

void sweep_output_free(sweep_output *output)
{
    g_clear_pointer(&output->journal, journal_writer_free);
    g_clear_pointer(&output->folder, run_folder_free);
    g_mutex_clear(&output->recording);
    g_mutex_clear(&output->publishing);
    g_ptr_array_unref(output->notices);
    g_free(output);
}

static bool draft_results(sweep_output *output, cell_tally cells, owned_files *files, GError **error)
{
    const sweep *run = output->run;
    const char *config_name = run_folder_config_name(run->folder, run->plan->config);
    g_autoptr(GString) config = g_string_append(g_string_new(CONFIG_START), run->plan->config->resolved_yaml);
    g_autoptr(GString) manifest = manifest_text(run, output->budget, cells, output->commit);
    /* Wherever the process dies, run.json never calls partial results complete. */
    if (cells.missing > 0)
        owned_files_draft(files, MANIFEST_NAME);
    return (!config_name || owned_files_append(files, config_name, config->str, config->len, error)) &&
           tables_draft(run->plan, run->ledger, files, &output->deadline, error) &&
           owned_files_append(files, MANIFEST_NAME, manifest->str, manifest->len, error);
}

static bool write_results(sweep_output *output, cell_tally cells, GError **error)
{
    g_autoptr(owned_files) files = run_folder_files(output->run->folder);
    if (!owned_files_begin(files, error) || !draft_results(output, cells, files, error))
        return false;
    if (cells.missing > 0 && !output->has_published &&
        !run_folder_rows_are_in(output->folder, owned_files_draft(files, RESULTS_NAME)))
        return false;
    bool committed = owned_files_commit(files, error);
    g_ptr_array_extend_and_steal(output->notices, owned_files_take_notices(files));
    output->has_published |= committed;
    return committed;
}

/* Call with the lock held. Returns whether it wrote results, so false need not mean an error. */
static bool publish(sweep_output *output, GError **error)
{
    if (output->run->shard.count || output->interrupted)
        return false;
    cell_tally cells = ledger_tally(output->run->ledger);
    if (cells.missing > 0 && (cells.ok == 0 || run_folder_has_complete_results(output->folder)))
        return false;
    return write_results(output, cells, error);
}

static bool sync_and_publish(sweep_output *output, GError **error)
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
    bool done = sync_and_publish(output, error);
    gint64 end = g_get_monotonic_time();
    output->next_checkpoint = end + MAX(CHECKPOINT_MICROSECONDS, CHECKPOINT_SHARE * (end - start));
    return done;
}

bool sweep_output_finish(sweep_output *output, GError **error)
{
    return sync_and_publish(output, error);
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
    return !output->run->shard.count && !output->has_published && run_folder_has_results(output->folder);
}

const GPtrArray *sweep_output_notices(const sweep_output *output)
{
    return output->notices;
}
