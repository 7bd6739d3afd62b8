/* An upper bound on a Fourier map's error, by branch and bound. A box is halved until Taylor's theorem shows that no
 * point of it lies more than TOLERANCE above the best point. docs/metrics.md states the inequalities. */
#include "metrics/supremum/search.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_VARIABLES = 4, MOST_DEPTH = 160, MOST_BOXES = 1 << 22 };

static const double TOLERANCE = 0.005, MOST_COST = 1.5e11;
/* It covers the error of the kernels' formulas, tables and gradients, whose values are at most 1. */
static const double KERNEL_ACCURACY = 1e-10;

typedef struct {
    double centre[MOST_VARIABLES];
    uint64_t depth; /* as wide as a double, so that an array of boxes is a matrix of centres */
} search_box;

/* What all boxes that have been halved equally often share. */
typedef struct {
    double half[MOST_VARIABLES];   /* from the centre to each side */
    double reach[MOST_VARIABLES];  /* the same, widened by the rounding of the centres */
    double spread[MOST_VARIABLES]; /* how far each coordinate of x - y can move */
    size_t widest;
    /* The most by which each can leave its tangent plane. The kernel's is infinite if it is not smooth. */
    double sum_remainder, kernel_remainder;
} box_size;

bool bound_applies(const error_surface *surface)
{
    return surface->meaning != POINTS_ARE_DIAGONAL && surface->variables <= MOST_VARIABLES;
}

/* A frequency adds (c + s) / 2 cos(w.x - w.y) + (c - s) / 2 cos(w.x + w.y + 2 phase), and so at most this. */
static double wave_weight(const error_surface *surface, size_t j)
{
    return fmax(fabs(surface->cosine_weights[j]), fabs(surface->sine_weights[j]));
}

double bound_rounding(const error_surface *surface, rfb_precision precision, double log_envelope)
{
    const double roundings_per_angle = 32;
    double unit = (precision == RFB_FLOAT32 ? FLT_EPSILON : DBL_EPSILON) / 2, radius = 0, total = KERNEL_ACCURACY;
    for (size_t k = 0; k < surface->dim; k++)
        radius = hypot(radius, surface->farthest[k]);
    double products = unit * (2 * (double)surface->width + 16 * (1 + log_envelope));
    for (size_t j = 0; j < surface->basis.rows; j++) {
        /* A structured map's rounding goes with the length of its padded frequency, which may be the larger. */
        double length =
            cblas_dnrm2((int)surface->dim, rfb_matrix_row(surface->basis, j), 1) + 2 / surface->kernel->sigma;
        double angle = roundings_per_angle * unit * (length * radius + 2 * M_PI);
        total += wave_weight(surface, j) * (fmin(2 * angle, 2) + products);
    }
    return total;
}

/* A cosine leaves its tangent by at most min(a^2 / 2, 2 + a) over an angle a. The sum of the squares is a quadratic
 * form in the step, which is the tighter bound unless the frequencies are heavy-tailed. */
static double sum_remainder(const error_surface *surface, const box_size *size)
{
    size_t dim = surface->dim, variables = surface->variables;
    double one_by_one = 0, form[MOST_VARIABLES][MOST_VARIABLES] = {{0}}, together = 0;
    for (size_t j = 0; j < surface->basis.rows; j++) {
        const double *w = rfb_matrix_row(surface->basis, j);
        double apart = fabs(surface->cosine_weights[j] + surface->sine_weights[j]) / 2;
        double along = fabs(surface->cosine_weights[j] - surface->sine_weights[j]) / 2, angle = 0;
        for (size_t k = 0; k < variables; k++) {
            angle += fabs(w[k % dim]) * size->reach[k];
            for (size_t l = 0; l < variables; l++)
                form[k][l] += w[k % dim] * w[l % dim] * (k / dim == l / dim ? along + apart : along - apart);
        }
        one_by_one += wave_weight(surface, j) * fmin(angle * angle / 2, 2 + angle);
    }
    for (size_t k = 0; k < variables; k++)
        for (size_t l = 0; l < variables; l++)
            together += fabs(form[k][l]) * size->reach[k] * size->reach[l] / 2;
    return fmin(one_by_one, together);
}

