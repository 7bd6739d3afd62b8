#include "report/axis.h"
#include "report/gnuplot.h"
#include "report/number.h"
#include "report/text.h"

#include <math.h>

/* In points: a column of a two-column paper, and both its columns. */
enum { FIGURE_WIDTH = 240, PAGE_WIDTH = 464 };

typedef struct {
    GString *script, *data;
    const line_style *styles;
    size_t blocks; /* in the data */
} figure_files;

enum { TITLE_WIDTH = 48 };

static void append_text(GString *script, const char *text, double width)
{
    g_string_append(script, text_for_gnuplot(text_shortened(text_on_one_line(text), width)));
}

#define SVG_TERMINAL                                                                                                   \
    "set terminal svg size 2*width,2*height noenhanced font \"sans-serif,15\" linewidth 1.1 dashlength 1.3 "           \
    "background \"white\"\nset output name.\".svg\"\n"
#define PDF_TERMINAL                                                                                                   \
    "set terminal pdfcairo size width/72,height/72 noenhanced font \"sans-serif,15\" fontscale 0.375 linewidth 0.8 "   \
    "dashlength 2.2\nset output name.\".pdf\"\n"
#define TITLE_LABEL "set label heading at screen 0.5, 1 - 9/height center\n"

/* Sets the first terminal and the variables that the rest uses. The size is in points. */
static void begin_script(const figure *self, int width, double height, figure_files *files)
{
    g_string_append_printf(files->script,
                           "# Run `gnuplot %s.gp` in this folder to draw the SVG and the PDF again.\n"
                           "reset\n"
                           "set encoding utf8\n"
                           "name = \"%s\"\n"
                           "data = name.\".dat\"\n"
                           "width = %d.0; height = %.1f  # in points\n"
                           "# The SVG is drawn at twice the size, for screens; the PDF halves its fonts.\n" SVG_TERMINAL
                           "marker = %s\n\nheading = ",
                           figure_file_name(self), figure_file_name(self), width, height,
                           self->form == SHOW_PANELS ? "0.6" : "0.72");
    append_text(files->script, self->title ? self->title : "", TITLE_WIDTH * width / (double)FIGURE_WIDTH);
    g_string_append_c(files->script, '\n');
}

/* Starts a block of the data, and returns its index. */
static size_t new_block(figure_files *files, const char *label, const char *columns)
{
    g_string_append_printf(files->data, "%s# %s\n# %s\n", files->blocks ? "\n\n" : "", text_on_one_line(label),
                           columns);
    return files->blocks++;
}

/* The trace's label within `width`. A shortened one gets a number, which the caption explains. */
static const char *fitted_label(figure *self, const figure_trace *trace, size_t number, double width)
{
    const char *line = text_on_one_line(trace->label);
    if (text_width(line) <= width)
        return line;
    g_string_append_printf(self->caption, " [%zu] is %s.", number, line);
    return text_format("[%zu] %s", number, text_shortened(line, width - 4));
}

/* Figures of lines and markers, with the key underneath. */

typedef struct {
    figure *whole;  /* which has the key and the caption */
    figure *figure; /* the same, or the panel that is being drawn */
    figure_files *files;
    GPtrArray *labels; /* of the traces, the guide and the theory, as far as there are any */
    size_t key_rows;
    double key_left, key_column;
    axis_layout x, y; /* without their ticks */
    bool has_open_interval, has_zeros, is_spread;
    GString *behind, *lines, *in_front; /* the items of the plot command */
} drawing;

/* In points. */
enum {
    TOP_MARGIN = 19,
    TITLE_HEIGHT = 13,
    PLOT_HEIGHT = 132,
    X_LABEL_HEIGHT = 36,
    SLANT_HEIGHT = 36,
    KEY_ROW = 10,
    KEY_SAMPLE = 26
};
static const double LETTER = 4.6, PANEL_LETTER = 4.5, TICK_LETTER = 4.1;
/* In letters. */
enum { X_AXIS_ROOM = 39, X_LABEL_WIDTH = 40, Y_LABEL_WIDTH = 32, KEY_LABEL_WIDTH = 44 };

