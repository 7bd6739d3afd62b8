/* Reads profile.csv, gram.csv and gp_bands.csv, and makes the figures that they give. */
#include "report/layout.h"
#include "report/wording.h"
#include "results/schema.h"

#include <math.h>

enum { SIDE_COLUMNS = 5 };

typedef struct {
    double at[SIDE_COLUMNS];
} side_row;

/* The series of one panel at one D, with their rows. */
typedef struct {
    const study_panel *panel;
    uint64_t width;
    GHashTable *cells;
} side_view;

/* A cell's rows on its first split. */
typedef struct {
    cell_key key;
    uint64_t split;
    GArray *rows;
} side_cell;

typedef struct {
    GHashTable *cells;
    size_t columns;
    cell_key key;
} side_reader;

static void side_cell_free(gpointer data)
{
    g_array_unref(((side_cell *)data)->rows);
    g_free(data);
}

static bool read_row(const csv_row *row, void *context, GError **error)
{
    side_reader *reader = context;
    result_row fixed = {reader->key};
    if (!schema_read_fields(row, KEY_FIELD_COUNT, &fixed, error))
        return false;
    reader->key = fixed.key;
    side_cell *cell = g_hash_table_lookup(reader->cells, &reader->key);
    if (!cell) {
        cell = g_new(side_cell, 1);
        *cell = (side_cell){reader->key, fixed.split, g_array_new(false, false, sizeof(side_row))};
        g_hash_table_insert(reader->cells, &cell->key, cell);
    }
    if (fixed.split != cell->split)
        return true;
    side_row values = {0};
    for (size_t i = 0; i < reader->columns; i++)
        if (!csv_row_number(row, KEY_FIELD_COUNT + i, &values.at[i], error))
            return false;
    g_array_append_val(cell->rows, values);
    return true;
}

/* The series' side_row values on its first split, or NULL. */
static const GArray *side_view_rows(const side_view *view, const study_series *series)
{
    cell_key key = series->key;
    key.width = view->width;
    const side_cell *cell = g_hash_table_lookup(view->cells, &key);
    return cell ? cell->rows : NULL;
}

/* Sets the view to the least or the greatest of the D at which the most series have rows. */
static bool side_view_choose_width(side_view *view, bool greatest)
{
    g_autoptr(GArray) widths = g_array_new(false, false, sizeof(uint64_t));
    for (guint i = 0; i < view->panel->series->len; i++) {
        const GPtrArray *cells = ((const study_series *)view->panel->series->pdata[i])->cells;
        for (guint j = 0; j < cells->len; j++) {
            const result_cell *cell = cells->pdata[j];
            if (g_hash_table_contains(view->cells, &cell->key))
                g_array_append_vals(widths, &cell->key.width, 1);
        }
    }
    view->width = commonest_width(widths, greatest);
    return widths->len > 0;
}

