/* rffbench run: plans a sweep, computes what its folder lacks, and writes the results. */
#include "cli/command.h"
#include "cli/watcher.h"
#include "commit.h"
#include "common/error.h"
#include "common/params.h"
#include "measure/metric.h"
#include "plugins/sampler_draws.h"
#include "stats/cell.h"
#include "sweep/folder.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum { MOST_LINES = 48, MOST_VALUE_COLUMNS = 5, LABEL_COLUMNS = 2 };

/* Its keys are many, so they are shown only to tell it from another of the same name. */
static char *dataset_label(const sweep_config *config, const dataset_choice *data)
{
    size_t namesakes = 0;
    for (size_t i = 0; i < config->dataset_count; i++)
        namesakes += g_str_equal(config->datasets[i].name, data->name);
    return params_verbatim_label(data->name, namesakes > 1 ? data->params : "");
}

/* One line of a table: a variant and precision at one width, over all splits and seeds. */
typedef struct {
    size_t entrant, width;
    size_t ok, failed;
    double means[]; /* by column_id; NaN where no row has a value */
} mean_line;

static mean_line *average(const sweep *run, const planned_stage *first_split, size_t entrant, size_t width)
{
    const sweep_config *config = run->plan->config;
    mean_line *line = g_malloc0(sizeof *line + column_count() * sizeof *line->means);
    *line = (mean_line){entrant, width};
    g_autofree size_t *counts = g_new0(size_t, column_count());
    g_autofree double *values = g_new(double, column_count());
    for (size_t split = 0; split < first_split->dataset->choice->split_count; split++)
        for (size_t seed = 0; seed < config->seed_count; seed++) {
            row_record record;
            size_t row = plan_row(run->plan, first_split + split * config->kernel_count, entrant, width, seed);
            if (!ledger_read(run->ledger, row, &record))
                continue;
            line->ok += record.status == ROW_OK;
            line->failed += record.status == ROW_FAILED;
            record_get_all(&record, values);
            for (size_t column = 0; column < column_count(); column++)
                if (!isnan(values[column])) {
                    line->means[column] += values[column];
                    counts[column]++;
                }
            record_clear(&record);
        }
    for (size_t column = 0; column < column_count(); column++)
        line->means[column] = counts[column] ? line->means[column] / (double)counts[column] : NAN;
    return line;
}

/* The grid's index of the largest width that the entrant accepts, or of the largest of all if it accepts none. */
static size_t widest(const stage_entrant *entrant, const width_grid *grid)
{
    size_t best = entrant->accepted ? entrant->indices[0] : 0;
    for (size_t i = 0; i < grid->count; i++)
        if ((!entrant->declined[i] || !entrant->accepted) && grid->values[i] > grid->values[best])
            best = i;
    return best;
}

static size_t choose_columns(const GPtrArray *lines, column_id *columns)
{
    size_t count = 0;
    for (column_id column = 0; column < column_count() && count < MOST_VALUE_COLUMNS; column++) {
        bool present = false;
        for (size_t i = 0; i < lines->len; i++)
            present |= !isnan(((const mean_line *)lines->pdata[i])->means[column]);
        if (present && (column_at(column)->role == ROLE_SCORE || column_at(column)->role == ROLE_COST))
            columns[count++] = column;
    }
    return count;
}

/* The first column goes to the left and the others to the right, but for the last, which is a remark. */
static void print_aligned(const GPtrArray *fields, size_t columns)
{
    g_autofree size_t *widths = g_new0(size_t, columns);
    for (size_t i = 0; i < fields->len; i++)
        widths[i % columns] = MAX(widths[i % columns], (size_t)g_utf8_strlen(fields->pdata[i], -1));
    for (size_t i = 0; i < fields->len; i++) {
        const char *text = fields->pdata[i];
        int padding = (int)(widths[i % columns] - (size_t)g_utf8_strlen(text, -1));
        if (i % columns == 0)
            printf("  %s%*s", text, padding, "");
        else if (i % columns < columns - 1)
            printf("  %*s%s", padding, "", text);
        else
            printf("%s%s\n", *text ? "  " : "", text);
    }
}

