/* One kernel's results in one column, across data sets. */
#ifndef STATS_OVERALL_H
#define STATS_OVERALL_H

#include "stats/study.h"

typedef struct {
    const study *study;
    column_id column;
    cell_key kernel;       /* with its parameters, and nothing else */
    bool several_datasets; /* the kernel was run on several, even if only one has this column */
    GPtrArray *panels;     /* those with values in the column */
    GPtrArray *variants;   /* the shown study_variant that have values on any of them */
} overview;

/* One for each kernel and each score or cost that it has. */
GPtrArray *overviews_of(const study *source);

/* NULL if the variant was not run on the panel. */
const study_series *overview_series(const overview *self, const study_panel *panel, const study_variant *variant);

/* The values of D that several data sets share, as width_choice. They include multiples of d if no plain D is shared
 * by all. */
GArray *overview_widths(const overview *self);
/* The largest of those with the most results, among the ones that the options show. Its count is 0 if there is none. */
width_choice overview_main_width(const overview *self);

/* A variant that lacks an estimable mean on any of the data sets has neither a ratio nor a rank, since one over fewer
 * data sets would not compare with the others. */
typedef struct {
    const study_variant *variant;
    interval ratio;       /* to the baseline: the geometric mean over data sets */
    double mean_rank;     /* among the variants that have one */
    contrast_order order; /* against the best: tied, unknown, or higher in its loss */
} overall_standing;

typedef struct {
    GArray *standings;            /* one for each of the overview's variants */
    size_t datasets;              /* those that are ranked, and have results at this D */
    const overall_standing *best; /* by ratio, or without ratios by mean rank; NULL if nothing is ranked */
} overall_result;

overall_result overall_result_of(const overview *self, width_choice width);
void overall_result_clear(overall_result *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(overall_result, overall_result_clear)

#endif
