/* What a figure shows, apart from how gnuplot draws it. */
#ifndef REPORT_FIGURE_H
#define REPORT_FIGURE_H

#include "report/style.h"

/* More than these cannot be told apart, so a figure with more is split. */
enum { FIGURE_MOST_TRACES = STYLE_COUNT };

typedef struct {
    double x;
    interval y;
} figure_point;

typedef struct {
    const char *label;
    const study_variant *variant; /* NULL for a guide */
    GArray *points; /* figure_point. For a tile, y.value holds the matrix row by row, and x each row's coordinate. */
    GArray *theory; /* drawn dotted, in the same colour */
    const line_style *style; /* NULL for the variant's own */
} figure_trace;

/* Bands give way to bars where they would hide each other. */
typedef enum { SHOW_BANDS, SHOW_BARS, SHOW_JOINED_BARS, SHOW_CURVES, SHOW_TILES, SHOW_PANELS } figure_form;

typedef enum {
    SCALE_LINEAR,
    SCALE_SIGNED,    /* linear, and an interval may go below 0 even where no mean does */
    SCALE_LOG,       /* linear all the same if the values are close together or some are negative */
    SCALE_SETTINGS,  /* the same, with a tick at each value if they all fit */
    SCALE_PARAMETER, /* the same, but linear if that spreads the values better */
} figure_scale;

typedef struct {
    const char *label;
    figure_scale scale;
    GPtrArray *categories; /* if there are any, x counts them from 0 */
} figure_axis;

typedef struct {
    const char *name;  /* words for the file's name */
    const char *title; /* or NULL */
    GString *caption;
    figure_form form;
    figure_axis x, y;
    GPtrArray *traces;
    figure_trace *guide; /* a dashed line such as the exact kernel's, or the first tile; or NULL */
    const char *theory_label;
    GPtrArray *panels; /* for SHOW_PANELS, a figure for each. The traces and guide above then have no points, and make
                          the key. */

    const char *section; /* static text: the page's heading for this kind of figure */
    const char *stem;    /* its files, relative to the run folder and without extension */
} figure;

/* The texts must outlive it. */
figure *figure_new(figure_form form, const char *name, const char *title, const char *x_label, const char *y_label);
void figure_free(figure *self);

figure_trace *figure_add_trace(figure *self, const char *label, const study_variant *variant);
/* A trace with the series' label and style. */
figure_trace *figure_add_series(figure *self, const study_series *series);
figure_trace *figure_add_guide(figure *self, const char *label);
/* The index of the variant's first trace, or -1. */
int figure_find_trace(const figure *self, const study_variant *variant);
/* Passes over a point that is not finite. */
void points_add(GArray *points, double x, interval y);
void points_add_exact(GArray *points, double x, double y);
/* In ascending x, and then y. */
void points_sort(GArray *points);

/* Drops empty traces and thins long ones. Returns the number of parts that the rest need. */
size_t figure_tidy(figure *self);
/* A copy, to which the first of the remaining traces move. */
figure *figure_take_part(figure *self, size_t part, size_t parts);
/* The points of the traces, their theory and the guide. */
GArray *figure_points(const figure *self);
/* The stem without its folder. */
const char *figure_file_name(const figure *self);
bool figure_has_theory(const figure *self);

#endif