static void lay_out_key(drawing *plot, int width)
{
    figure *self = plot->whole;
    for (guint i = 0; i < self->traces->len; i++)
        g_ptr_array_add(plot->labels, (gpointer)fitted_label(self, self->traces->pdata[i], i + 1, KEY_LABEL_WIDTH));
    if (self->guide)
        g_ptr_array_add(plot->labels,
                        (gpointer)fitted_label(self, self->guide, plot->labels->len + 1, KEY_LABEL_WIDTH));
    if (figure_has_theory(self))
        g_ptr_array_add(plot->labels, (gpointer)self->theory_label);

    double widest = 0;
    for (guint i = 0; i < plot->labels->len; i++)
        widest = fmax(widest, text_width(plot->labels->pdata[i]));
    plot->key_column = KEY_SAMPLE + LETTER * widest;
    size_t columns = MAX((size_t)(width / plot->key_column), 1);
    plot->key_rows = MAX((plot->labels->len + columns - 1) / columns, 1);
    columns = (plot->labels->len + plot->key_rows - 1) / plot->key_rows;
    plot->key_left = (width - (double)columns * plot->key_column) / 2;
}

/* Entries are placed one by one, because the two terminals would lay out the same key differently. */
static void append_key_entry(const drawing *plot, GString *item, size_t entry)
{
    size_t column = entry / plot->key_rows, rows_below = plot->key_rows - 1 - entry % plot->key_rows;
    g_string_append_printf(item, " title label%zu at screen %.0f/width, %zu/height", entry + 1,
                           plot->key_left + (double)column * plot->key_column + KEY_SAMPLE - 2,
                           8 + KEY_ROW * rows_below);
}

static void append_axis(GString *script, char name, const axis_layout *layout)
{
    if (layout->log)
        g_string_append_printf(script, "set logscale %c\n", name);
    const char *offset = name == 'x' ? "offset 0,0.2" : "offset 0.4,0";
    g_string_append_printf(script, "set %crange [%.9e:%.9e]\nset %ctics out nomirror scale 0.5,0.25 %s (", name,
                           layout->low, layout->high, name, layout->slanted ? "rotate by 40 right" : offset);
    for (guint i = 0; i < layout->ticks->len; i++) {
        const axis_tick *tick = &g_array_index(layout->ticks, axis_tick, i);
        /* gnuplot reads a tick's label as a format. */
        g_autoptr(GString) format = g_string_new(tick->label);
        g_string_replace(format, "%", "%%", 0);
        g_string_append(script, i ? ", " : "");
        append_text(script, format->str, INFINITY);
        g_string_append_printf(script, " %.9g", tick->at);
    }
    g_string_append(script, ")\n");
    if (layout->subdivided)
        g_string_append_printf(script, "set for [power=%.0f:%.0f] for [i=2:9] %ctics add (i*10.0**power 1)\n",
                               floor(log10(layout->low)), floor(log10(layout->high)), name);
}

/* `room` is as for axis_layout_x. */
static void append_axes(drawing *plot, GString *script, double room)
{
    plot->x = axis_layout_x(plot->figure, room);
    plot->y = axis_layout_y(plot->figure);
    append_axis(script, 'x', &plot->x);
    append_axis(script, 'y', &plot->y);
    g_clear_pointer(&plot->x.ticks, g_array_unref);
    g_clear_pointer(&plot->y.ticks, g_array_unref);
    bool has_zeros = !isnan(plot->y.zero);
    double least = has_zeros ? plot->y.zero : plot->y.low;
    g_string_append_printf(script, "least = %.9e%s\n", least, has_zeros ? "  # zeros have a row of their own" : "");
    plot->has_zeros |= has_zeros;
}

static void append_styles(const drawing *plot)
{
    GString *script = plot->files->script;
    for (guint i = 0; i < plot->labels->len; i++) {
        g_string_append_printf(script, "label%u = ", i + 1);
        append_text(script, plot->labels->pdata[i], INFINITY);
        g_string_append_c(script, '\n');
    }
    for (guint i = 0; i < plot->whole->traces->len; i++) {
        const figure_trace *trace = plot->whole->traces->pdata[i];
        const study_variant *variant = trace->variant;
        line_style style = trace->style ? *trace->style : plot->files->styles[variant->place];
        g_string_append_printf(script, "set style line %u linecolor \"%s\" pointtype %d linewidth %s\n", i + 1,
                               style.colour, style.marker, variant->highlighted ? "3.4" : "1.7");
    }
    g_string_append(script, "set border 3 linewidth 1.2\nset grid ytics linetype 1 linecolor \"#e3e3e3\"\n"
                            "set key Left reverse samplen 1.6\nset pointintervalbox 0\n"
                            "shown(y) = y < least ? least : y\n\n");
}

