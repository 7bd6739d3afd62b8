/* run.json: what made the results, on which machine, and whether they are complete. */
#ifndef RESULTS_MANIFEST_H
#define RESULTS_MANIFEST_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define MANIFEST_NAME "run.json"
/* How the file begins. */
#define MANIFEST_START "{\n  \"program\": \"rffbench\""

typedef struct {
    size_t total, ok, skipped, failed, missing;
    size_t computed, reused;  /* the ok rows: those of this run, and those wholly from the journal */
    size_t from_other_builds; /* those with a pass that another maker computed */
} row_tally;

typedef struct {
    const char *commit, *program_digest, *name, *config_path, *build;
    json_t *maker; /* its keys are copied */
    size_t threads, slots;
    gint64 started; /* microseconds since 1970 */
    row_tally rows;
} manifest_facts;

/* When read, a text that the file lacks is empty. */
typedef struct {
    const char *name, *params, *digest, *scaling, *summary;
} manifest_dataset;

/* What figures and tables call one choice of the config's `section`: "datasets", "kernels" or "variants". */
typedef struct {
    const char *section, *name, *params, *label;
} manifest_label;

json_t *manifest_new(const manifest_facts *facts);
void manifest_add_other_build(json_t *manifest, const char *build);
void manifest_add_dataset(json_t *manifest, manifest_dataset data);
void manifest_add_label(json_t *manifest, manifest_label given);
void manifest_add_guest(json_t *manifest, const char *name, const char *kind, const char *source, const char *digest);
char *manifest_text(const json_t *manifest);

/* Leaves `*manifest` NULL where the folder has no run.json. */
bool manifest_load(const char *folder, json_t **manifest, GError **error);
/* NULL where the folder has no run.json, a damaged one, or another program's. */
json_t *manifest_read(const char *folder);

/* These accept NULL, and give false, NULL or 0 for what the file lacks. */
bool manifest_is_partial(const json_t *manifest);
const char *manifest_run_name(const json_t *manifest);
size_t manifest_row_count(const json_t *manifest);
/* Of manifest_dataset. The texts last as long as the manifest. */
GArray *manifest_datasets(const json_t *manifest);
/* Of manifest_label, likewise. */
GArray *manifest_labels(const json_t *manifest);

#endif
