/* Frequencies of a radial kernel whose directions are orthogonal within each run of d. */
#include <rffbench/sampling.h>

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

enum { LAPACK_BLOCK = 64 };

size_t rfb_orthogonal_bytes(size_t dim)
{
    return (2 + LAPACK_BLOCK) * dim * sizeof(double);
}

double rfb_orthogonal_cost(size_t count, size_t dim)
{
    double rows = (double)count, block = fmin(rows, (double)dim);
    return rows * (4 * block * (double)dim + 5 * RFB_COST_DRAW);
}

/* Uniformly random orthonormal rows: the Q of a Gaussian matrix, with R's diagonal made positive. Each reflector of
 * that QR depends on a fresh, shorter Gaussian vector, so drawing those vectors saves the factorisation (Stewart,
 * 1980). To LAPACK, the rows are columns. */
static void draw_block(rfb_rng *rng, rfb_matrix block, double *work)
{
    int dim = (int)block.cols, rows = (int)block.rows;
    double *scales = work, *signs = work + dim;
    for (int i = 0; i < rows; i++) {
        double *row = rfb_matrix_row(block, (size_t)i);
        for (int j = i; j < dim; j++)
            row[j] = rfb_rng_normal(rng);
        LAPACKE_dlarfg_work(dim - i, row + i, row + i + 1, 1, scales + i);
        signs[i] = copysign(1, row[i]);
    }
    LAPACKE_dorgqr_work(LAPACK_COL_MAJOR, dim, rows, rows, block.data, (int)block.stride, scales, signs + dim,
                        LAPACK_BLOCK * dim);
    for (int i = 0; i < rows; i++)
        cblas_dscal(dim, signs[i], rfb_matrix_row(block, (size_t)i), 1);
}

static void apply_radii(const rfb_kernel *kernel, rfb_rng *rng, rfb_orthogonal_norms norms, rfb_matrix frequencies)
{
    size_t dim = frequencies.cols;
    double quantile = 0;
    for (size_t i = 0; i < frequencies.rows; i++) {
        double radius;
        if (norms == RFB_NORMS_COUPLED) {
            quantile = i % 2 == 0 ? rfb_rng_uniform(rng) : 1 - quantile;
            radius = rfb_kernel_radius_quantile(kernel, quantile, dim);
        } else if (norms == RFB_NORMS_FIXED) {
            radius = rfb_kernel_fixed_radius(kernel, dim);
        } else {
            radius = rfb_kernel_draw_radius(kernel, rng, dim);
        }
        cblas_dscal((int)dim, radius, rfb_matrix_row(frequencies, i), 1);
    }
}

rfb_status rfb_orthogonal_draw(const rfb_kernel *kernel, rfb_context *context, rfb_orthogonal_norms norms,
                               rfb_matrix frequencies, rfb_error *error)
{
    size_t dim = frequencies.cols;
    double *work = rfb_scratch(context, rfb_orthogonal_bytes(dim), 1);
    if (!work)
        return rfb_out_of_memory(error);

    rfb_rng directions = rfb_stream(context, "directions"), radii = rfb_stream(context, "radii");
    for (size_t first = 0; first < frequencies.rows; first += dim) {
        size_t left = frequencies.rows - first;
        draw_block(&directions, rfb_matrix_block(frequencies, first, 0, left < dim ? left : dim, dim), work);
    }
    apply_radii(kernel, &radii, norms, frequencies);
    return RFB_OK;
}
