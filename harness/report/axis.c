#include "report/axis.h"
#include "report/number.h"
#include "report/text.h"

#include <math.h>

enum { MOST_DECADE_TICKS = 7 };

/* The label may be NULL until label_ticks. */
static void add_tick(axis_layout *layout, double at, const char *label)
{
    g_array_append_vals(layout->ticks, &(axis_tick){at, label}, 1);
}

double axis_round_step(double least)
{
    double decade = pow(10, floor(log10(least)));
    if (least <= decade)
        return decade;
    if (least <= 2 * decade)
        return 2 * decade;
    return least <= 5 * decade ? 5 * decade : 10 * decade;
}

static void add_linear_ticks(axis_layout *layout)
{
    double step = axis_round_step((layout->high - layout->low) / 7);
    for (long i = lround(ceil(layout->low / step)); (double)i * step <= layout->high; i++)
        add_tick(layout, (double)i * step, NULL);
}

static void add_log_ticks(axis_layout *layout, double low)
{
    double decades = log10(layout->high / low);
    long stride = lround(ceil(decades / MOST_DECADE_TICKS));
    layout->subdivided = stride == 1 && isnan(layout->zero);
    /* The multiples of a power of ten that get a tick, each on an axis of fewer decades than its limit. */
    static const struct {
        double multiple, limit;
    } TICKS[] = {{1, INFINITY}, {2, 2.2}, {3, 1}, {5, 2.2}, {7, 1}};
    for (long power = lround(floor(log10(low))); (double)power <= log10(layout->high); power++) {
        for (size_t i = 0; i < G_N_ELEMENTS(TICKS) && power % stride == 0; i++) {
            double at = TICKS[i].multiple * pow(10, (double)power);
            if (decades < TICKS[i].limit && at >= low && at <= layout->high)
                add_tick(layout, at, NULL);
        }
    }
}

static void label_ticks(axis_layout *layout)
{
    bool with_exponent = false;
    for (guint i = 0; i < layout->ticks->len; i++)
        with_exponent |= number_wants_exponent(g_array_index(layout->ticks, axis_tick, i).at);
    for (guint i = 0; i < layout->ticks->len; i++) {
        axis_tick *tick = &g_array_index(layout->ticks, axis_tick, i);
        tick->label = number_tick(tick->at, with_exponent);
    }
    if (!isnan(layout->zero))
        g_array_prepend_vals(layout->ticks, &(axis_tick){layout->zero, "0"}, 1);
}

/* On a log axis with a place for zeros, the ticks start at `least_positive`. */
static void add_round_ticks(axis_layout *layout, double least_positive)
{
    if (layout->log)
        add_log_ticks(layout, isnan(layout->zero) ? layout->low : least_positive);
    else
        add_linear_ticks(layout);
}

static void drop_colliding_ticks(axis_layout *layout, double room)
{
    double free_from = -INFINITY;
    for (guint i = 0; i < layout->ticks->len;) {
        const axis_tick *tick = &g_array_index(layout->ticks, axis_tick, i);
        double share = layout->log ? log(tick->at / layout->low) / log(layout->high / layout->low)
                                   : (tick->at - layout->low) / (layout->high - layout->low);
        double half = text_width(tick->label) / 2;
        if (share * room - half < free_from || share * room + half > room + 2) {
            g_array_remove_index(layout->ticks, i);
        } else {
            free_from = share * room + half + 1;
            i++;
        }
    }
}

enum { MOST_SETTING_TICKS = 10, SLANTED_LABEL_WIDTH = 14 };
/* Values within this factor of each other read better on a linear axis. */
static const double LEAST_LOG_RATIO = 4;
static const double PADDING = 0.05, SMALLEST_POSITIVE = 1e-250;
/* The ratio of a logarithmic axis's ends must not overflow. */
static const double WIDEST_RATIO = 1e200;

typedef struct {
    double least, least_positive, greatest;
} extent;

static void extend(extent *range, double value)
{
    if (!isfinite(value))
        return;
    range->least = fmin(range->least, value);
    range->greatest = fmax(range->greatest, value);
    if (value > SMALLEST_POSITIVE)
        range->least_positive = fmin(range->least_positive, value);
    range->least_positive = fmax(range->least_positive, range->greatest / WIDEST_RATIO);
}

static axis_layout layout_new(double low, double high)
{
    return (axis_layout){false, low, high, NAN, g_array_new(false, false, sizeof(axis_tick))};
}

