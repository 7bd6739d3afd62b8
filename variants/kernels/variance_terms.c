/* The terms of the variance formulas of theory.h, over blocks of pairs. */
#include "kernels/hooks.h"

#include <float.h>
#include <math.h>
#include <rffbench/linalg.h>
#include <rffbench/theory.h>

/* For orthogonal standard normal v and w with independent lengths, and s = |t|^2 / 2, the covariance of cos(v.t) and
 * cos(w.t) is 1F1(d; d/2; -s) - exp(-2s).
 * GSL's 1F1 aborts on some of these arguments, and would cancel against exp(-2s) near 0. Kummer's transformation gives
 * the covariance as exp(-s) times the sum over k >= 2 of (c_k - (-1)^k) s^k / k!, where c_k = (-d/2)_k / (d/2)_k.
 * Since |c_k| <= 1, that is a Poisson mean of bounded numbers, which rounding cannot upset. */
enum { SERIES_TERMS = 192 };

typedef struct {
    size_t dim;
    double coefficients[SERIES_TERMS], reciprocals[SERIES_TERMS];
} orthogonal_series;

/* Past this s, all that exceeds rounding is the algebraic tail of small odd dimensions. */
static const double SERIES_LIMIT = 72;
enum { LAST_DIM_WITH_TAIL = 11, TAIL_TERMS = 30, LANES = 64 };

static void orthogonal_series_init(orthogonal_series *series, size_t dim)
{
    double half = (double)dim / 2, excess = 0, sign = 1;
    series->dim = dim;
    for (size_t k = 0; k < SERIES_TERMS; k++) {
        series->coefficients[k] = excess;
        series->reciprocals[k] = 1 / (double)(k + 1);
        /* The recurrence of c_k, written for its excess over (-1)^k, which at large d is tiny. */
        excess = (excess * ((double)k - half) + sign * 2 * (double)k) / ((double)k + half);
        sign = -sign;
    }
}

static double algebraic_tail(size_t dim, double s)
{
    if (dim % 2 == 0 || dim > LAST_DIM_WITH_TAIL)
        return 0;
    double d = (double)dim, term = 1, sum = 1;
    for (int k = 0; k < TAIL_TERMS; k++) {
        term *= (d + k) * (d / 2 + 1 + k) / ((k + 1) * s);
        sum += term;
    }
    return tgamma(d / 2) / tgamma(-d / 2) * pow(s, -d) * sum;
}

/* One past the last term that can matter at this s, or at any smaller one. */
static size_t terms_needed(const orthogonal_series *series, double s)
{
    size_t k = 2;
    for (double mass = 1, total = 0; k < SERIES_TERMS && mass > DBL_EPSILON / 4 * total; k++) {
        total += mass;
        mass *= s * series->reciprocals[k];
    }
    return k;
}

/* Horner's rule on several values at once, since one alone would wait for each product. */
static void sum_lanes(const orthogonal_series *series, double *values, size_t count)
{
    double s[LANES] = {0}, sums[LANES] = {0}, largest = 0;
    for (size_t i = 0; i < count; i++) {
        s[i] = values[i] > SERIES_LIMIT ? 0 : values[i];
        largest = s[i] > largest ? s[i] : largest;
    }
    for (size_t k = terms_needed(series, largest); k-- > 2;)
        for (size_t i = 0; i < LANES; i++)
            sums[i] = series->coefficients[k] + sums[i] * (s[i] * series->reciprocals[k]);
    for (size_t i = 0; i < count; i++)
        values[i] =
            values[i] > SERIES_LIMIT ? algebraic_tail(series->dim, values[i]) : exp(-s[i]) * s[i] * s[i] / 2 * sums[i];
}

/* Replaces each s with its covariance: to about 1e-15 everywhere, and to full relative accuracy near 0. */
static void orthogonal_covariances(const orthogonal_series *series, double *values, size_t count)
{
    for (size_t first = 0; first < count; first += LANES)
        sum_lanes(series, values + first, count - first < LANES ? count - first : LANES);
}

typedef struct {
    const rfb_kernel *kernel;
    rfb_view x, y;
    rfb_matrix other_x, other_y, other; /* room for transformed rows, and for a second value at each pair */
    double *log_x, *log_y;              /* the logarithm of each row's squared envelope */
    void *scratch;
} pair_block;

static void log_squared_envelopes(const rfb_kernel *kernel, rfb_view rows, double *out)
{
    for (size_t i = 0; i < rows.rows; i++)
        out[i] = 2 * rfb_kernel_log_envelope(kernel, rfb_squared_norm(rows, i));
}

/* Var cos(w.t) = (1 + k(2t)) / 2 - k(t)^2, for a shift-invariant kernel. */
static void cosine_variances(const pair_block *block, rfb_matrix out)
{
    rfb_copy_scaled(block->x, 2, block->other_x);
    rfb_copy_scaled(block->y, 2, block->other_y);
    rfb_kernel_matrix(block->kernel, block->x, block->y, out, block->scratch);
    rfb_kernel_matrix(block->kernel, rfb_as_view(block->other_x), rfb_as_view(block->other_y), block->other,
                      block->scratch);
    for (size_t i = 0; i < out.rows; i++) {
        double *row = rfb_matrix_row(out, i);
        const double *doubled = rfb_matrix_row(block->other, i);
        for (size_t j = 0; j < out.cols; j++)
            row[j] = fmax(0, (1 + doubled[j]) / 2 - row[j] * row[j]);
    }
}

