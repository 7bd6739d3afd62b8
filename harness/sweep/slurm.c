#include "sweep/slurm.h"

#include "common/error.h"

#include <string.h>

#define SCRIPT_START "#!/bin/sh\n#SBATCH --job-name=rffbench"
static const struct {
    const char *file, *log;
} SCRIPTS[] = {[SLURM_SHARDS] = {"shard.sh", "shard-%j.log"}, [SLURM_ASSEMBLY] = {"assemble.sh", "assemble-%j.log"}};

static void append_word(GString *script, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(script, " %s", quoted);
}

/* Slurm reads directives only above the first command, and no user's text goes there. */
static void append_run(GString *script, const slurm_sweep *jobs)
{
    g_string_append(script, "cd");
    append_word(script, jobs->working_folder);
    g_string_append(script, " || exit 2\nrffbench=");
    g_autofree char *program = g_shell_quote(jobs->program);
    g_string_append_printf(script, "%s\n\"$rffbench\" run", program);
    append_word(script, jobs->config);
    g_string_append(script, " -o");
    append_word(script, jobs->folder);
    for (char *const *option = jobs->run_options; *option; option++)
        append_word(script, *option);
    g_string_append(script, " -j \"${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}\"");
}

/* Such as "0-2,5". */
static char *unfinished_ranges(const slurm_sweep *jobs)
{
    GString *ranges = g_string_new(NULL);
    for (size_t shard = 0; shard < jobs->shard_count; shard++) {
        if (!jobs->unfinished[shard])
            continue;
        if (shard == 0 || !jobs->unfinished[shard - 1])
            g_string_append_printf(ranges, "%s%zu", ranges->len ? "," : "", shard);
        else if (shard + 1 == jobs->shard_count || !jobs->unfinished[shard + 1])
            g_string_append_printf(ranges, "-%zu", shard);
    }
    return g_string_free(ranges, FALSE);
}

char *slurm_shard_script(const slurm_sweep *jobs)
{
    g_autofree char *ranges = unfinished_ranges(jobs);
    if (!*ranges)
        return NULL;
    GString *script = g_string_new(NULL);
    g_string_printf(script, SCRIPT_START "\n#SBATCH --array=%s\n", ranges);
    append_run(script, jobs);
    g_string_append_printf(script,
                           " --shard \"$SLURM_ARRAY_TASK_ID/%zu\"\n"
                           "status=$?\n"
                           "# Status 1 means a failed row, which must not hold back the others' results.\n"
                           "[ \"$status\" -le 1 ] || exit \"$status\"\n",
                           jobs->shard_count);
    return g_string_free(script, FALSE);
}

char *slurm_assembly_script(const slurm_sweep *jobs)
{
    GString *script = g_string_new(SCRIPT_START "-assemble\n#SBATCH --kill-on-invalid-dep=yes\n");
    append_run(script, jobs);
    g_string_append(script, "\nstatus=$?\n"
                            "[ \"$status\" -le 1 ] || exit \"$status\"\n"
                            "\"$rffbench\" report");
    append_word(script, jobs->folder);
    g_string_append(script, " && exit \"$status\"\n");
    return g_string_free(script, FALSE);
}

/* Jobs inherit the environment, and the BLAS kernels chosen for this processor may not run on a node's. */
static GStrv job_environment(void)
{
    GStrv environment = g_get_environ();
    if (g_getenv("RFFBENCH_CHOSE_CORETYPE"))
        environment =
            g_environ_unsetenv(g_environ_unsetenv(environment, "OPENBLAS_CORETYPE"), "RFFBENCH_CHOSE_CORETYPE");
    return environment;
}