/* Fills in all but `half`. */
static void complete_size(const error_surface *surface, box_size *size)
{
    size->widest = 0;
    memset(size->spread, 0, sizeof size->spread);
    for (size_t k = 0; k < surface->variables; k++) {
        size->reach[k] = size->half[k] + MOST_DEPTH * DBL_EPSILON * surface->farthest[k % surface->dim];
        size->spread[k % surface->dim] += size->reach[k];
        if (size->half[k] > size->half[size->widest])
            size->widest = k;
    }
    size->sum_remainder = sum_remainder(surface, size);
    /* The second derivative of E cos(w.t) along a unit vector v is at most E (w.v)^2. */
    double curvature = rfb_kernel_second_moment(surface->kernel, 1);
    double squared_spread = cblas_ddot((int)surface->dim, size->spread, 1, size->spread, 1);
    size->kernel_remainder = isfinite(curvature) ? curvature * squared_spread / 2 : INFINITY;
}

/* Fills `sizes` for every depth, and returns the box at depth 0. */
static search_box whole_box(const error_surface *surface, box_size *sizes)
{
    search_box whole = {0};
    for (size_t k = 0; k < surface->variables; k++) {
        /* The error is the same at t and -t. */
        double low = k == 0 && surface->meaning == POINTS_ARE_DIFFERENCES ? 0 : surface->low[k];
        whole.centre[k] = (low + surface->high[k]) / 2;
        sizes->half[k] = (surface->high[k] - low) / 2;
    }
    complete_size(surface, sizes);
    for (size_t depth = 1; depth < MOST_DEPTH; depth++) {
        sizes[depth] = sizes[depth - 1];
        sizes[depth].half[sizes[depth].widest] /= 2;
        complete_size(surface, &sizes[depth]);
    }
    return whole;
}

static double largest_rise(const error_surface *surface, const double *gradient, const box_size *size)
{
    double rise = 0;
    for (size_t k = 0; k < surface->variables; k++)
        rise += fabs(gradient[k]) * size->reach[k];
    return rise;
}

static const double ORIGIN[MOST_VARIABLES];

/* A bound on |sum - kernel| that needs no smooth kernel: each one falls as any |t_k| grows, so its extremes on a box
 * lie at the nearest and the farthest t. `play` is how far the sum can move. */
static double bound_by_extremes(const error_surface *surface, const double *t, const box_size *size, double sum,
                                double play)
{
    double nearest[MOST_VARIABLES], farthest[MOST_VARIABLES];
    for (size_t k = 0; k < surface->dim; k++) {
        nearest[k] = fmax(fabs(t[k]) - size->spread[k], 0);
        farthest[k] = fabs(t[k]) + size->spread[k];
    }
    return play + fmax(sum - fourier_kernel(surface, farthest, ORIGIN, NULL),
                       fourier_kernel(surface, nearest, ORIGIN, NULL) - sum);
}

/* Bounds |sum - kernel| on a box, from the sum and its gradient at the centre. Overwrites the gradient. */
static double bound_box(const error_surface *surface, const search_box *box, const box_size *size, double sum,
                        double *gradient, summit *best)
{
    double t[MOST_VARIABLES], kernel_gradient[MOST_VARIABLES];
    fourier_difference(surface, box->centre, t);
    double gap = fabs(sum - fourier_kernel(surface, t, ORIGIN, kernel_gradient));
    double height = gap * exp(fourier_log_envelope(surface, box->centre));
    if (height > best->height) {
        best->height = height;
        memcpy(best->point, box->centre, surface->variables * sizeof(double));
    }
    double bound =
        bound_by_extremes(surface, t, size, sum, largest_rise(surface, gradient, size) + size->sum_remainder);
    if (!isfinite(size->kernel_remainder))
        return bound;
    fourier_subtract_gradient(surface, kernel_gradient, gradient);
    return fmin(bound, gap + largest_rise(surface, gradient, size) + size->sum_remainder + size->kernel_remainder);
}