static char *entrant_label(const sweep_config *config, const stage_entrant *entrant)
{
    g_autofree char *variant = params_verbatim_label(entrant->variant->entry->variant->name, entrant->variant->params);
    return g_strconcat(variant, config->precision_count > 1 ? " " : NULL, rfb_precision_name(entrant->precision), NULL);
}

static bool is_at_floor(const planned_stage *stage, const mean_line *line, column_id column)
{
    bool in_float32 = stage->entrants[line->entrant].precision == RFB_FLOAT32;
    return fabs(line->means[column]) <= rounding_floor(column, in_float32, line->means[column_named("kernel_rms")]);
}

static char *format_mean(const planned_stage *stage, const mean_line *line, column_id column)
{
    if (isnan(line->means[column]))
        return g_strdup("-");
    if (is_at_floor(stage, line, column))
        return g_strdup("~0");
    double mean = line->means[column];
    if (fabs(mean) >= 999.5 && fabs(mean) < 1e9)
        return g_strdup_printf("%.0f", mean);
    return g_strdup_printf(column_at(column)->is_squared ? "%.2e" : "%#.4g", mean);
}

static void print_remarks(const planned_stage *stage, const GPtrArray *lines, const column_id *columns, size_t count)
{
    const char *trivial = NULL;
    bool at_floor = false, judged = false;
    for (size_t i = 0; i < lines->len; i++) {
        const mean_line *line = lines->pdata[i];
        for (size_t j = 0; j < count; j++)
            at_floor |= is_at_floor(stage, line, columns[j]);
        if (!judged && !isnan(line->means[column_named("kernel_off_diagonal")])) {
            judged = true;
            trivial = trivial_kernel(line->means[column_named("kernel_off_diagonal")],
                                     line->means[column_named("kernel_variation")]);
        }
    }
    if (at_floor)
        puts("  ~0 is an error at the rounding floor.");
    if (trivial)
        printf("  K is %s at this sigma, so kernel errors do not rank the variants.\n", trivial);
}

static void print_table(const sweep_config *config, const planned_stage *stage, const GPtrArray *lines)
{
    column_id columns[MOST_VALUE_COLUMNS];
    size_t count = choose_columns(lines, columns);
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(fields, g_strdup("variant"));
    g_ptr_array_add(fields, g_strdup("D"));
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(fields, g_strdup(column_at(columns[i])->name));
    g_ptr_array_add(fields, g_strdup(""));

    for (size_t i = 0; i < lines->len; i++) {
        const mean_line *line = lines->pdata[i];
        bool repeats = i > 0 && ((const mean_line *)lines->pdata[i - 1])->entrant == line->entrant;
        g_ptr_array_add(fields, repeats ? g_strdup("") : entrant_label(config, &stage->entrants[line->entrant]));
        g_ptr_array_add(fields, g_strdup_printf("%zu", stage->dataset->widths.values[line->width]));
        for (size_t j = 0; j < count; j++)
            g_ptr_array_add(fields, format_mean(stage, line, columns[j]));
        g_ptr_array_add(fields, line->failed ? g_strdup_printf("%zu failed", line->failed)
                                             : g_strdup(line->ok ? "" : "skipped"));
    }
    const kernel_choice *kernel = &config->kernels[stage->kernel];
    g_autofree char *data_label = dataset_label(config, stage->dataset->choice);
    g_autofree char *kernel_label = params_verbatim_label(kernel->type->name, kernel->params);
    printf("\n%s, %s\n", data_label, kernel_label);
    print_aligned(fields, LABEL_COLUMNS + count + 1);
    print_remarks(stage, lines, columns, count);
    if (kernel->tuning == TUNING_EACH && count > 0 && column_at(columns[0])->compares == COMPARES_KERNELS)
        puts("  Each line has its own sigma, so kernel errors do not rank the variants; `sigma: tuned` shares one.");
}

