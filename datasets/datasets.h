/* From a data set's keys in a config to scaled training, test and evaluation rows. Other folders include only this. */
#ifndef DATASETS_DATASETS_H
#define DATASETS_DATASETS_H

#include <glib.h>
#include <rffbench/matrix.h>
#include <stdbool.h>
#include <stdint.h>

/* ---- The keys of a data set ---- */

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
/* For an entry with a `label` and no `target`, where the one may have been written for the other. */
void dataset_spec_suspect_label(dataset_spec *spec, const char *label);
/* Checks the keys together, and applies the catalogue's entry where there is no path or generator. */
bool dataset_spec_finish(dataset_spec *spec, GError **error);
/* False where the test rows are given, so that there is one split. */
bool dataset_spec_can_split(const dataset_spec *spec);
/* Text that changes whenever a setting that affects the rows does. Paths are left out, since `digest` covers them. */
char *dataset_spec_fingerprint(const dataset_spec *spec);
/* Whether one of its keys names this file, by any path. */
bool dataset_spec_reads(const dataset_spec *spec, const char *path);
void dataset_spec_free(dataset_spec *spec);

/* ---- Loading and splitting ---- */

typedef enum { TASK_NONE, TASK_REGRESSION, TASK_CLASSIFICATION } dataset_task;

/* "", "regression" or "classification". */
const char *dataset_task_name(dataset_task task);

typedef struct {
    dataset_task task;
    char *target;                      /* the target column as understood, or NULL */
    size_t dim, train_rows, test_rows; /* the same in every split */
    const char *scaling;               /* the rule in use, as the key `scaling` spells it; static */
    double cube_low, cube_high; /* the unscaled sides of the cube that a generator fills; equal if there is none */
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
    const double *fills; /* what stands in for a missing value in each column, or NULL */
    GPtrArray *storage;  /* private */
} data_split;

/* Refuses a split whose training rows hold one class, without making it. */
bool data_split_check(const dataset *data, uint64_t id, GError **error);
/* A pure function of its arguments; threads may call it at once. `data` must outlive the split. */
data_split *data_split_new(const dataset *data, uint64_t id, size_t eval_points, GError **error);
/* The same split, made while the data set gives up its rows, so that they are never held twice. It must be the last. */
data_split *data_split_last(dataset *data, uint64_t id, size_t eval_points, GError **error);
void data_split_free(data_split *split);

/* ---- New rows for a saved model, read the way its training data was understood ---- */

/* One line of versioned UTF-8 text: the columns with their names and levels, the means that stand in for missing
 * values, the LIBSVM index base, the target and the classes. Scaling is not part of it. */
char *data_split_describe(const data_split *split);

typedef struct {
    size_t dim;
    char *target;                            /* NULL without one */
    char **class_names;                      /* ends with NULL; empty unless the task was classification */
    size_t unknown_rows, first_unknown_line; /* rows so far with a label that training did not have */
    struct stream_state *state;              /* private */
} row_stream;

/* `path` may be "-" for standard input, and in any format. Columns are matched by name where both sides have names,
 * and otherwise by position; the target may be present or absent. A damaged description is an error. `spec` is
 * NULL, or gives the format, separator, decimal mark or header. */
row_stream *row_stream_open(const char *description, const char *path, const dataset_spec *spec, GError **error);
/* Fills the float64 `block` (of `dim` columns) with unscaled rows, and sets `*rows`: 0 once the input has ended. Every
 * row of the input gives one row, or an error. */
bool row_stream_read(row_stream *stream, rfb_matrix block, size_t *rows, GError **error);
void row_stream_free(row_stream *stream);
/* Turns float64 rows into (x - offset) / divisor, a column at a time. */
void scaling_apply(rfb_matrix x, const double *offset, const double *divisor);

/* ---- Plain arrays of numbers in files ---- */

/* Each writes a new float64 .npy file, such as a draft of owned_files. The matrix may have either precision and any
 * stride. */
bool npy_write_matrix(const char *path, rfb_view values, GError **error);
bool npy_write_vector(const char *path, const double *values, size_t count, GError **error);
/* The same for a matrix that is never held whole: `fill` gives the float64 rows from `first` on. */
typedef void npy_filler(const void *context, size_t first, rfb_matrix block);
bool npy_write_blocks(const char *path, size_t rows, size_t cols, size_t block_rows, npy_filler *fill,
                      const void *context, GError **error);
/* The same into an open file, which stays open. */
bool npy_write_descriptor(int descriptor, size_t rows, size_t cols, npy_filler *fill, const void *context,
                          GError **error);

/* Reads finite numbers from .npy or delimited text into a dense float64 matrix, whose data the caller frees with
 * g_free. A one-dimensional array gives one column. More than `most_bytes` of numbers is an error. */
bool array_file_read(const char *path, size_t most_bytes, rfb_matrix *matrix, GError **error);

/* ---- Data sets known by name ---- */

typedef struct {
    const char *name, *summary, *credit, *source;
    size_t rows, dim;
    dataset_task task;
} dataset_listing;

/* For `list`: the catalogue and the generators; NULL past the last. */
const dataset_listing *dataset_catalogue_at(size_t index);
const dataset_listing *dataset_generator_at(size_t index);

/* The variable that names a mirror: a URL, or a folder of files. */
#define MIRROR_VARIABLE "RFFBENCH_MIRROR"

/* The training rows, the test rows, and the labels of each. */
enum { FILE_COUNT = 4 };

typedef struct {
    const char *name; /* in a mirror or the cache; NULL for no file */
    const char *url;
    const char *sha256; /* of the bytes after unpacking; NULL where none is published */
} catalogue_file;

typedef struct catalogue_entry {
    dataset_listing listing; /* rows and dim count both files, and the columns before one-hot coding */
    size_t test_rows;        /* those of the rows that come in a test file */
    const char *target;
    const char *scaling;                  /* NULL for the usual default */
    catalogue_file files[FILE_COUNT];     /* in the order of the path keys */
    const char *package, *package_folder; /* where Debian has the files */
    const unsigned char *bundled;         /* the data itself, if it is built in */
    const unsigned *bundled_size;
} catalogue_entry;

const catalogue_entry *catalogue_find(const char *name, GError **error);
/* The names that a file may have in a mirror: its own, then with no compression or another. */
char **catalogue_file_names(const catalogue_file *file);
/* The entry's own folder in the user's cache. */
char *catalogue_cache_folder(const catalogue_entry *entry);
/* Whether the folder holds all of the entry's files. */
bool catalogue_is_in(const catalogue_entry *entry, const char *folder);
/* Whether those files can be read, and have the right shape and checksums. */
bool catalogue_check(const catalogue_entry *entry, const char *folder, GError **error);

/* Hears the bytes received so far, and the total, or 0 where the server does not give it. */
typedef void download_progress(size_t received, size_t total);
/* Takes the files from `mirror`, a URL or a folder, or from their own addresses if it is NULL. It puts them in the
 * empty folder `drafts`, and checks them there. `progress` may be NULL. */
bool cache_draft(const catalogue_entry *entry, const char *mirror, const char *drafts, download_progress *progress,
                 GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(row_stream, row_stream_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset_spec, dataset_spec_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(dataset, dataset_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(data_split, data_split_free)

#endif