static double largest_log_envelope(const error_surface *surface, const search_box *box, const box_size *size)
{
    double corner[MOST_VARIABLES];
    for (size_t k = 0; k < surface->variables; k++)
        corner[k] = fabs(box->centre[k]) + size->reach[k];
    return fourier_log_envelope(surface, corner);
}

static double goal(const summit *best)
{
    return (1 + TOLERANCE) * best->height + KERNEL_ACCURACY;
}

/* No box is settled while its remainder alone is past the goal, so all of them reach at least that depth. */
static bool is_hopeless(const error_surface *surface, const box_size *sizes, const summit *best, double most_boxes)
{
    size_t depth = 0;
    while (depth < MOST_DEPTH && sizes[depth].sum_remainder > goal(best))
        depth++;
    return rfb_kernel_has(surface->kernel, RFB_KERNEL_SHIFT_INVARIANT) && ldexp(1, (int)depth) > most_boxes;
}

static void push_halves(const error_surface *surface, search_box box, const box_size *sizes, GArray *open)
{
    size_t axis = sizes[box.depth].widest;
    const box_size *size = &sizes[++box.depth];
    double middle = box.centre[axis];
    for (int side = -1; side <= 1; side += 2) {
        box.centre[axis] = middle + side * size->half[axis];
        /* The error is the same at (x, y) and (y, x), so only the boxes that have some x_0 >= y_0 count. */
        if (surface->meaning != POINTS_ARE_PAIRS || box.centre[0] - box.centre[surface->dim] + size->spread[0] >= 0)
            g_array_append_val(open, box);
    }
}

double bound_prove(const error_surface *surface, rfb_precision precision, summit *best)
{
    g_autofree box_size *sizes = g_new0(box_size, MOST_DEPTH);
    search_box whole = whole_box(surface, sizes);
    double boxes_left = fmin(MOST_BOXES, MOST_COST / surface_cost(surface, RFB_FLOAT64)), proven = 0;
    if (is_hopeless(surface, sizes, best, boxes_left))
        return NAN;
    double rounding = bound_rounding(surface, precision, largest_log_envelope(surface, &whole, sizes));

    g_autoptr(GArray) open = g_array_new(false, false, sizeof(search_box));
    g_array_append_val(open, whole);
    g_autofree search_box *boxes = g_new(search_box, surface->block_rows);
    g_autofree double *sums = g_new(double, surface->block_rows);
    g_auto(owned_matrix) gradients = owned_matrix_new(surface->block_rows, surface->variables);
    g_autoptr(owned_buffer) scratch = buffer_new(surface_scratch_bytes(surface->width, surface->dim));
    while (open->len > 0) {
        size_t count = MIN(open->len, surface->block_rows);
        boxes_left -= (double)count;
        if (boxes_left < 0)
            return NAN;
        memcpy(boxes, &g_array_index(open, search_box, open->len - count), count * sizeof *boxes);
        g_array_set_size(open, open->len - (guint)count);
        rfb_view centres = {boxes, count, surface->variables, sizeof *boxes / sizeof(double), RFB_FLOAT64};
        fourier_sums(surface, RFB_FLOAT64, centres, sums, rfb_matrix_block(gradients, 0, 0, count, gradients.cols),
                     scratch);

        for (size_t i = 0; i < count; i++) {
            const box_size *size = &sizes[boxes[i].depth];
            double bound = bound_box(surface, &boxes[i], size, sums[i], rfb_matrix_row(gradients, i), best);
            double envelope = exp(largest_log_envelope(surface, &boxes[i], size));
            if (envelope * bound <= goal(best))
                proven = fmax(proven, envelope * (bound + rounding));
            else if (boxes[i].depth + 1 < MOST_DEPTH)
                push_halves(surface, boxes[i], sizes, open);
            else
                return NAN;
        }
    }
    return isfinite(proven) ? proven : NAN;
}
