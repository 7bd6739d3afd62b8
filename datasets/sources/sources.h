/* The inside of a data set's settings, and the places that its rows come from. */
#ifndef DATASETS_SOURCES_SOURCES_H
#define DATASETS_SOURCES_SOURCES_H

#include "datasets/datasets.h"
#include "datasets/read/reader.h"

#include <rffbench/random.h>

typedef enum {
    KEY_PATH,
    KEY_TEST_PATH,
    KEY_LABELS_PATH,
    KEY_TEST_LABELS_PATH,
    KEY_ARRAY,
    KEY_TEST_ARRAY,
    KEY_LABELS_ARRAY,
    KEY_TEST_LABELS_ARRAY,
    KEY_FORMAT,
    KEY_SEPARATOR,
    KEY_DECIMAL,
    KEY_HEADER,
    KEY_TARGET,
    KEY_DROP,
    KEY_KEEP,
    KEY_CATEGORICAL,
    KEY_MISSING_VALUES,
    KEY_MISSING,
    KEY_TASK,
    KEY_TEST_FRACTION,
    KEY_MAX_TRAIN,
    KEY_SCALING,
    KEY_GENERATOR,
    KEY_N,
    KEY_D,
    KEY_LOW,
    KEY_HIGH,
    KEY_HALF_WIDTH,
    KEY_DEVIATION,
    KEY_NOISE,
    KEY_WEIGHT,
    KEY_SEED,
    KEY_COUNT
} spec_key;

/* The first keys name files. */
G_STATIC_ASSERT(KEY_TEST_LABELS_PATH + 1 == FILE_COUNT);

/* A key for the test rows follows that for the main ones, so that adding a part to the latter gives its key. */
enum { PART_MAIN, PART_TEST, PART_COUNT };

typedef enum { SCALING_STANDARD, SCALING_ROBUST, SCALING_SHARED, SCALING_MINMAX, SCALING_NONE } scaling_rule;

/* The values of the key `scaling`, by rule. Ends with NULL. */
extern const char *const scaling_names[];

struct dataset_spec {
    char *name, *folder;
    char **values[KEY_COUNT]; /* NULL where a key is not given */
    char **listed_targets;    /* all of a swept `target`, or NULL */
    char *suspect_label;      /* the `label` of an entry without `target`, or NULL */
    double numbers[KEY_COUNT];
    const struct generator *generator;
    const struct catalogue_entry *entry;
    const char *catalogue_folder; /* if not NULL, the one place to look for the entry's files */
};

/* NULL, or `fallback`, where the key is not given. */
const char *spec_text(const dataset_spec *spec, spec_key key);
double spec_number(const dataset_spec *spec, spec_key key, double fallback);
bool spec_is(const dataset_spec *spec, spec_key key, const char *value);
/* What `separator` or `decimal` stands for, or NUL where it is not given. */
char spec_character(const dataset_spec *spec, spec_key key);
/* Gives a key a value that is known to be valid, unless it has one or `value` is NULL. */
void spec_default(dataset_spec *spec, spec_key key, const char *value);

/* The listing with this name among those that `at` gives. `kind` says in the error what was sought. */
const dataset_listing *listing_find(const dataset_listing *at(size_t), const char *kind, const char *name,
                                    GError **error);

/* ---- catalogue.c and download.c: data sets known by name ---- */

/* Gives the spec the entry of its name, and the entry's settings where it has none. */
bool catalogue_apply(dataset_spec *spec, GError **error);
/* The FILE_COUNT paths, or NULLs, of the files that such a spec needs on this machine. */
char **catalogue_paths(const dataset_spec *spec, GError **error);
/* The path of the file in a folder, or NULL. */
char *catalogue_file_in(const catalogue_file *file, const char *folder);
/* Whether the file at `path` has the checksum, if there is one. A mirror may have added a header line. */
bool catalogue_check_sum(const catalogue_file *file, const char *path, GError **error);
/* Puts the entry's files in `folder`, unchecked. `mirror` and `progress` are as for cache_draft. */
bool catalogue_download(const catalogue_entry *entry, const char *mirror, const char *folder,
                        download_progress *progress, GError **error);

/* ---- generators.c: data made from a formula ---- */

typedef struct {
    size_t n, dim, rows;
    double low, high, deviation, noise, weight;
} generator_settings;

typedef void draw_point(const generator_settings *settings, size_t row, rfb_rng *rng, double *x);

typedef struct generator {
    dataset_listing listing; /* its rows and dim are the defaults of n and d */
    unsigned keys;           /* a bit for each spec_key that it takes, beyond n and seed */
    size_t least_dim;
    generator_settings defaults;
    bool is_lattice;  /* n counts the points of a side */
    bool is_unscaled; /* by default */
    draw_point *draw;
    /* If not NULL, as many further points, so that nothing is cut from the first. They are the test rows where there
     * are targets, and otherwise the training rows. */
    draw_point *draw_others;
    double (*target)(const generator_settings *settings, size_t row, const double *x); /* without noise */
} generator;

/* The main rows of a data set, or its test rows. */
typedef struct {
    row_table table;
    GArray *targets; /* doubles; NULL without a task */
    double *truth;   /* targets without their noise, where a generator knows them; else NULL */
} source_part;

/* Checks the generator's keys together. */
bool generator_finish(dataset_spec *spec, GError **error);
/* Draws the rows, and gives the settings that it used. */
bool generator_run(const dataset_spec *spec, size_t memory_limit, source_part parts[PART_COUNT],
                   generator_settings *used, GError **error);

/* ---- files.c: opens the files that a spec names, the way that its keys say ---- */

/* Opens the rows of one part, and their labels if those are kept apart. The caller frees both, even after a failure.
 * `bytes` is as for input_open, and `names` are those to expect in a header. */
bool files_open_part(const dataset_spec *spec, size_t part, const char *const paths[FILE_COUNT], GBytes *bytes,
                     const GPtrArray *names, size_t memory_limit, reader **file, reader **labels, GError **error);
/* Opens new rows for a model whose training data had this layout. `spec` may be NULL. */
reader *files_open_for_model(const column_layout *layout, const char *path, const dataset_spec *spec, GError **error);

#endif