enum { MOST_MARKERS = 12, MOST_BANDS = 2 };

static size_t append_points(figure_files *files, const char *label, const GArray *points)
{
    size_t block = new_block(files, label, "x y low high");
    for (guint i = 0; i < points->len; i++) {
        const figure_point *point = &g_array_index(points, figure_point, i);
        interval y = isfinite(point->y.low) ? point->y : (interval){point->y.value, point->y.value, point->y.value};
        g_string_append_printf(files->data, "%.9g %.9g %.9g %.9g\n", point->x, y.value, y.low, y.high);
    }
    return block;
}

static GString *new_item(GString *items, size_t block)
{
    g_string_append_printf(items, ", \\\n  data index %zu using ", block);
    return items;
}

static const char *block_label(const drawing *plot, const figure_trace *trace)
{
    return plot->whole->panels->len < 2 ? trace->label : text_format("%s: %s", plot->figure->title, trace->label);
}

static void append_theory(drawing *plot, const figure_trace *trace, guint style, double shift)
{
    g_autofree char *label = g_strconcat(block_label(plot, trace), ": ", plot->figure->theory_label, NULL);
    GString *item = new_item(plot->behind, append_points(plot->files, label, trace->theory));
    double half = 0.3 / plot->whole->traces->len;
    if (plot->figure->form == SHOW_BARS)
        g_string_append_printf(item, "($1%+.3f):(shown($2)):(%.3f):(0) with vectors nohead", shift - half, 2 * half);
    else
        g_string_append(item, "1:(shown($2)) with lines");
    g_string_append_printf(item, " linestyle %u dashtype (1,3) linewidth 2.2 notitle", style);
}

static bool reaches_zero(const GArray *points)
{
    for (guint i = 0; i < points->len; i++) {
        interval y = g_array_index(points, figure_point, i).y;
        if (y.value > 0 && y.low <= 0)
            return true;
    }
    return false;
}

/* Many bands hide each other, but bars would hide a long curve. */
static bool has_bands(const drawing *plot, const figure_trace *trace)
{
    return plot->figure->form == SHOW_BANDS && trace->points->len > 1 &&
           (plot->whole->traces->len <= MOST_BANDS || trace->points->len > MOST_MARKERS);
}

/* Bars are drawn as vectors, because yerrorbars blanks what lies behind each point. */
static void append_intervals(drawing *plot, const figure_trace *trace, size_t block, const char *x, guint style)
{
    if (!has_bands(plot, trace)) {
        g_string_append_printf(
            new_item(plot->behind, block),
            "%s:(shown($3)):(0):(shown($4) - shown($3)) with vectors nohead linestyle %u linewidth 1.2 notitle", x,
            style);
        return;
    }
    /* On a log axis, a band that followed such an interval would be a wedge across the whole figure. */
    bool open = plot->y.log && reaches_zero(trace->points);
    plot->has_open_interval |= open;
    g_string_append_printf(
        new_item(plot->behind, block),
        "1:(shown(%s)):(shown($4)) with filledcurves linestyle %u fillstyle transparent solid 0.17 noborder notitle",
        open ? "$3 > 0 ? $3 : $2" : "$3", style);
    if (open)
        g_string_append_printf(new_item(plot->behind, block),
                               "1:(shown(0)):(0):($3 > 0 ? NaN : shown($2) - shown(0)) with vectors nohead linestyle "
                               "%u linewidth 0.7 notitle",
                               style);
}

/* The expression for a trace's x. Bars stand side by side, in a category or a little apart around each D. */
static const char *spread_x(drawing *plot, const figure_trace *trace, guint entry, double *shift)
{
    double count = plot->whole->traces->len, offset = entry - (count - 1) / 2;
    *shift = plot->figure->form == SHOW_BARS ? 0.7 * offset / count : 0;
    if (*shift != 0)
        return text_format("($1%+.3f)", *shift);
    if (plot->figure->form != SHOW_BANDS || plot->figure->x.scale != SCALE_SETTINGS || has_bands(plot, trace) ||
        offset == 0)
        return "1";
    plot->is_spread = true;
    double share = offset * fmin(0.014, 0.075 / count);
    return plot->x.log ? text_format("($1*%.4f)", pow(plot->x.high / plot->x.low, share))
                       : text_format("($1%+.4g)", share * (plot->x.high - plot->x.low));
}

