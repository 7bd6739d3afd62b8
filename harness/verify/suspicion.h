/* What one large fit suggests is wrong, and the fresh fits that settle it. */
#ifndef VERIFY_SUSPICION_H
#define VERIFY_SUSPICION_H

#include "verify/probes.h"

typedef enum {
    SUSPECT_BIAS,    /* the mean error, times `sign` */
    SUSPECT_MSE,     /* the MSE over independent sampling's */
    SUSPECT_RATE,    /* the MSE over that at the width `narrower` */
    SUSPECT_LIKE,    /* the MSE over that of `reference` */
    SUSPECT_REPEATS, /* see column_use */
    SUSPECT_IDLE
} suspect_quantity;

/* That a quantity's mean over seeds is above `limit`. */
typedef struct {
    suspect_quantity quantity;
    probe_group group;
    size_t width, narrower;
    double limit, sign;
    double least_excess; /* fresh fits whose mean passes the limit by less than this end the matter */
    const reference_variant *reference;
} suspicion;

/* Whether the variant is cleared. If not, there is a finding. A right one is not cleared with at most this chance. */
bool suspicion_is_cleared(const probe_set *probes, suspicion suspected, double level);

/* How well a map uses its columns, as seen on rows that are all far apart. */
typedef struct {
    double repeats; /* the variance of the estimates over what uncorrelated columns give: 2 if each comes twice */
    double idle;    /* how many columns are the same for every row */
    bool is_even;   /* the columns are dense, and have equal weights */
} column_use;

/* False if it added a finding. */
bool column_use_measure(const probe_set *probes, const rfb_map *map, column_use *use);

#endif