/* out = |x - y|^2 / sigma^2. */
static void scaled_squared_distances(const pair_block *block, rfb_view y, rfb_matrix out)
{
    rfb_kernel_distances(block->kernel->type, block->x, y, out, block->scratch);
    for (size_t i = 0; i < out.rows; i++) {
        double *row = rfb_matrix_row(out, i);
        for (size_t j = 0; j < out.cols; j++) {
            row[j] /= block->kernel->sigma;
            row[j] *= row[j];
        }
    }
}

/* The normal law has closed forms that do not cancel at short distances. */
static void normal_cosine_terms(const pair_block *block, rfb_theory_term term, rfb_matrix out)
{
    orthogonal_series series;
    orthogonal_series_init(&series, block->x.cols);
    scaled_squared_distances(block, block->y, out);
    for (size_t i = 0; i < out.rows; i++) {
        double *row = rfb_matrix_row(out, i);
        if (term == RFB_TERM_ORTHOGONAL) {
            for (size_t j = 0; j < out.cols; j++)
                row[j] /= 2;
            orthogonal_covariances(&series, row, out.cols);
            continue;
        }
        for (size_t j = 0; j < out.cols; j++) {
            double gap = expm1(-row[j]);
            row[j] = gap * gap / 2;
        }
    }
}

/* k(x, y)^2 (exp(|x + y|^2 / sigma^2) - 1), with the exponents added first so that neither factor overflows alone. */
static void positive_variances(const pair_block *block, rfb_matrix out)
{
    rfb_copy_scaled(block->y, -1, block->other_y);
    scaled_squared_distances(block, block->y, out);
    scaled_squared_distances(block, rfb_as_view(block->other_y), block->other);
    for (size_t i = 0; i < out.rows; i++) {
        double *row = rfb_matrix_row(out, i);
        const double *sums = rfb_matrix_row(block->other, i);
        for (size_t j = 0; j < out.cols; j++)
            row[j] = exp(block->log_x[i] + block->log_y[j] - row[j] + sums[j]) * -expm1(-sums[j]);
    }
}

/* The square of a product of rectified features has twice the mean of a product at twice the degree. */
static void rectified_variances(const pair_block *block, rfb_matrix out)
{
    rfb_kernel doubled = *block->kernel;
    doubled.settings.values[KERNEL_DEGREE] *= 2;
    rfb_kernel_matrix(block->kernel, block->x, block->y, out, block->scratch);
    rfb_kernel_matrix(&doubled, block->x, block->y, block->other, block->scratch);
    for (size_t i = 0; i < out.rows; i++) {
        double *row = rfb_matrix_row(out, i);
        const double *squares = rfb_matrix_row(block->other, i);
        for (size_t j = 0; j < out.cols; j++)
            row[j] = 2 * squares[j] - row[j] * row[j];
    }
}

static void fill_term(const pair_block *block, rfb_theory_term term, rfb_matrix out)
{
    if (term == RFB_TERM_RECTIFIED) {
        rectified_variances(block, out);
        return;
    }
    if (term == RFB_TERM_POSITIVE) {
        positive_variances(block, out);
        return;
    }
    if (term == RFB_TERM_PHASE) {
        for (size_t i = 0; i < out.rows; i++)
            for (size_t j = 0; j < out.cols; j++)
                rfb_matrix_row(out, i)[j] = 0.5;
    } else if (rfb_kernel_has(block->kernel, RFB_KERNEL_NORMAL_LAW)) {
        normal_cosine_terms(block, term, out);
    } else {
        cosine_variances(block, out);
    }
    if (rfb_kernel_has(block->kernel, RFB_KERNEL_SHIFT_INVARIANT))
        return;
    for (size_t i = 0; i < out.rows; i++)
        for (size_t j = 0; j < out.cols; j++)
            rfb_matrix_row(out, i)[j] *= exp(block->log_x[i] + block->log_y[j]);
}

size_t rfb_theory_scratch_bytes(size_t x_rows, size_t y_rows, size_t dim)
{
    size_t values = (x_rows + y_rows) * (dim + 1) + x_rows * y_rows;
    return rfb_kernel_scratch_bytes(x_rows, y_rows, dim) + values * sizeof(double);
}

void rfb_theory_term_matrix(rfb_theory_term term, const rfb_kernel *kernel, rfb_view x, rfb_view y, rfb_matrix out,
                            void *scratch)
{
    size_t rows = x.rows + y.rows, dim = x.cols;
    double *logs = (double *)scratch + rfb_kernel_scratch_bytes(x.rows, y.rows, dim) / sizeof(double),
           *copies = logs + rows;
    pair_block block = {
        .kernel = kernel,
        .x = x,
        .y = y,
        .other_x = rfb_matrix_of(copies, x.rows, dim, RFB_FLOAT64),
        .other_y = rfb_matrix_of(copies + x.rows * dim, y.rows, dim, RFB_FLOAT64),
        .other = rfb_matrix_of(copies + rows * dim, x.rows, y.rows, RFB_FLOAT64),
        .log_x = logs,
        .log_y = logs + x.rows,
        .scratch = scratch,
    };
    log_squared_envelopes(kernel, x, block.log_x);
    log_squared_envelopes(kernel, y, block.log_y);
    fill_term(&block, term, out);
}