static const char *trace_style(const figure *self, guint entry)
{
    return text_format("with %s linestyle %u pointsize marker", self->form == SHOW_BARS ? "points" : "linespoints",
                       entry + 1);
}

/* A panel's own items stay out of the key, which may list variants that it lacks. */
static void end_item(const drawing *plot, GString *item, size_t entry)
{
    if (plot->figure == plot->whole)
        append_key_entry(plot, item, entry);
    else
        g_string_append(item, " notitle");
}

static void append_trace(drawing *plot, guint index)
{
    const figure *self = plot->figure;
    const figure_trace *trace = self->traces->pdata[index];
    size_t block = append_points(plot->files, block_label(plot, trace), trace->points);
    guint entry = self == plot->whole ? index : (guint)figure_find_trace(plot->whole, trace->variant);
    double shift = 0;
    const char *x = spread_x(plot, trace, entry, &shift);
    if (self->form != SHOW_CURVES)
        append_intervals(plot, trace, block, x, entry + 1);
    if (trace->theory->len)
        append_theory(plot, trace, entry + 1, shift);

    GString *item = new_item(trace->variant->highlighted ? plot->in_front : plot->lines, block);
    g_string_append_printf(item, "%s:(shown($2)) %s", x, trace_style(self, entry));
    if (self->form != SHOW_BARS && trace->points->len > MOST_MARKERS)
        g_string_append_printf(item, " pointinterval %u", trace->points->len / MOST_MARKERS + 1 + index % 3);
    end_item(plot, item, entry);
}

#define GUIDE_STYLE " with lines linecolor \"black\" dashtype (5,4) linewidth 1.4"

static void append_guide(drawing *plot)
{
    const figure_trace *guide = plot->figure->guide;
    const figure_point *points = (const figure_point *)guide->points->data;
    bool level = true;
    for (guint i = 1; i < guide->points->len; i++)
        level &= points[i].y.value == points[0].y.value;
    size_t block = append_points(plot->files, block_label(plot, guide), guide->points);
    /* A guide's band is only outlined, so that it cannot be taken for a trace's. */
    for (int edge = 3; edge <= 4 && isfinite(points[0].y.low); edge++)
        g_string_append_printf(new_item(plot->lines, block),
                               "1:%d with lines linecolor \"black\" linewidth 0.6 notitle", edge);
    if (level && plot->figure->form != SHOW_JOINED_BARS)
        g_string_append_printf(plot->lines, ", \\\n  shown(%.9e)", points[0].y.value);
    else
        g_string_append(new_item(plot->lines, block), "1:(shown($2))");
    end_item(plot, g_string_append(plot->lines, GUIDE_STYLE), plot->figure->traces->len);
}

/* The entries that no item of the plot carries. */
static void append_rest_of_key(const drawing *plot, GString *items)
{
    const figure *whole = plot->whole;
    for (guint i = 0; plot->figure != whole && i < whole->traces->len; i++) {
        g_string_append_printf(items, ", \\\n  NaN %s", trace_style(plot->figure, i));
        append_key_entry(plot, items, i);
    }
    if (plot->figure != whole && whole->guide)
        append_key_entry(plot, g_string_append(items, ", \\\n  NaN" GUIDE_STYLE), whole->traces->len);
    if (figure_has_theory(whole)) {
        g_string_append(items, ", \\\n  NaN with lines linecolor \"black\" dashtype (1,3) linewidth 2.2");
        append_key_entry(plot, items, plot->labels->len - 1);
    }
}

static void append_plot(drawing *plot, bool with_key)
{
    g_autoptr(GString) behind = g_string_new(NULL), lines = g_string_new(NULL), in_front = g_string_new(NULL);
    plot->behind = behind;
    plot->lines = lines;
    plot->in_front = in_front;
    for (guint i = 0; i < plot->figure->traces->len; i++)
        append_trace(plot, i);
    if (plot->figure->guide)
        append_guide(plot);
    if (with_key)
        append_rest_of_key(plot, in_front);
    g_string_append(g_string_append(behind, lines->str), in_front->str);
    /* The first item needs no comma before it. */
    g_string_append_printf(plot->files->script, "plot%s\n", behind->str + 1);
    plot->behind = plot->lines = plot->in_front = NULL;
}