static bool call_sbatch(GStrv arguments, slurm_job *job, GError **error)
{
    g_auto(GStrv) environment = job_environment();
    g_autofree char *reply = NULL;
    int status;
    if (!g_spawn_sync(NULL, arguments, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &reply, NULL, &status, error) ||
        !g_spawn_check_wait_status(status, error)) {
        g_prefix_error(error, "sbatch did not take the job: ");
        return false;
    }
    /* With --parsable it answers NUMBER or NUMBER;CLUSTER. A site's wrapper may say more before that. */
    g_autoptr(GRegex) number =
        g_regex_new("(?:^| )([0-9]+)(?:;(\\S*).*)?\\s*\\z", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(number, reply, 0, &match))
        return input_error(error, "sbatch gave no job number, but said \"%s\"", g_strstrip(reply));
    *job = (slurm_job){g_match_info_fetch(match, 1),
                       g_match_info_get_match_count(match) > 2 ? g_match_info_fetch(match, 2) : g_strdup("")};
    return true;
}

void slurm_job_clear(slurm_job *job)
{
    g_clear_pointer(&job->number, g_free);
    g_clear_pointer(&job->cluster, g_free);
}

char *slurm_folder(const char *run_path)
{
    return g_build_filename(run_path, "slurm", NULL);
}

bool slurm_save(const char *folder, const char *shard_script, const char *assembly_script, const char *config_name,
                const char *config_text, GPtrArray *notices, GError **error)
{
    const char *names[] = {SCRIPTS[SLURM_SHARDS].file, SCRIPTS[SLURM_ASSEMBLY].file, config_name};
    const char *texts[] = {shard_script, assembly_script, config_name ? config_text : NULL};
    g_autoptr(owned_files) files = owned_files_open(folder, "submit", OWNED_DURABLE);
    bool has_shards = owned_files_inherit(files, SCRIPTS[SLURM_SHARDS].file, SCRIPT_START);
    bool has_assembly = owned_files_inherit(files, SCRIPTS[SLURM_ASSEMBLY].file, SCRIPT_START);
    if (config_name && (has_shards || has_assembly))
        owned_files_inherit(files, config_name, "");

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (texts[i] && !owned_files_check(files, names[i], error))
            return false;
    if (!owned_files_begin(files, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (texts[i] && !owned_files_append(files, names[i], texts[i], strlen(texts[i]), error))
            return false;
    return owned_files_commit(files, notices, error);
}

/* Adds an option, less any request for quiet, under which sbatch withholds the job's number. It may be abbreviated, or
 * be a -Q among other letters that take no value. */
static void add_unless_quiet(GStrvBuilder *builder, const char *option)
{
    if (g_str_has_prefix(option, "--qu") && g_str_has_prefix("--quiet", option))
        return;
    g_autoptr(GString) kept = g_string_new(option);
    for (size_t i = option[0] == '-' ? strspn(option + 1, "HOQsvW") : 0; i > 0; i--)
        if (option[i] == 'Q')
            g_string_erase(kept, (gssize)i, 1);
    if (!g_str_equal(kept->str, "-"))
        g_strv_builder_add(builder, kept->str);
}

bool slurm_submit(slurm_script script, const char *folder, char *const *options, const slurm_job *after, slurm_job *job,
                  GError **error)
{
    g_autoptr(GString) log = g_string_new(folder);
    g_string_replace(log, "%", "%%", 0);
    g_string_append_printf(g_string_prepend(log, "--output="), "/%s", SCRIPTS[script].log);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "sbatch", "--parsable", NULL);
    /* Slurm's file name patterns cannot spell a backslash, so such a folder gets Slurm's default instead. */
    if (!strchr(folder, '\\'))
        g_strv_builder_add(builder, log->str);
    for (char *const *option = options; *option; option++)
        add_unless_quiet(builder, *option);
    if (after) {
        /* Each cluster numbers its own jobs. Of two --clusters options, sbatch heeds the later. */
        g_autofree char *cluster = g_strconcat("--clusters=", after->cluster, NULL);
        g_autofree char *dependency = g_strconcat("--dependency=afterok:", after->number, NULL);
        g_strv_builder_add_many(builder, dependency, *after->cluster ? cluster : NULL, NULL);
    }
    g_autofree char *path = g_build_filename(folder, SCRIPTS[script].file, NULL);
    g_strv_builder_add(builder, path);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return call_sbatch(arguments, job, error);
}
