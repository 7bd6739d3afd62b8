/* The options that metrics and learners declare, and the values that a config gives them. */
#ifndef MEASURE_OPTION_H
#define MEASURE_OPTION_H

#include <glib.h>
#include <rffbench/params.h>

/* Each key's numbers. A boolean is 0 or 1, and a choice is its index. */
typedef GTree option_set;

/* A table of these ends with a row whose name is NULL. */
typedef struct {
    /* The name is the key in a config, and "block.key" lies inside a block. The default is YAML. */
    rfb_param param;
    bool below_high; /* excludes `param.high` itself */
    bool is_list;    /* takes one or more distinct values, which are kept in ascending order */
    /* Optional. Says why the value does not go with the others, or returns NULL. */
    char *(*conflict)(const option_set *options);
} option_info;

option_set *option_set_new(void);
/* Copies its arguments. The key must be new. */
void option_set_add(option_set *options, const char *key, const double *values, size_t count);

/* The values belong to the set. An option that has no default and was not given has none. */
const double *option_list(const option_set *options, const char *key, size_t *count);
/* The first value, or NaN. */
double option_number(const option_set *options, const char *key);

/* Equal sets give equal variants, in whatever order their keys were added. The variant is floating. */
#define OPTION_SET_TYPE "a{sad}"
GVariant *option_set_to_variant(const option_set *options);
option_set *option_set_from_variant(GVariant *variant);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(option_set, g_tree_unref)

#endif
