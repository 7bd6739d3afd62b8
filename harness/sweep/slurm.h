/* A sweep as two Slurm jobs: an array of shards, and a job after it that assembles the results and reports. */
#ifndef SWEEP_SLURM_H
#define SWEEP_SLURM_H

#include "common/owned_files.h"

typedef struct {
    const char *program, *working_folder, *config, *folder; /* absolute */
    char *const *run_options;                               /* for every `run`; ends with NULL */
    size_t shard_count;
    const bool *unfinished; /* for each shard */
} slurm_sweep;

/* Both are shell scripts in which every path and option stays text. The first is NULL if no shard is unfinished. */
char *slurm_shard_script(const slurm_sweep *jobs);
char *slurm_assembly_script(const slurm_sweep *jobs);

/* Where a run's folder keeps what the jobs read, and their logs. */
char *slurm_folder(const char *run_path);
/* Puts the scripts in that folder. `shard_script` may be NULL, and so may `config_name`, which names a copy of the
 * config. It writes nothing if a file in the way is not an earlier submit's. `notices` says what it moved aside. */
bool slurm_save(const char *folder, const char *shard_script, const char *assembly_script, const char *config_name,
                const char *config_text, GPtrArray *notices, GError **error);

typedef enum { SLURM_SHARDS, SLURM_ASSEMBLY } slurm_script;

typedef struct {
    char *number;
    char *cluster; /* empty unless the options name clusters */
} slurm_job;

void slurm_job_clear(slurm_job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(slurm_job, slurm_job_clear)

/* Hands a script in `folder`, where its logs go too, to sbatch with the options (which end with NULL). It starts once
 * job `after` has succeeded, unless that is NULL. */
bool slurm_submit(slurm_script script, const char *folder, char *const *options, const slurm_job *after, slurm_job *job,
                  GError **error);

#endif