static void append_named(GString *script, const char *command, const char *text, double width, const char *rest)
{
    append_text(g_string_append(script, command), text, width);
    g_string_append(script, rest);
}

static void draw_one_plot(drawing *plot)
{
    const figure *self = plot->whole;
    GString *script = plot->files->script;
    lay_out_key(plot, FIGURE_WIDTH);
    g_autoptr(GString) axes = g_string_new(NULL);
    append_axes(plot, axes, X_AXIS_ROOM);
    size_t above = TOP_MARGIN - (self->title ? 0 : TITLE_HEIGHT);
    size_t below = 4 + KEY_ROW * plot->key_rows + X_LABEL_HEIGHT + (plot->x.slanted ? SLANT_HEIGHT : 0);
    begin_script(self, FIGURE_WIDTH, (double)(above + PLOT_HEIGHT + below), plot->files);
    append_styles(plot);
    g_string_append_printf(script,
                           TITLE_LABEL "set tmargin at screen 1 - %zu/height\nset bmargin at screen %zu/height\n"
                                       "set rmargin at screen 1 - 10/width\n",
                           above, below);
    append_named(script, "set xlabel ", self->x.label, X_LABEL_WIDTH, " offset 0,0.5\n");
    append_named(script, "set ylabel ", self->y.label, Y_LABEL_WIDTH, " offset 1,0\n");
    g_string_append_printf(script, "%s\n", axes->str);
    append_plot(plot, true);
    g_string_append(script, "\n" PDF_TERMINAL "replot\n");
}

/* In points: the shared axis labels, and around each panel its title and the labels of its ticks. */
enum { SHARED_LABEL = 12, PANEL_TITLE = 18, PANEL_LEFT = 31, PANEL_RIGHT = 5, PANEL_BELOW = 15 };

static size_t panel_columns(size_t count)
{
    if (count <= 4)
        return count;
    return count <= 6 || count == 9 ? 3 : 4;
}

/* A multiplot cannot be replotted, so a loop draws it once for each terminal. */
static void draw_panels(drawing *plot)
{
    const figure *self = plot->whole;
    GString *script = plot->files->script;
    size_t count = self->panels->len, columns = panel_columns(count), rows = (count + columns - 1) / columns;
    int width = count == 1 ? FIGURE_WIDTH : PAGE_WIDTH;
    lay_out_key(plot, width);
    double across = (width - SHARED_LABEL) / (double)columns, inner = across - PANEL_LEFT - PANEL_RIGHT;
    double down = PANEL_TITLE + (rows == 1 ? 112 : rows == 2 ? 92 : 76) + PANEL_BELOW;
    double above = self->title ? TITLE_HEIGHT + 2 : 0, below = 4 + KEY_ROW * (double)plot->key_rows + SHARED_LABEL + 2;
    begin_script(self, width, above + (double)rows * down + below, plot->files);
    append_named(script, "x_label = ", self->x.label, X_LABEL_WIDTH, "\n");
    append_named(script, "y_label = ", self->y.label, (double)rows * down / LETTER + 4, "\n");
    for (size_t i = 0; i < count; i++)
        append_named(script, text_format("panel%zu = ", i + 1), ((const figure *)self->panels->pdata[i])->title,
                     (across - 4) / PANEL_LETTER, "\n");
    append_styles(plot);
    g_string_append_printf(script,
                           "do for [pass=1:2] {\nif (pass == 2) {\n" PDF_TERMINAL "}\nset multiplot\n" TITLE_LABEL
                           "set label x_label at screen 0.5, %.0f/height center\n"
                           "set label y_label at screen 6/width, %.0f/height center rotate by 90\n",
                           below - 6, below + (double)rows * down / 2);
    for (size_t i = 0; i < count; i++) {
        size_t rows_below = rows - 1 - i / columns;
        double left = SHARED_LABEL + (double)(i % columns) * across + PANEL_LEFT,
               bottom = below + (double)rows_below * down;
        plot->figure = self->panels->pdata[i];
        /* A long title starts over the labels of the ticks. */
        double half = fmin(text_width(text_on_one_line(plot->figure->title)) * PANEL_LETTER, across - 4) / 2;
        g_string_append_printf(script,
                               "\nset lmargin at screen %.1f/width; set rmargin at screen %.1f/width\n"
                               "set bmargin at screen %.1f/height; set tmargin at screen %.1f/height\n"
                               "set label panel%zu at screen %.1f/width, %.1f/height center\n",
                               left, left + inner, bottom + PANEL_BELOW, bottom + down - PANEL_TITLE, i + 1,
                               left + fmin(inner / 2, inner + PANEL_RIGHT - half), bottom + down - PANEL_TITLE + 7);
        append_axes(plot, script, inner / TICK_LETTER);
        g_string_append(script, i ? "" : "set tics font \",13\"\n");
        append_plot(plot, i + 1 == count);
        g_string_append(script, "unset label; unset logscale\n");
    }
    g_string_append(script, "unset multiplot\n}\n");
}

