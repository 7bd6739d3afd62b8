/* rffbench run: plans a sweep, computes what its folder lacks, and writes the results. */
#include "cli/command.h"
#include "cli/run_summary.h"
#include "cli/watcher.h"
#include "commit.h"
#include "common/error.h"
#include "sweep/folder.h"

#include <signal.h>
#include <stdio.h>

extern const command run_command;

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

static int compute(run_state *run, const variant_options *variants)
{
    /* A file size limit should give an error, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    g_autoptr(GError) error = NULL;
    g_autoptr(sweep_output) output = sweep_output_open(run->sweep, run->budget, RFFBENCH_COMMIT, &error);
    if (!output || !run_notes_save(run->sweep->notes, &error))
        return command_refuse(error);
    g_autoptr(variant_host) host =
        variant_host_new(run->sweep->plan->config, variants->registry, variants->timeout_seconds);
    run->output = output;
    run->host = host;

    watcher *watching = watcher_start(progress_bar_begin(&run->progress, run->budget, &run->load), on_interrupt, run);
    bool done = sweep_execute(run->sweep, run->budget, host, output, &run->progress, &error) &&
                sweep_output_finish(output, &error);
    watcher_stop(watching);
    command_print_notices(sweep_output_notices(output));
    if (!done)
        return command_refuse(error);
    cell_tally cells = ledger_tally(run->sweep->ledger);
    print_outcome(run->sweep, cells);
    return cells.failed ? STATUS_FAILED : STATUS_OK;
}

static int run_sweep(const sweep *planned, plan_options options, const variant_options *variants, bool dry_run)
{
    run_state run = {planned, sweep_workload(planned)};
    run.budget =
        budget_reserve(&run.load, stage_pool_footprint(planned->plan->pool), options.threads, options.memory_limit);
    if (dry_run)
        print_forecast(planned, &run.load, run.budget, options.memory_limit);
    g_autoptr(GError) error = NULL;
    if (!budget_check(run.budget, &run.load, options.memory_limit, &error))
        return command_refuse(error);
    print_notices(planned, &run.load, run.budget);
    return dry_run ? STATUS_OK : compute(&run, variants);
}

static int run(int argc, char **argv)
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
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &dry_run, "Print the cells, skips, memory and a rough time, and stop"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GError) error = NULL;
    g_auto(variant_options) variants = {0};
    shard_choice shard = {0};
    size_t memory = 0;
    if (!command_parse(&run_command, entries, &variants, 0, 1, &argc, &argv, &error) ||
        (jobs < 0 && !input_error(&error, "-j takes a number of threads, or 0 for every core")) ||
        (shard_text && !shard_parse(shard_text, &shard, &error)) || !command_memory(memory_text, &memory, &error))
        return command_refuse(error);

    g_autoptr(sweep_config) config = config_load(argc > 1 ? argv[1] : NULL, variants.registry, &error);
    if (!config)
        return command_refuse(error);
    plan_options options = {command_threads(jobs), memory, print_dataset_line, reuses_other_builds};
    g_autoptr(sweep) planned = sweep_open(config, folder, shard, options, &error);
    return planned ? run_sweep(planned, options, &variants, dry_run) : command_refuse(error);
}

const command run_command = {"run", "[CONFIG]", "Run a sweep, or the quick start; run it again to resume", run};