/* The tables that close a run, for each data set and kernel. They stay short however large the sweep is. */
static void print_mean_errors(const sweep *run)
{
    const sweep_plan *plan = run->plan;
    const sweep_config *config = plan->config;
    size_t tables = config->dataset_count * config->kernel_count, all_lines = tables * plan->entrant_count;
    bool every_width = all_lines * config->width_count <= MOST_LINES / 2 || config->width_count == 1;
    size_t shown = 0, room = MOST_LINES;
    for (size_t table = 0; table < tables && (table == 0 || room >= plan->entrant_count); table++) {
        const planned_dataset *data = &plan->datasets[table / config->kernel_count];
        const planned_stage *stage = &plan->stages[data->first_stage + table % config->kernel_count];
        g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
        for (size_t entrant = 0; entrant < MIN(plan->entrant_count, MOST_LINES); entrant++, shown++)
            for (size_t i = 0; i < (every_width ? data->widths.count : 1); i++) {
                size_t width = every_width ? i : widest(&stage->entrants[entrant], &data->widths);
                g_ptr_array_add(lines, average(run, stage, entrant, width));
            }
        print_table(config, stage, lines);
        room -= MIN(room, lines->len + 3);
    }
    printf("\nMeans over seeds and splits%s.", every_width ? "" : ", at the largest D");
    if (shown < all_lines)
        printf(" %zu more combinations of data set, kernel and variant are not shown.", all_lines - shown);
    putchar('\n');
}

enum { MOST_REASONS = 6 };