static axis_layout padded_layout(extent range, bool log)
{
    if (!log) {
        double span = range.greatest - range.least, size = fmax(fabs(range.least), fabs(range.greatest));
        double padding = PADDING * span;
        if (!(span > 1e-5 * size + SMALLEST_POSITIVE)) /* the values are all but equal */
            padding = size > SMALLEST_POSITIVE ? size / 10 : 1;
        return layout_new(range.least - padding, range.greatest + padding);
    }
    double padding = pow(fmax(range.greatest / range.least_positive, 2), PADDING);
    axis_layout layout = layout_new(range.least_positive / padding, range.greatest * padding);
    layout.log = true;
    if (range.least < range.least_positive) {
        layout.zero = layout.low / pow(padding, 3);
        layout.low = layout.zero / padding;
    }
    return layout;
}

static bool suits_log(figure_scale scale, extent range)
{
    return scale >= SCALE_LOG && range.least >= 0 && range.greatest >= LEAST_LOG_RATIO * range.least_positive;
}

axis_layout axis_layout_y(const figure *self)
{
    g_autoptr(GArray) points = figure_points(self);
    extent means = {INFINITY, INFINITY, -INFINITY};
    for (guint i = 0; i < points->len; i++)
        extend(&means, g_array_index(points, figure_point, i).y.value);
    bool log = suits_log(self->y.scale, means);

    extent range = means;
    double linear_floor = means.least >= 0 && self->y.scale != SCALE_SIGNED ? 0 : -INFINITY;
    for (guint i = 0; i < points->len; i++) {
        interval y = g_array_index(points, figure_point, i).y;
        /* A very wide interval runs off the top or the bottom, and does not squeeze the rest. */
        extend(&range, y.low > 0 ? fmin(y.high, 10 * y.value) : y.high);
        if (!isnan(y.low))
            extend(&range, fmax(y.low, log ? y.value / 3 : linear_floor));
    }
    axis_layout layout = padded_layout(range, log);
    if (!log && range.least >= 0)
        layout.low = fmax(layout.low, -PADDING * layout.high);
    add_round_ticks(&layout, range.least_positive);
    label_ticks(&layout);
    return layout;
}

static axis_layout category_layout(const GPtrArray *categories, double room)
{
    axis_layout layout = layout_new(-0.5, categories->len - 0.5);
    for (guint i = 0; i < categories->len; i++)
        layout.slanted |= text_width(categories->pdata[i]) + 1 > room / categories->len;
    for (guint i = 0; i < categories->len; i++)
        add_tick(&layout, i, text_shortened(categories->pdata[i], layout.slanted ? SLANTED_LABEL_WIDTH : room));
    return layout;
}

/* Whether the closest of the sorted, positive x stand further apart on a linear axis. */
static bool spreads_linearly(const GArray *points, extent range)
{
    double gap = INFINITY, log_gap = INFINITY;
    for (guint i = 1; i < points->len; i++) {
        double x = g_array_index(points, figure_point, i).x, before = g_array_index(points, figure_point, i - 1).x;
        if (x > before) {
            gap = fmin(gap, (x - before) / (range.greatest - range.least));
            log_gap = fmin(log_gap, log(x / before) / log(range.greatest / range.least));
        }
    }
    return gap > log_gap;
}

static bool add_setting_ticks(axis_layout *layout, const GArray *points)
{
    for (guint i = 0; i < points->len; i++) {
        double x = g_array_index(points, figure_point, i).x;
        if (i == 0 || x != g_array_index(points, figure_point, i - 1).x)
            add_tick(layout, x, NULL);
    }
    if (layout->ticks->len > MOST_SETTING_TICKS)
        g_array_set_size(layout->ticks, 0);
    return layout->ticks->len > 0;
}

axis_layout axis_layout_x(const figure *self, double room)
{
    if (self->x.categories->len)
        return category_layout(self->x.categories, room);
    g_autoptr(GArray) points = figure_points(self);
    extent range = {INFINITY, INFINITY, -INFINITY};
    for (guint i = 0; i < points->len; i++)
        extend(&range, g_array_index(points, figure_point, i).x);

    points_sort(points);
    bool log = range.least == range.least_positive && suits_log(self->x.scale, range) &&
               !(self->x.scale == SCALE_PARAMETER && spreads_linearly(points, range));
    axis_layout layout = padded_layout(range, log);
    if (self->x.scale >= SCALE_SETTINGS && add_setting_ticks(&layout, points)) {
        guint settings = layout.ticks->len;
        label_ticks(&layout);
        drop_colliding_ticks(&layout, room);
        if (layout.ticks->len == settings)
            return layout;
        g_array_set_size(layout.ticks, 0);
    }
    add_round_ticks(&layout, range.least_positive);
    label_ticks(&layout);
    drop_colliding_ticks(&layout, room);
    return layout;
}
