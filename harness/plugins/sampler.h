/* A variant whose frequencies an outside command draws. */
#ifndef PLUGINS_SAMPLER_H
#define PLUGINS_SAMPLER_H

#include <glib.h>
#include <rffbench/variant.h>

/* What a command wrote. The variant's `fit` takes one as the problem's host_data. */
typedef struct {
    size_t count, dim;
    char digest[65];
    double values[]; /* a row per frequency: its coordinates for sigma = 1, then its weight */
} sampler_draw;

/* m, which the problem's `form` decides. */
size_t sampler_frequency_count(const rfb_problem *problem);
/* Whether rffbench itself acts on this parameter. Any other is the command's own. */
bool sampler_declares(const char *key);

/* Free it with g_free. */
rfb_variant *sampler_variant_new(const char *name);

#endif