static const char *plural(size_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

typedef struct {
    char *text;
    size_t rows;
} reason_count;

/* Returns false when there is no room for another reason. */
static bool count_reason(GArray *reasons, const char *text)
{
    for (size_t i = 0; i < reasons->len; i++) {
        reason_count *known = &g_array_index(reasons, reason_count, i);
        if (g_str_equal(known->text, text))
            return ++known->rows;
    }
    if (reasons->len == MOST_REASONS)
        return false;
    g_array_append_val(reasons, ((reason_count){g_strdup(text), 1}));
    return true;
}

/* Why rows were skipped or have empty columns, to standard output, or why they failed, to standard error. */
static void print_reasons(const sweep *run, row_status status)
{
    const sweep_plan *plan = run->plan;
    g_autoptr(GArray) reasons = g_array_new(FALSE, FALSE, sizeof(reason_count));
    g_autoptr(GString) text = g_string_new(NULL);
    size_t others = 0;
    for (const planned_stage *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++) {
        size_t entrant_rows = stage->dataset->widths.count * plan->config->seed_count;
        for (size_t i = 0; i < plan->entrant_count * entrant_rows; i++) {
            row_status found;
            row_record record;
            if (!ledger_status(run->ledger, stage->first_row + i, &found) || found != status ||
                !ledger_read(run->ledger, stage->first_row + i, &record))
                continue;
            g_string_assign(text, stage->entrants[i / entrant_rows].variant->entry->variant->name);
            if (record.reason)
                others += !count_reason(reasons, g_string_append(g_string_append(text, ": "), record.reason)->str);
            record_clear(&record);
        }
    }
    FILE *out = status == ROW_FAILED ? stderr : stdout;
    const char *verb = status == ROW_FAILED ? "Failed" : status == ROW_OK ? "Left empty" : "Skipped";
    fflush(stdout);
    for (size_t i = 0; i < reasons->len; i++) {
        reason_count *reason = &g_array_index(reasons, reason_count, i);
        fprintf(out, "%s in %zu row%s: %s\n", verb, reason->rows, plural(reason->rows, "s"), reason->text);
        g_free(reason->text);
    }
    if (others)
        fprintf(out, "%s in %zu more for other reasons.\n", verb, others);
}

/* For --dry-run. */
static void print_forecast(const sweep *run, const workload *load, sweep_budget budget, size_t memory_limit)
{
    row_tally rows = ledger_tally(run->ledger);
    printf("%zu row%s: %zu to compute, %zu already done, %zu skipped\n", rows.total, plural(rows.total, "s"),
           rows.missing, rows.reused, rows.skipped);
    print_reasons(run, ROW_SKIPPED);
    if (run->shard.count)
        printf("Shard %zu/%zu has %zu pass%s to run.\n", run->shard.index, run->shard.count, load->passes,
               plural(load->passes, "es"));
    if (run->pending_searches)
        printf("Tuning: %zu search%s for sigma, in about %zu more passes\n", run->pending_searches,
               plural(run->pending_searches, "es"), load->probes);

    g_autofree char *time = format_duration(budget_seconds(budget, load));
    g_autofree char *need = budget_format_bytes(budget.bytes), *limit = budget_format_bytes((double)memory_limit);
    printf("Memory: about %s of %s, with %zu pass%s at a time\n", need, limit, budget.slots,
           plural(budget.slots, "es"));
    printf("Time: roughly %s on %zu thread%s\n", time, budget.threads, plural(budget.threads, "s"));
    printf("Results would go to %s\n", run->folder);
    fflush(stdout);
}

static void print_unmet_metrics(const sweep_plan *plan)
{
    for (metric_list metric = plan->config->metrics; *metric; metric++) {
        const metric_method *method = (*metric)->method;
        for (size_t j = 0; method->unmet && j < plan->stage_count; j++)
            if (metric_list_has(plan->stages[j].unmet, *metric)) {
                fprintf(stderr, "The metric %s, so it stays empty on %s and any data set like it.\n", method->unmet,
                        plan->stages[j].dataset->choice->name);
                break;
            }
    }
}

/* To standard error, before the work: why it may take longer than the user expects. */
static void print_notices(const sweep *run, const workload *load, sweep_budget budget)
{
    print_unmet_metrics(run->plan);
    if (run->plan->reuses_other_builds)
        fprintf(stderr, "Rows taken from other builds: %zu\n", ledger_tally(run->ledger).from_other_builds);
    if (load->passes == 0)
        return;
    size_t foreign = journal_index_count_foreign(run->journal, &run->plan->program_key);
    if (foreign && !run->plan->reuses_other_builds)
        fprintf(stderr,
                "The journal has %zu pass%s from another build, library or kind of processor, kept but not used. "
                "To use such work, although its numbers may differ, add --reuse-other-builds.\n",
                foreign, plural(foreign, "es"));
    if (budget.held_back)
        fprintf(stderr, "To fit in memory, %zu pass%s will run at a time, on %zu thread%s.\n", budget.slots,
                plural(budget.slots, "es"), budget.threads, plural(budget.threads, "s"));
}

/* As one argument of a command to copy. */
static char *shell_path(const char *path)
{
    g_autofree char *safe = g_strconcat(*path == '-' ? "./" : "", path, NULL);
    bool plain = !safe[strspn(safe, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-")];
    return plain ? g_steal_pointer(&safe) : g_shell_quote(safe);
}

/* A failed probe rules its sigma out, which may have changed the choice. */
static void print_failed_probes(const sweep_plan *plan)
{
    size_t count = 0;
    const sigma_search *first = NULL;
    for (const planned_stage *stage = plan->stages; stage < plan->stages + plan->stage_count; stage++)
        for (size_t i = 0; i < stage->search_count; i++) {
            count += stage->searches[i].search->failed_probes;
            first = first || count == 0 ? first : stage->searches[i].search;
        }
    if (first)
        fprintf(stderr,
                "In tuning, %zu pass%s failed, so sigma was chosen among the others. The first, for %s on %s: %s\n",
                count, plural(count, "es"), search_name(first), first->subject.dataset->name, first->failure);
}

static void print_outcome(const sweep *run, row_tally rows)
{
    if (!run->shard.count) {
        print_mean_errors(run);
        print_reasons(run, ROW_OK);
        print_reasons(run, ROW_SKIPPED);
    }
    print_reasons(run, ROW_FAILED);
    print_failed_probes(run->plan);
    g_autofree char *time = format_duration((double)(g_get_real_time() - run->started) / G_USEC_PER_SEC);
    printf("%zu row%s: %zu computed, %zu reused, %zu skipped, %zu failed, in %s\n", rows.total, plural(rows.total, "s"),
           rows.computed, rows.reused, rows.skipped, rows.failed, time);
    g_autofree char *results = g_build_filename(run->folder, RESULTS_NAME, NULL), *folder = shell_path(run->folder);
    if (run->shard.count)
        printf("Shard %zu/%zu has ended. After the others, run without --shard to write %s\n", run->shard.index,
               run->shard.count, results);
    else
        printf("Results: %s\nFor figures and tables: rffbench report %s\n", results, folder);
}

/* Of the two seconds in which an interrupted run ends. */
static const double SECONDS_FOR_PARTIAL_RESULTS = 1;

typedef struct {
    const sweep *sweep;
    workload load;
    sweep_budget budget;
    variant_host *host;
    sweep_output *output;
    sweep_progress progress;
} run_state;

static void on_interrupt(void *context)
{
    run_state *run = context;
    run->progress.stop = true;
    variant_host_abandon(run->host);
    fprintf(stderr, "Interrupted. Finished work is kept in %s; run the same command again to resume.\n",
            run->sweep->folder);
    if (sweep_output_interrupt(run->output, SECONDS_FOR_PARTIAL_RESULTS))
        fprintf(stderr, "%s there has the rows finished so far.\n", RESULTS_NAME);
    else if (sweep_output_has_earlier_results(run->output))
        fprintf(stderr, "%s there is still that of an earlier run.\n", RESULTS_NAME);
    command_print_notices(sweep_output_notices(run->output));
}

static int compute(run_state *run, const variant_options *variants, GError **error)
{
    /* A file size limit should give an error, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    g_autoptr(sweep_output) output = sweep_output_open(run->sweep, run->budget, RFFBENCH_COMMIT, error);
    if (!output || !run_notes_save(run->sweep->notes, error))
        return STATUS_BAD_INPUT;
    g_autoptr(variant_host) host = variant_host_new(variants->registry);
    run->output = output;
    run->host = host;
    shard_choice shard = run->sweep->shard;
    g_autofree char *draws = shard.count
                                 ? g_strdup_printf("%s/.draws-%zu-of-%zu", run->sweep->folder, shard.index, shard.count)
                                 : g_build_filename(run->sweep->folder, ".draws", NULL);
    sampler_draws_save_in(variant_host_draws(host), draws);

    watcher_start(progress_bar_begin(&run->progress, run->budget, &run->load), on_interrupt, run);
    bool done = sweep_execute(run->sweep, run->budget, host, output, &run->progress, error) &&
                sweep_output_finish(output, error);
    watcher_stop();
    command_print_notices(sweep_output_notices(output));
    if (!done)
        return STATUS_BAD_INPUT;
    sampler_draws_discard(variant_host_draws(host));
    row_tally rows = ledger_tally(run->sweep->ledger);
    print_outcome(run->sweep, rows);
    return rows.failed ? STATUS_FAILED : STATUS_OK;
}

static int run_sweep(const sweep *planned, plan_options options, const variant_options *variants, bool dry_run,
                     GError **error)
{
    run_state run = {planned, sweep_workload(planned)};
    run.budget =
        budget_reserve(&run.load, stage_cache_footprint(planned->plan->cache), options.threads, options.memory_limit);
    if (dry_run)
        print_forecast(planned, &run.load, run.budget, options.memory_limit);
    if (!budget_check(run.budget, &run.load, options.memory_limit, error))
        return STATUS_BAD_INPUT;
    print_notices(planned, &run.load, run.budget);
    return dry_run ? STATUS_OK : compute(&run, variants, error);
}

int run_main(const command *self, int argc, char **argv, GError **error)
{
    g_autofree char *folder = NULL, *shard_text = NULL, *memory_text = NULL;
    int jobs = 0;
    gboolean dry_run = FALSE, reuses_other_builds = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, "Folder for the results (results/<config name>)", "DIR"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &jobs, "Threads to use (every core)", "N"},
        command_memory_option(&memory_text),
        command_reuse_option(&reuses_other_builds),
        {"shard", 0, 0, G_OPTION_ARG_STRING, &shard_text, "Run only share I of N, with I from 0", "I/N"},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &dry_run, "Print the rows, skips, memory and a rough time, and stop"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(variant_options) variants = {0};
    shard_choice shard = {0};
    size_t memory = 0;
    if (!command_parse(self, entries, &variants, 0, 1, &argc, &argv, error) ||
        (jobs < 0 && !input_error(error, "-j takes a number of threads, or 0 for every core")) ||
        (shard_text && !shard_parse(shard_text, &shard, error)) || !command_memory(memory_text, &memory, error))
        return STATUS_BAD_INPUT;

    g_autoptr(sweep_config) config = config_load(argc > 1 ? argv[1] : NULL, variants.registry, error);
    if (!config)
        return STATUS_BAD_INPUT;
    plan_options options = {command_threads(jobs), memory, print_dataset_line, reuses_other_builds};
    g_autoptr(sweep) planned = sweep_open(config, folder, shard, options, error);
    return planned ? run_sweep(planned, options, &variants, dry_run, error) : STATUS_BAD_INPUT;
}