static void draw_lines(figure *self, figure_files *files)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    drawing plot = {self, self, files, labels};
    if (self->form == SHOW_PANELS)
        draw_panels(&plot);
    else
        draw_one_plot(&plot);
    if (plot.has_zeros)
        g_string_append(self->caption, " Exact zeros are drawn at the tick marked 0, off the log scale.");
    if (plot.has_open_interval)
        g_string_append(self->caption, " A thin line down to the axis marks an interval that reaches zero.");
    if (plot.is_spread)
        g_string_append(self->caption, " Markers of one D are set a little apart.");
}

/* Matrices side by side as images, on one colour scale. They share one plot, in which a tile is 1 wide. */

/* In points. */
enum { LEFT = 36, RIGHT = 44, TOP = 17, BOTTOM = 28, GAP = 7, LABEL = 5, LINE = 8 };
static const double TILE_LETTER = 4;

typedef struct {
    size_t columns, rows, side;
    double size, step_x, step_y; /* a tile in points; from one tile to the next, in tiles */
    double label;                /* the height above a tile, in points */
    double first, last;          /* the coordinates of a tile's ends */
} tiling;

static double label_room(const tiling *grid)
{
    return (grid->size + GAP - 2) / TILE_LETTER;
}

/* The space at which a label too long for one line is broken, or NULL. */
static const char *label_break(const figure_trace *trace, const tiling *grid)
{
    return text_width(trace->label) > label_room(grid) ? strchr(trace->label, ' ') : NULL;
}

static tiling lay_out(const figure *self)
{
    size_t count = self->traces->len + 1;
    tiling grid = {count == 2 || count == 4 ? 2 : 3};
    grid.rows = (count + grid.columns - 1) / grid.columns;
    const GArray *points = self->guide->points;
    grid.side = (size_t)lround(sqrt(points->len));
    grid.size = (FIGURE_WIDTH - LEFT - RIGHT + GAP) / (double)grid.columns - GAP;
    grid.step_x = 1 + GAP / grid.size;
    grid.label = LABEL + LINE;
    for (guint i = 0; i < self->traces->len; i++)
        if (label_break(self->traces->pdata[i], &grid))
            grid.label = LABEL + 2 * LINE;
    grid.step_y = 1 + grid.label / grid.size;
    grid.first = g_array_index(points, figure_point, 0).x;
    grid.last = g_array_index(points, figure_point, points->len - 1).x;
    return grid;
}

static void append_ticks(GString *script, char axis, const tiling *grid, size_t count, double step)
{
    const char *first = number_text(grid->first, 2), *last = number_text(grid->last, 2);
    double inset = 0.5 / (double)grid->side;
    g_string_append_printf(script, "set %ctics out nomirror scale 0.3 offset %s font \",12\" (", axis,
                           axis == 'x' ? "0,0.4" : "0.6,0");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(script, "%s\"%s\" %.4f, \"%s\" %.4f", i ? ", " : "", first, (double)i * step + inset,
                               last, (double)i * step + 1 - inset);
    g_string_append(script, ")\n");
}