/* Calls `lay_out_panel` for each panel, unless the file is absent. `columns` name side_row's values. */
static void lay_out_side_table(figure_layout *layout, const char *file, const char *const *columns, size_t count,
                               void (*lay_out_panel)(figure_layout *layout, side_view *view))
{
    g_autofree char *path = g_build_filename(layout->folder, file, NULL);
    if (*layout->error || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(GMappedFile) bytes = g_mapped_file_new(path, false, layout->error);
    g_autoptr(GHashTable) cells = g_hash_table_new_full(cell_key_hash, cell_key_equal, NULL, side_cell_free);
    size_t total = KEY_FIELD_COUNT + count;
    g_autofree const char **names = g_new(const char *, total);
    schema_list_names(names, KEY_FIELD_COUNT);
    for (size_t i = 0; i < count; i++)
        names[KEY_FIELD_COUNT + i] = columns[i];
    if (!bytes || !csv_scan(g_mapped_file_get_contents(bytes), g_mapped_file_get_length(bytes), path, names, total,
                            total, read_row, &(side_reader){cells, count}, layout->error))
        return;
    /* These figures set all variants against one kernel. */
    for (guint i = 0; i < layout->study->panels->len; i++)
        if (!((const study_panel *)layout->study->panels->pdata[i])->mixes_sigmas)
            lay_out_panel(layout, &(side_view){layout->study->panels->pdata[i], 0, cells});
}

/* The least D shows what the errors look like, and the greatest D how small they become. */
static void lay_out_at_both_ends(figure_layout *layout, side_view *view,
                                 void (*lay_out_width)(figure_layout *layout, const side_view *view))
{
    for (int greatest = 0; greatest < 2; greatest++) {
        uint64_t previous = view->width;
        if (!side_view_choose_width(view, greatest) || view->width == previous)
            return;
        lay_out_width(layout, view);
    }
}

static figure *side_figure_new(const side_view *view, figure_form form, const char *name, const char *x_label,
                               const char *y_label)
{
    const char *title = text_format("%s, D = %" G_GUINT64_FORMAT, view->panel->label, view->width);
    return figure_new(form, text_format("%s %s, D = %" G_GUINT64_FORMAT, name, view->panel->name, view->width), title,
                      x_label, y_label);
}

/* Variance and bias against distance, from profile.csv. */

enum { PROFILE_DISTANCE, PROFILE_BIAS, PROFILE_VARIANCE, PROFILE_THEORY, PROFILE_COUNT };
/* With fewer seeds or more variants, the bands hide the curves. */
enum { LEAST_SEEDS_FOR_BANDS = 20, MOST_BANDS = 4 };

static interval profile_bias(const double *row)
{
    return student_interval(row[PROFILE_BIAS], sqrt(row[PROFILE_VARIANCE] / row[PROFILE_COUNT]),
                            row[PROFILE_COUNT] - 1);
}

/* For normal estimates, the logarithm of a sample variance has a variance near 2 / (count - 1). */
static interval profile_variance(const double *row, double factor)
{
    double degrees = row[PROFILE_COUNT] - 1, variance = factor * row[PROFILE_VARIANCE];
    interval spread = student_interval(0, sqrt(2 / degrees), degrees);
    return (interval){variance, variance * exp(spread.low), variance * exp(spread.high)};
}

static void add_curve(figure_trace *trace, const GArray *rows, double width, bool of_variance, bool with_bands)
{
    for (guint i = 0; i < rows->len; i++) {
        const double *row = g_array_index(rows, side_row, i).at;
        interval y = of_variance ? profile_variance(row, width) : profile_bias(row);
        points_add(trace->points, row[PROFILE_DISTANCE], with_bands ? y : (interval){y.value, NAN, NAN});
        if (of_variance)
            points_add_exact(trace->theory, row[PROFILE_DISTANCE], width * row[PROFILE_THEORY]);
    }
    points_sort(trace->points);
    points_sort(trace->theory);
}

static figure *profile(const side_view *view, bool of_variance)
{
    const GPtrArray *all = view->panel->series;
    size_t curves = 0;
    double seeds = INFINITY;
    for (guint i = 0; i < all->len; i++) {
        const GArray *rows = side_view_rows(view, all->pdata[i]);
        curves += rows != NULL;
        seeds = rows ? fmin(seeds, g_array_index(rows, side_row, 0).at[PROFILE_COUNT]) : seeds;
    }
    bool with_bands = seeds >= LEAST_SEEDS_FOR_BANDS && curves <= MOST_BANDS;
    figure *self = side_figure_new(view, with_bands ? SHOW_BANDS : SHOW_CURVES,
                                   of_variance ? "variance vs distance" : "bias vs distance",
                                   "Distance between the points", of_variance ? "D × variance" : "Bias");
    const char *count = wording_count(seeds >= 0 && seeds < G_MAXINT ? (size_t)seeds : 0, "seed");
    const char *bands =
        of_variance
            ? "Bands are rough 95% intervals at each distance, which take the estimate to be normal."
            : "Bands are 95% intervals at each distance, so an unbiased variant’s band misses 0 here and there.";
    g_string_printf(self->caption, "The %s of the kernel estimate over %s, for fixed pairs of points on %s. %s",
                    of_variance ? "variance, times D," : "mean error", count, self->title,
                    with_bands ? bands : "Intervals are not drawn.");
    for (guint i = 0; i < all->len; i++) {
        const study_series *series = all->pdata[i];
        const GArray *rows = side_view_rows(view, series);
        if (rows && g_array_index(rows, side_row, 0).at[PROFILE_COUNT] > 1)
            add_curve(figure_add_series(self, series), rows, (double)view->width, of_variance, with_bands);
    }
    if (!of_variance)
        points_add_exact(figure_add_guide(self, "no bias")->points, 0, 0);
    return self;
}

static void lay_out_panel_profiles(figure_layout *layout, side_view *view)
{
    if (!side_view_choose_width(view, true))
        return;
    if (layout_has_room(layout))
        layout_add(layout, profile(view, true));
    if (layout_has_room(layout))
        layout_add(layout, profile(view, false));
}

void lay_out_profiles(figure_layout *layout)
{
    static const char *const names[] = {"distance", "bias", "variance", "theory_variance", "count"};
    lay_out_side_table(layout, "profile.csv", names, G_N_ELEMENTS(names), lay_out_panel_profiles);
}

/* The exact and approximate kernel and Gram matrix, from gram.csv. */

enum { GRAM_X, GRAM_Y, GRAM_EXACT, GRAM_APPROXIMATE };

/* The whole matrix, or its middle row. Nothing unless it is square and finite. The file's order is kept,
 * since sorting would mix the rows of points that coincide. */
static void add_entries(GArray *points, const GArray *rows, size_t column, bool whole)
{
    guint side = (guint)lround(sqrt(rows->len)), count = whole ? rows->len : side;
    if (side < 2 || side * side != rows->len)
        return;
    for (guint i = 0; i < count; i++) {
        const double *row = g_array_index(rows, side_row, whole ? i : side / 2 * side + i).at;
        points_add_exact(points, whole ? row[GRAM_X] : row[GRAM_Y] - row[GRAM_X], row[column]);
    }
    if (points->len != count)
        g_array_set_size(points, 0);
}

static figure *kernel_figure(const side_view *view, bool whole)
{
    figure *self = whole ? side_figure_new(view, SHOW_TILES, "gram", "x", "y")
                         : side_figure_new(view, SHOW_CURVES, "kernel", "y − x", "k(x, y)");
    g_string_printf(self->caption, "The exact %s and each variant’s approximation on %s, for the first seed. %s",
                    whole ? "Gram matrix" : "kernel", self->title,
                    whole ? "The points are in ascending order." : "The point x is the middle one.");
    GArray *exact = figure_add_guide(self, "exact")->points;
    for (guint i = 0; i < view->panel->series->len; i++) {
        const study_series *series = view->panel->series->pdata[i];
        const GArray *rows = side_view_rows(view, series);
        if (rows && exact->len == 0)
            add_entries(exact, rows, GRAM_EXACT, whole);
        if (rows && exact->len > 0 && (!whole || rows->len == exact->len))
            add_entries(figure_add_series(self, series)->points, rows, GRAM_APPROXIMATE, whole);
    }
    return self;
}

static void lay_out_kernels_at_width(figure_layout *layout, const side_view *view)
{
    if (layout_has_room(layout))
        layout_add(layout, kernel_figure(view, false));
    if (layout_has_room(layout))
        layout_add(layout, kernel_figure(view, true));
}

static void lay_out_panel_kernels(figure_layout *layout, side_view *view)
{
    lay_out_at_both_ends(layout, view, lay_out_kernels_at_width);
}

void lay_out_kernels(figure_layout *layout)
{
    static const char *const names[] = {"x", "y", "exact", "approximate"};
    lay_out_side_table(layout, "gram.csv", names, G_N_ELEMENTS(names), lay_out_panel_kernels);
}

/* Each variant's Gaussian process beside the exact one, from gp_bands.csv. */

enum { BAND_X, BAND_MEAN, BAND_DEVIATION, BAND_EXACT_MEAN, BAND_EXACT_DEVIATION };

static void add_band(GArray *points, const GArray *rows, size_t mean, size_t deviation)
{
    for (guint i = 0; i < rows->len; i++) {
        const double *row = g_array_index(rows, side_row, i).at;
        points_add(points, row[BAND_X],
                   (interval){row[mean], row[mean] - 2 * row[deviation], row[mean] + 2 * row[deviation]});
    }
}

static void add_band_panel(figure *whole, const study_series *series, const GArray *rows)
{
    figure *panel = figure_new(SHOW_BANDS, "", series->label, whole->x.label, whole->y.label);
    panel->y.scale = SCALE_SIGNED;
    add_band(figure_add_series(panel, series)->points, rows, BAND_MEAN, BAND_DEVIATION);
    add_band(figure_add_guide(panel, "exact kernel")->points, rows, BAND_EXACT_MEAN, BAND_EXACT_DEVIATION);
    if (!figure_tidy(panel)) {
        figure_free(panel);
        return;
    }
    g_ptr_array_add(whole->panels, panel);
    figure_add_series(whole, series);
    if (panel->guide && !whole->guide)
        figure_add_guide(whole, panel->guide->label);
}

/* A figure of the series from number `*next` on, for as many as it has room for. */
static figure *band_figure(const side_view *view, guint *next)
{
    figure *self = side_figure_new(view, SHOW_PANELS, "gp bands", "x", "Target");
    for (; *next < view->panel->series->len && self->panels->len < FIGURE_MOST_TRACES; ++*next) {
        const study_series *series = view->panel->series->pdata[*next];
        const GArray *rows = side_view_rows(view, series);
        if (rows)
            add_band_panel(self, series, rows);
    }
    g_string_printf(self->caption,
                    "The Gaussian process of each variant on %s, for the first split and seed: the predictive mean and "
                    "two standard deviations, noise included.%s The training rows span the middle two thirds of x.",
                    self->title,
                    self->guide ? " The exact process has a dashed mean, and thin black lines around its band." : "");
    return self;
}

static void lay_out_bands_at_width(figure_layout *layout, const side_view *view)
{
    for (guint next = 0, part = 1; next < view->panel->series->len; part++) {
        figure *self = band_figure(view, &next);
        if (part > 1)
            self->name = text_format("%s part %u", self->name, part);
        if (self->panels->len && layout_has_room(layout))
            g_ptr_array_add(layout->figures, self);
        else
            figure_free(self);
    }
}

static void lay_out_panel_bands(figure_layout *layout, side_view *view)
{
    lay_out_at_both_ends(layout, view, lay_out_bands_at_width);
}

void lay_out_predictive_bands(figure_layout *layout)
{
    static const char *const names[] = {"x", "mean", "sd", "exact_mean", "exact_sd"};
    lay_out_side_table(layout, "gp_bands.csv", names, G_N_ELEMENTS(names), lay_out_panel_bands);
}
