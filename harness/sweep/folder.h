/* A run's folder: whose files they are, and who may write now. */
#ifndef SWEEP_FOLDER_H
#define SWEEP_FOLDER_H

#include "common/owned_files.h"
#include "sweep/shard.h"

#define RESULTS_NAME "results.csv"
#define MANIFEST_NAME "run.json"
/* How the files that a run writes begin. */
#define TABLE_START "dataset,dataset_params,split,kernel,kernel_params,variant,variant_params,precision,D,"
#define CONFIG_START "# Written by `rffbench run`, which replaces it. Copy it before editing.\n"

typedef struct run_folder run_folder;

char *run_folder_journals(const char *path);
owned_files *run_folder_files(const char *path);
/* Refuses a folder in which a run would overwrite someone else's file, or an edited one. It writes nothing. */
bool run_folder_check(const char *path, const sweep_config *config, GError **error);
/* Makes the folder and locks it. Different shards may hold it together; a whole run holds it alone. */
run_folder *run_folder_claim(const char *path, shard_choice shard, GError **error);
void run_folder_free(run_folder *folder);

/* Where the resolved config goes: config.yaml, unless that is the config being run. NULL if it is there already. */
const char *run_folder_config_name(const char *folder, const sweep_config *config);
/* Whether the config being run is itself one of the files that a run writes there. */
bool run_folder_holds_config(const char *path, const sweep_config *config);
bool run_folder_has_results(const run_folder *folder);
bool run_folder_has_complete_results(const run_folder *folder);
/* Whether the table at `draft` has every row of the folder's results.csv that did not fail, in the same order. */
bool run_folder_rows_are_in(const run_folder *folder, const char *draft);

#endif
