/* rffbench submit: sends the unfinished shards of a sweep to Slurm, with a job that assembles and reports. */
#include "cli/command.h"
#include "common/error.h"
#include "common/launch.h"
#include "sweep/folder.h"
#include "sweep/slurm.h"

#include <stdio.h>

/* Cuts the arguments at "--", and returns those after it. */
static GStrv take_sbatch_options(int *argc, char **argv)
{
    int own = 0;
    while (own < *argc && !g_str_equal(argv[own], "--"))
        own++;
    GStrv options = g_strdupv(argv + MIN(own + 1, *argc));
    argv[own] = NULL;
    *argc = own;
    return options;
}

static bool check_request(int shards, char *const *sbatch_options, bool dry_run, GError **error)
{
    if (shards < 1 || shards > MOST_SHARDS)
        return input_error(error, "say how many jobs share the sweep with --shards N, from 1 to %d", MOST_SHARDS);
    for (char *const *option = sbatch_options; *option; option++)
        if (g_str_has_prefix(*option, "--array") || g_str_has_prefix(*option, "-a") ||
            g_str_has_prefix(*option, "--wrap"))
            return input_error(error, "submit sets the job array and its script itself; leave out %s", *option);
    g_autofree char *sbatch = g_find_program_in_path("sbatch");
    return sbatch || dry_run ||
           input_error(error, "sbatch is not on the PATH; submit from a Slurm login node, or share the sweep out with "
                              "`run --shard I/N`");
}

static GStrv run_options(const variant_options *variants, const char *memory, bool reuses_other_builds)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    if (memory)
        g_strv_builder_add_many(builder, "--memory", memory, NULL);
    if (reuses_other_builds)
        g_strv_builder_add(builder, "--reuse-other-builds");
    for (char **plugin = variants->guests.plugins; plugin && *plugin; plugin++)
        g_strv_builder_add_many(builder, "--plugin", *plugin, NULL);
    for (char **sampler = variants->guests.samplers; sampler && *sampler; sampler++)
        g_strv_builder_add_many(builder, "--sampler", *sampler, NULL);
    for (char **class = variants->guests.classes; class && *class; class ++)
        g_strv_builder_add_many(builder, "--python", *class, NULL);
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    if (variants->guests.plugins || variants->guests.samplers || variants->guests.classes)
        g_strv_builder_add_many(builder, "--timeout",
                                g_ascii_dtostr(seconds, sizeof seconds, variants->timeout_seconds), NULL);
    return g_strv_builder_end(builder);
}

static bool send_jobs(const slurm_sweep *jobs, char *const *sbatch_options, GError **error)
{
    g_autofree char *logs = slurm_folder(jobs->folder);
    size_t unfinished = 0;
    for (size_t shard = 0; shard < jobs->shard_count; shard++)
        unfinished += jobs->unfinished[shard];
    g_auto(slurm_job) array = {0}, assembly = {0};
    if (unfinished && !slurm_submit(SLURM_SHARDS, logs, sbatch_options, NULL, &array, error))
        return false;
    if (unfinished)
        printf("Job %s%s%s runs %zu of the %zu shards.\n", array.number, *array.cluster ? " on " : "", array.cluster,
               unfinished, jobs->shard_count);
    else
        puts("Every shard is finished already.");
    fflush(stdout);

    if (!slurm_submit(SLURM_ASSEMBLY, logs, sbatch_options, unfinished ? &array : NULL, &assembly, error))
        return false;
    printf("Job %s then writes the results and the report to %s\nIf a shard is cancelled or runs out of time, "
           "submit again. Logs: %s\n",
           assembly.number, jobs->folder, logs);
    return true;
}

static char *from_folder(const char *folder, const char *path)
{
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
}

static bool submit_sweep(const sweep *planned, GStrv options, char *const *sbatch_options, bool dry_run, GError **error)
{
    g_autofree char *here = g_get_current_dir(), *folder = from_folder(here, planned->folder);
    g_autofree char *program = launch_program_path(error);
    if (!program)
        return false;
    /* Jobs read a copy, so that the user may edit the config while they wait. A dry run writes none, and a config that
     * is the folder's own must be run where it is, or the jobs would take it for someone else's. */
    const sweep_config *given = planned->plan->config;
    bool is_copied = !dry_run && !run_folder_holds_config(folder, given);
    g_autofree char *files = slurm_folder(folder), *copy = is_copied ? g_strconcat(given->name, ".yaml", NULL) : NULL;
    g_autofree char *config = is_copied ? from_folder(files, copy) : from_folder(here, given->path);
    g_autofree bool *unfinished = sweep_unfinished_shards(planned);
    slurm_sweep jobs = {program, here, config, folder, options, planned->shard.count, unfinished};
    g_autofree char *shard_script = slurm_shard_script(&jobs), *assembly_script = slurm_assembly_script(&jobs);
    if (dry_run) {
        printf("%s%s%s", shard_script ? shard_script : "", shard_script ? "\n" : "", assembly_script);
        return true;
    }
    g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
    bool saved = slurm_save(files, shard_script, assembly_script, copy, given->resolved_yaml, notices, error);
    command_print_notices(notices);
    return saved && send_jobs(&jobs, sbatch_options, error);
}

int submit_main(const command *self, int argc, char **argv, GError **error)
{
    g_autofree char *folder = NULL, *memory = NULL;
    int shards = 0;
    gboolean dry_run = FALSE, reuses_other_builds = FALSE;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, "Folder for the results (results/<config name>)", "DIR"},
        {"shards", 0, 0, G_OPTION_ARG_INT, &shards, "How many jobs share the sweep", "N"},
        command_memory_option(&memory),
        command_reuse_option(&reuses_other_builds),
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &dry_run, "Print the job scripts, and submit nothing"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) sbatch_options = take_sbatch_options(&argc, argv);
    g_auto(variant_options) variants = {0};
    size_t memory_limit;
    if (!command_parse(self, entries, &variants, 1, 1, &argc, &argv, error) ||
        !command_memory(memory, &memory_limit, error) || !check_request(shards, sbatch_options, dry_run, error))
        return STATUS_BAD_INPUT;

    /* Bad input shows here, and not after a wait in the queue. */
    g_autoptr(sweep_config) config = config_load(argv[1], variants.registry, error);
    if (!config)
        return STATUS_BAD_INPUT;
    plan_options options = {1, memory_limit, print_dataset_line, reuses_other_builds};
    g_autoptr(sweep) planned = sweep_open(config, folder, (shard_choice){0, (size_t)shards}, options, error);
    g_auto(GStrv) passed_on = run_options(&variants, memory, reuses_other_builds);
    bool sent = planned && submit_sweep(planned, passed_on, sbatch_options, dry_run, error);
    return sent ? STATUS_OK : STATUS_BAD_INPUT;
}