static void append_tile_frame(const figure *self, const tiling *grid, figure_files *files)
{
    double across = (double)(grid->columns - 1) * grid->step_x + 1, up = (double)grid->rows * grid->step_y;
    begin_script(self, FIGURE_WIDTH, TOP + BOTTOM + up * grid->size, files);
    g_string_append_printf(
        files->script,
        TITLE_LABEL
        "set tmargin at screen 1 - %d/height\nset bmargin at screen %d/height\n"
        "set lmargin at screen %d/width\nset rmargin at screen 1 - %d/width\n"
        "unset border\nunset key\nset xrange [0:%.4f]\nset yrange [0:%.4f]\n"
        "set xlabel \"%s\" offset 0,0.9\nset ylabel \"%s\" offset 1.2,0\n"
        "# Viridis, which runs from dark to light in grey too.\n"
        "set palette defined (0 \"#440154\", 1 \"#3b528b\", 2 \"#21918c\", 3 \"#5ec962\", 4 \"#fde725\")\n"
        "set colorbox user origin screen 1 - %d/width, %d/height size screen 6/width, %.1f/height noborder\n"
        "set minussign\nset cbtics format \"%%h\" scale 0 offset -0.6,0 font \",12\"\n",
        TOP, BOTTOM, LEFT, RIGHT, across, up, self->x.label, self->y.label, RIGHT - GAP, BOTTOM,
        up * grid->size - grid->label);
    /* One tile's ends are labelled: those of neighbours would touch. */
    append_ticks(files->script, 'x', grid, 1, grid->step_x);
    append_ticks(files->script, 'y', grid, grid->rows, grid->step_y);
}

static void append_label(GString *script, const char *text, double left, double height)
{
    append_text(g_string_append(script, "set label "), text, INFINITY);
    g_string_append_printf(script, " at %.4f, %.4f center font \",13\"\n", left + 0.5, height);
}

static void append_tile(figure *self, const tiling *grid, size_t index, figure_files *files, GString *plot)
{
    const figure_trace *trace = index ? self->traces->pdata[index - 1] : self->guide;
    size_t block = new_block(files, trace->label, "column row value"),
           rows_below = grid->rows - 1 - index / grid->columns;
    for (guint i = 0; i < trace->points->len; i++)
        g_string_append_printf(files->data, "%zu %zu %.6g\n", i / grid->side, i % grid->side,
                               g_array_index(trace->points, figure_point, i).y.value);

    double left = (double)(index % grid->columns) * grid->step_x, bottom = (double)rows_below * grid->step_y;
    const char *space = label_break(trace, grid);
    g_autofree char *head = space ? g_strndup(trace->label, (gsize)(space - trace->label)) : NULL;
    if (space && fmax(text_width(head), text_width(space + 1)) <= label_room(grid)) {
        append_label(files->script, head, left, bottom + 1 + (LABEL + LINE) / grid->size);
        append_label(files->script, space + 1, left, bottom + 1 + LABEL / grid->size);
    } else {
        append_label(files->script, fitted_label(self, trace, index, label_room(grid)), left,
                     bottom + 1 + LABEL / grid->size);
    }
    g_string_append_printf(plot,
                           "%s \\\n  data index %zu using (%.4f + ($1 + 0.5)/%zu):(%.4f + ($2 + 0.5)/%zu):3 with image",
                           index ? "," : "", block, left, grid->side, bottom, grid->side);
}

static void append_colour_range(const figure *self, GString *script)
{
    double least = INFINITY, greatest = -INFINITY;
    for (guint i = 0; i <= self->traces->len; i++) {
        const figure_trace *trace = i ? self->traces->pdata[i - 1] : self->guide;
        for (guint j = 0; j < trace->points->len; j++) {
            least = fmin(least, g_array_index(trace->points, figure_point, j).y.value);
            greatest = fmax(greatest, g_array_index(trace->points, figure_point, j).y.value);
        }
    }
    double padding = fmax(fmax(fabs(least), fabs(greatest)), 1e-9) * 1e-4;
    g_string_append_printf(script, "set cbrange [%.9e:%.9e]\nset cbtics %g\n", least - padding, greatest + padding,
                           axis_round_step((greatest - least + padding) / 5));
}

static void draw_tiles(figure *self, figure_files *files)
{
    tiling grid = lay_out(self);
    append_tile_frame(self, &grid, files);
    append_colour_range(self, files->script);
    g_autoptr(GString) plot = g_string_new("\nplot");
    for (size_t i = 0; i <= self->traces->len; i++)
        append_tile(self, &grid, i, files, plot);
    g_string_append_printf(files->script, "%s\n\n" PDF_TERMINAL "replot\n", plot->str);
}

GString *script_of(figure *self, const line_style *styles, GString *data)
{
    figure_files files = {g_string_new(NULL), data, styles};
    if (self->form == SHOW_TILES)
        draw_tiles(self, &files);
    else
        draw_lines(self, &files);
    return g_string_append(files.script, "unset output\n");
}
