#include "verify/contract_case.h"

#include <cblas.h>
#include <math.h>
#include <rffbench/linalg.h>
#include <string.h>

/* Unused elements around each matrix, and bytes after the scratch. In either precision, all ones is a NaN. */
enum { MARGIN = 3, SCRATCH_MARGIN = 4096, UNTOUCHED = 0xFF };

bool case_fault(contract_case *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(self->fault, sizeof self->fault, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_untouched(const void *bytes, size_t size)
{
    const unsigned char *byte = bytes;
    return byte[0] == UNTOUCHED && memcmp(byte, byte + 1, size - 1) == 0;
}

static size_t matrix_bytes(rfb_matrix matrix)
{
    return matrix.rows * matrix.stride * rfb_element_size(matrix.precision);
}

static rfb_matrix new_frame(size_t rows, size_t cols, rfb_precision precision)
{
    rfb_matrix frame = rfb_matrix_of(NULL, rows + 2 * (size_t)MARGIN, cols + MARGIN, precision);
    frame.data = memset(g_malloc(matrix_bytes(frame)), UNTOUCHED, matrix_bytes(frame));
    return frame;
}

static rfb_matrix inside(rfb_matrix frame)
{
    return rfb_matrix_block(frame, MARGIN, 0, frame.rows - 2 * (size_t)MARGIN, frame.cols - MARGIN);
}

static bool inspect_frame(contract_case *self, rfb_matrix frame)
{
    rfb_matrix z = inside(frame);
    for (size_t i = 0; i < frame.rows; i++)
        for (size_t j = 0; j < frame.cols; j++) {
            bool wanted = i >= MARGIN && i < MARGIN + z.rows && j < z.cols;
            bool written = !is_untouched(rfb_matrix_block(frame, i, j, 1, 1).data, rfb_element_size(z.precision));
            if (!wanted && written)
                return case_fault(self, "transform writes outside z; keep to z.rows and z.cols, and step by z.stride");
            if (wanted && !written)
                return case_fault(self,
                                  "transform leaves column %zu of %zu unwritten in row %zu, or computes it from "
                                  "memory that it never wrote",
                                  j + 1, z.cols, i - MARGIN + 1);
            if (wanted && !isfinite(rfb_get(rfb_as_view(frame), i, j)))
                return case_fault(self, "column %zu of %zu is not finite", j + 1, z.cols);
        }
    return true;
}

static bool transform_blocks(contract_case *self, const rfb_map *map, rfb_view x, rfb_matrix z, size_t height)
{
    bool contained = true;
    for (size_t row = 0; row < x.rows && contained; row += height) {
        size_t rows = MIN(height, x.rows - row), bytes = rfb_map_scratch_bytes(map, rows);
        char *scratch =
            memset(g_aligned_alloc(1, (bytes / 64 + 1) * 64 + SCRATCH_MARGIN, 64), UNTOUCHED, bytes + SCRATCH_MARGIN);
        rfb_map_transform_block(map, rfb_view_block(x, row, 0, rows, x.cols), rfb_matrix_block(z, row, 0, rows, z.cols),
                                scratch);
        contained = is_untouched(scratch + bytes, SCRATCH_MARGIN);
        g_aligned_free(scratch);
    }
    return contained || case_fault(self, "transform uses more scratch than describe asks for");
}

double *case_features(contract_case *self, const rfb_map *map, rfb_view x, size_t height)
{
    const rfb_problem *problem = rfb_map_problem(map);
    /* Rows that are centred first must keep all their digits. */
    rfb_matrix input = new_frame(x.rows, x.cols, x.data == self->x.data ? problem->precision : RFB_FLOAT64);
    rfb_matrix output = new_frame(x.rows, problem->width, problem->precision);
    rfb_copy_scaled(x, 1, inside(input));
    double *features = NULL;
    if (transform_blocks(self, map, rfb_as_view(inside(input)), inside(output), height) &&
        inspect_frame(self, output)) {
        features = g_new(double, x.rows * problem->width);
        rfb_copy_scaled(rfb_as_view(inside(output)), 1, rfb_matrix_of(features, x.rows, problem->width, RFB_FLOAT64));
    }
    if (features && rfb_measure_gap(rfb_as_view(inside(input)), 1, x).sum_squares != 0) {
        case_fault(self, "transform changes its input rows");
        g_clear_pointer(&features, g_free);
    }
    g_free(input.data);
    g_free(output.data);
    return features;
}

static rfb_map *fit(contract_case *self, const rfb_problem *problem)
{
    rfb_error error = {0};
    rfb_map *map = trial_fit(self->trial, problem, &error);
    if (!map)
        case_fault(self, "fit fails: %s", error.message);
    return map;
}

double *case_refit(contract_case *self, const rfb_problem *problem, rfb_view x)
{
    rfb_map *map = fit(self, problem);
    if (!map)
        return NULL;
    double *features = case_features(self, map, x, x.rows);
    rfb_map_free(map);
    return features;
}

/* A fixed share of a row's length, plus a multiple of what rounding the inputs does to the column. The second part is
 * large for the huge frequencies of a heavy-tailed law. */
static bool measure_allowance(contract_case *self)
{
    const contract_case *exact = self->float64 ? self->float64 : self;
    double nudge = self->float64 ? 0x1p-22 : 0x1p-44, share = self->float64 ? 1e-3 : 1e-8;
    size_t rows = self->x.rows, dim = self->x.cols, width = self->problem.width;
    g_autofree double *nudged = g_new(double, rows *dim);
    for (size_t i = 0; i < rows * dim; i++)
        nudged[i] = rfb_get(self->x, i / dim, i % dim) * (1 + nudge * rfb_rng_normal(&self->trial->rng));
    g_autofree double *moved = case_features(self, exact->map, rfb_view_of(nudged, rows, dim, RFB_FLOAT64), rows);
    if (!moved)
        return false;

    double length = 0;
    for (size_t i = 0; i < rows; i++)
        length = fmax(length, cblas_dnrm2((int)width, self->features + i * width, 1));
    self->allowance = g_new0(double, width);
    for (size_t i = 0; i < rows * width; i++)
        self->allowance[i % width] =
            fmax(self->allowance[i % width], share * length + 32 * fabs(moved[i] - exact->features[i]));
    return true;
}

bool case_fit(contract_case *self)
{
    self->map = fit(self, &self->problem);
    return self->map != NULL;
}

bool case_start(contract_case *self)
{
    self->features = case_features(self, self->map, self->x, self->x.rows);
    return self->features && measure_allowance(self);
}

void case_clear(contract_case *self)
{
    g_clear_pointer(&self->map, rfb_map_free);
    g_clear_pointer(&self->features, g_free);
    g_clear_pointer(&self->allowance, g_free);
}

bool case_same_bits(const contract_case *self, const double *features, const double *others)
{
    return memcmp(features, others, self->x.rows * self->problem.width * sizeof(double)) == 0;
}

bool case_agrees(contract_case *self, const double *others, size_t width, double factor, const char *what)
{
    for (size_t i = 0; i < self->x.rows; i++)
        for (size_t j = 0; j < width; j++) {
            double expected = factor * self->features[i * self->problem.width + j], found = others[i * width + j];
            if (fabs(found - expected) > factor * self->allowance[j])
                return case_fault(self, "%s: column %zu is %.9g, not %.9g", what, j + 1, found, expected);
        }
    return true;
}

double case_kernel_error(const contract_case *self, const double *features)
{
    const rfb_kernel *kernel = self->problem.kernel;
    size_t rows = self->x.rows, dim = self->x.cols, width = self->problem.width;
    double sum = 0;
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j <= i; j++) {
            const double *x = rfb_view_row(self->x, i), *y = rfb_view_row(self->x, j);
            double product = cblas_ddot((int)width, features + i * width, 1, features + j * width, 1);
            double error = (product - rfb_kernel_value(kernel, x, y, dim)) / kernel_scale(kernel, x, y, dim);
            sum += (j < i ? 2 : 1) * error * error;
        }
    return sqrt(sum) / (double)rows;
}
