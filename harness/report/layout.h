/* Decides which figures a study gets. */
#ifndef REPORT_LAYOUT_H
#define REPORT_LAYOUT_H

#include "report/figure.h"
#include "stats/overall.h"

#define WIDTH_AXIS_LABEL "Number of features, D"

/* A panel for each data set, of the means against D or of their ratios to the baseline. NULL if there are none. */
figure *figure_of_overview(const overview *view);
figure *figure_of_ratios(const overview *view);

/* At most `limit` figures, shared fairly among the kinds and ordered by kind. `left_out` gets a rough count of
 * the rest. It reads the side tables in `folder`, and fails if one is damaged. */
GPtrArray *layout_figures(const study *source, const char *folder, size_t limit, size_t *left_out, GError **error);

/* The figures of one kind, while they are laid out. */
typedef struct {
    const study *study;
    const char *folder;
    size_t limit, left_out;
    GPtrArray *figures;
    GError **error; /* not NULL; set by the first side table that cannot be read */
} figure_layout;

/* Ask before making each figure: a refusal counts one as left out. */
bool layout_has_room(figure_layout *layout);
/* Takes over the figure, and splits it if it has too many traces. */
void layout_add(figure_layout *layout, figure *whole);

void lay_out_against_parameters(figure_layout *layout);
void lay_out_profiles(figure_layout *layout);
void lay_out_suprema(figure_layout *layout);
void lay_out_kernels(figure_layout *layout);
void lay_out_predictive_bands(figure_layout *layout);

/* For figures of a metric's mean. */

/* With the y axis set up, and a caption on the means of `series`. */
figure *metric_figure_new(const study_panel *panel, const GPtrArray *series, column_id column, figure_form form,
                          const char *name, const char *title, const char *against);
figure *metric_figure_against_width(const study_panel *panel, column_id column);
/* The name of that figure. */
const char *metric_figure_name(const study_panel *panel, column_id column);
void metric_figure_note_heavy_tail(figure *self);
/* Adds the cell's mean at x, with its theory and the exact kernel's error where it has them. */
void metric_figure_add(figure *self, figure_trace *trace, double x, const study_series *series, const result_cell *cell,
                       column_id column);

#endif
