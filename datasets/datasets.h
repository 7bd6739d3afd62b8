/* From a data set's keys in a config to scaled training, test and evaluation rows. */
#ifndef DATASETS_DATASETS_H
#define DATASETS_DATASETS_H

#include <glib.h>
#include <rffbench/matrix.h>
#include <stdbool.h>
#include <stdint.h>

/* One data set with one value for each key. `splits` is the config's business and is not among the keys. */
typedef struct dataset_spec dataset_spec;

typedef struct {
    const char *name, *summary;
    bool is_list; /* takes a list by nature, and never sweeps */
    bool is_path; /* relative to the config */
} dataset_key;

/* Every key but `name` and `splits`; NULL past the last. */
const dataset_key *dataset_key_at(size_t index);

/* Errors from the spec give cause and cure; the caller adds the position. */
dataset_spec *dataset_spec_new(const char *name, const char *config_folder);
bool dataset_spec_set(dataset_spec *spec, const char *key, const char *const *values, size_t count, GError **error);
/* For a `target` that sweeps: all of its values, ending with NULL. None of those columns becomes a feature. */
void dataset_spec_list_targets(dataset_spec *spec, const char *const *targets);
/* Checks the keys together, and applies the catalogue's entry where there is no path or generator. */
bool dataset_spec_finish(dataset_spec *spec, GError **error);
/* False where the test rows are given, so that there is one split. */
bool dataset_spec_can_split(const dataset_spec *spec);
/* Text that changes whenever a setting that affects the rows does. Paths are left out, since `digest` covers them. */
char *dataset_spec_fingerprint(const dataset_spec *spec);
/* Whether one of its keys names this file, by any path. */
bool dataset_spec_reads(const dataset_spec *spec, const char *path);
void dataset_spec_free(dataset_spec *spec);

typedef enum { TASK_NONE, TASK_REGRESSION, TASK_CLASSIFICATION } dataset_task;

/* "", "regression" or "classification". */
const char *dataset_task_name(dataset_task task);

typedef struct {
    dataset_task task;
    char *target;                      /* the target column as understood, or NULL */
    size_t dim, train_rows, test_rows; /* the same in every split */
    const char *scaling;               /* the rule in use, as the key `scaling` spells it; static */
    size_t class_count;
    char **class_names;
    char *digest;                  /* SHA-256 of the bytes read, or of a generator's settings */
    char *summary;                 /* one line on how the data was understood */
    size_t bytes;                  /* the memory held */
    struct dataset_source *source; /* private */
} dataset;

/* Errors name the file, line, cause and cure. Data that needs more than `memory_limit` bytes is refused early. */
dataset *dataset_load(const dataset_spec *spec, size_t memory_limit, GError **error);
void dataset_free(dataset *data);

/* All arrays are float64, dense and scaled. */
typedef struct {
    const dataset *data;
    uint64_t id;
    /* Training rows come in a random order, so that any range of them is a uniform sample. */
    rfb_view x_train, x_test;
    rfb_view x_eval;                /* a uniform sample of the test rows, in the source's order */
    const double *y_train, *y_test; /* targets or class indices; NULL without a task */
    bool eval_in_sample;            /* the test rows are the training rows */
    const double *offset, *divisor; /* x = (raw - offset) / divisor, a column at a time */
    const double *truth_train;      /* targets without their noise, where a generator knows them; else NULL */
    double noise_deviation;
    struct split_storage *storage; /* private */
} data_split;

/* Refuses a split whose training rows hold one class, without making it. */
bool data_split_check(const dataset *data, uint64_t id, GError **error);
/* A pure function of its arguments; threads may call it at once. `data` must outlive the split. */
data_split *data_split_new(const dataset *data, uint64_t id, size_t eval_points, GError **error);
/* The same split, made while the data set gives up its rows, so that they are never held twice. It must be the last. */
data_split *data_split_last(dataset *data, uint64_t id, size_t eval_points, GError **error);
void data_split_free(data_split *split);

typedef struct {
    const char *name, *summary, *credit, *source;
    size_t rows, dim;
    dataset_task task;
} dataset_listing;

/* For `list`: the catalogue and the generators; NULL past the last. */
const dataset_listing *dataset_catalogue_at(size_t index);
const dataset_listing *dataset_generator_at(size_t index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset_spec, dataset_spec_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset, dataset_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(data_split, data_split_free)

#endif
