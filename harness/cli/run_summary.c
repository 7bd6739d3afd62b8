#include "cli/run_summary.h"

#include "cli/progress_bar.h"
#include "cli/run_table.h"
#include "measure/metric.h"
#include "sweep/folder.h"

#include <stdio.h>
#include <string.h>

enum { MOST_REASONS = 6 };

static const char *plural(size_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

void print_dataset_line(const planned_dataset *data)
{
    fprintf(stderr, "%s: %s\n", data->choice->name, data->summary);
}

typedef struct {
    char *text;
    size_t cells;
} reason_count;

/* Returns false when there is no room for another reason. */
static bool count_reason(GArray *reasons, const char *text)
{
    for (size_t i = 0; i < reasons->len; i++) {
        reason_count *known = &g_array_index(reasons, reason_count, i);
        if (g_str_equal(known->text, text))
            return ++known->cells;
    }
    if (reasons->len == MOST_REASONS)
        return false;
    g_array_append_val(reasons, ((reason_count){g_strdup(text), 1}));
    return true;
}

/* Why cells were skipped, to standard output, or why they failed, to standard error. */
static void print_reasons(const sweep *run, cell_status status)
{
    const sweep_plan *plan = run->plan;
    g_autoptr(GArray) reasons = g_array_new(FALSE, FALSE, sizeof(reason_count));
    g_autoptr(GString) text = g_string_new(NULL);
    size_t others = 0;
    for (const planned_stage *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++) {
        size_t unit_rows = stage->dataset->widths.count * plan->config->seed_count;
        for (size_t i = 0; i < plan->units_per_stage * unit_rows; i++) {
            cell_status found;
            cell_record record;
            if (!ledger_status(run->ledger, stage->first_row + i, &found) || found != status ||
                !ledger_read(run->ledger, stage->first_row + i, &record))
                continue;
            g_string_assign(text, stage->units[i / unit_rows].variant->entry->variant->name);
            others += !count_reason(reasons, g_string_append(g_string_append(text, ": "), record.reason)->str);
            cell_record_clear(&record);
        }
    }
    FILE *out = status == CELL_FAILED ? stderr : stdout;
    const char *verb = status == CELL_FAILED ? "Failed" : "Skipped";
    fflush(stdout);
    for (size_t i = 0; i < reasons->len; i++) {
        reason_count *reason = &g_array_index(reasons, reason_count, i);
        fprintf(out, "%s in %zu cell%s: %s\n", verb, reason->cells, plural(reason->cells, "s"), reason->text);
        g_free(reason->text);
    }
    if (others)
        fprintf(out, "%s in %zu more for other reasons.\n", verb, others);
}

void print_forecast(const sweep *run, const workload *load, sweep_budget budget, size_t memory_limit)
{
    cell_tally cells = ledger_tally(run->ledger);
    printf("%zu cell%s: %zu to compute, %zu already done, %zu skipped\n", cells.total, plural(cells.total, "s"),
           cells.missing, cells.reused, cells.skipped);
    print_reasons(run, CELL_SKIPPED);
    if (run->shard.count)
        printf("Shard %zu/%zu has %zu pass%s to run.\n", run->shard.index, run->shard.count, load->passes,
               plural(load->passes, "es"));

    g_autofree char *time = format_duration(budget_seconds(budget, load));
    g_autofree char *need = budget_format_bytes(budget.bytes), *limit = budget_format_bytes((double)memory_limit);
    printf("Memory: about %s of %s, with %zu pass%s at a time\n", need, limit, budget.workers,
           plural(budget.workers, "es"));
    printf("Time: roughly %s on %zu thread%s\n", time, budget.threads, plural(budget.threads, "s"));
    printf("Results would go to %s\n", run->folder);
    fflush(stdout);
}

static void print_unmet_metrics(const sweep_plan *plan)
{
    for (size_t i = 0; i < METRIC_METHOD_COUNT; i++) {
        const metric_method *method = metric_method_at(i);
        for (size_t j = 0; method->unmet && j < plan->stage_count; j++)
            if (plan->stages[j].unmet & method->serves) {
                fprintf(stderr, "The metric %s, so it stays empty on %s and any data set like it.\n", method->unmet,
                        plan->stages[j].dataset->choice->name);
                break;
            }
    }
}

void print_notices(const sweep *run, const workload *load, sweep_budget budget)
{
    print_unmet_metrics(run->plan);
    if (run->plan->reuses_other_builds)
        fprintf(stderr, "Cells taken from other builds: %zu\n", ledger_tally(run->ledger).from_other_builds);
    if (load->passes == 0)
        return;
    size_t foreign = journal_index_count_foreign(run->journal, &run->plan->program_key);
    if (foreign && !run->plan->reuses_other_builds)
        fprintf(stderr,
                "The journal has %zu pass%s from another build, library or kind of processor, kept but not used. "
                "To use such work, although its numbers may differ, add --reuse-other-builds.\n",
                foreign, plural(foreign, "es"));
    if (budget.held_back)
        fprintf(stderr, "To fit in memory, %zu pass%s will run at a time, on %zu thread%s.\n", budget.workers,
                plural(budget.workers, "es"), budget.threads, plural(budget.threads, "s"));
}

/* As one argument of a command to copy. */
static char *shell_path(const char *path)
{
    g_autofree char *safe = g_strconcat(*path == '-' ? "./" : "", path, NULL);
    bool plain = !safe[strspn(safe, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-")];
    return plain ? g_steal_pointer(&safe) : g_shell_quote(safe);
}

void print_outcome(const sweep *run, cell_tally cells)
{
    if (!run->shard.count) {
        print_mean_errors(run);
        print_reasons(run, CELL_SKIPPED);
    }
    print_reasons(run, CELL_FAILED);
    g_autofree char *time = format_duration((double)(g_get_real_time() - run->started) / G_USEC_PER_SEC);
    printf("%zu cell%s: %zu computed, %zu reused, %zu skipped, %zu failed, in %s\n", cells.total,
           plural(cells.total, "s"), cells.computed, cells.reused, cells.skipped, cells.failed, time);
    g_autofree char *results = g_build_filename(run->folder, RESULTS_NAME, NULL), *folder = shell_path(run->folder);
    if (run->shard.count)
        printf("Shard %zu/%zu has ended. After the others, run without --shard to write %s\n", run->shard.index,
               run->shard.count, results);
    else
        printf("Results: %s\nFor figures and tables: rffbench report %s\n", results, folder);
}
