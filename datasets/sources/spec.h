/* The inside of a data set's settings. */
#ifndef DATASETS_SOURCES_SPEC_H
#define DATASETS_SOURCES_SPEC_H

#include "datasets/datasets.h"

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
    double numbers[KEY_COUNT];
    const struct generator *generator;
    const struct catalogue_entry *entry;
    bool has_labels_file;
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

#endif
