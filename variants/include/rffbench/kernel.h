/* Kernels: their exact values and their spectral laws. Ask a kernel what it can do, never what it is called. */
#ifndef RFFBENCH_KERNEL_H
#define RFFBENCH_KERNEL_H

#include <rffbench/matrix.h>
#include <rffbench/params.h>
#include <rffbench/random.h>

RFB_BEGIN_DECLS

enum {
    RFB_KERNEL_SHIFT_INVARIANT = 1 << 0, /* k(x, y) = E cos(w.(x - y)), and k(x, x) = 1 */
    RFB_KERNEL_SPECTRAL = 1 << 1,        /* has a law of w; see rfb_kernel_log_envelope */
    RFB_KERNEL_RADIAL = 1 << 2,          /* the law of w is invariant under rotation */
    RFB_KERNEL_PRODUCT = 1 << 3,         /* the coordinates of w are independent */
    RFB_KERNEL_NORMAL_LAW = 1 << 4,      /* w ~ N(0, I / sigma^2) */
    RFB_KERNEL_L1_NORM = 1 << 5,         /* distances are measured in the 1-norm */
    RFB_KERNEL_RECTIFIED = 1 << 6,       /* k(x, y) = 2 E f(w.x) f(w.y) for normal w, with f(t) = [t > 0] t^degree */
    RFB_KERNEL_POLYNOMIAL = 1 << 7,      /* k(x, y) = (x.y / sigma^2 + offset)^degree */
    RFB_KERNEL_BINNED = 1 << 8           /* k is the chance of sharing a bin whose sides are Gamma(2, sigma) */
};

typedef struct {
    const char *name, *summary;
    const rfb_param *params; /* those besides the bandwidth */
    unsigned traits;
    const struct rfb_kernel_hooks *hooks; /* private */
} rfb_kernel_type;

/* Immutable, so threads may share one. */
typedef struct {
    const rfb_kernel_type *type;
    double sigma;
    rfb_settings settings;
    void *tables; /* private */
} rfb_kernel;

/* The kernel table. Both return NULL where there is no such entry. */
const rfb_kernel_type *rfb_kernel_type_at(size_t index);
const rfb_kernel_type *rfb_kernel_type_find(const char *name);

/* Both return NULL on failure. `params` reads "key=value;key=value", and may be NULL. */
rfb_kernel *rfb_kernel_new(const rfb_kernel_type *type, double sigma, const rfb_settings *settings, rfb_error *error);
rfb_kernel *rfb_kernel_by_name(const char *name, double sigma, const char *params, rfb_error *error);
void rfb_kernel_free(rfb_kernel *kernel);

static inline bool rfb_kernel_has(const rfb_kernel *kernel, unsigned traits)
{
    return (kernel->type->traits & traits) == traits;
}

/* Whether the law of w has these traits, be it a spectral law or that of a rectified kernel's weights. */
static inline bool rfb_kernel_law_is(const rfb_kernel *kernel, unsigned traits)
{
    const unsigned normal = RFB_KERNEL_RADIAL | RFB_KERNEL_PRODUCT | RFB_KERNEL_NORMAL_LAW;
    return rfb_kernel_has(kernel, rfb_kernel_has(kernel, RFB_KERNEL_RECTIFIED) ? traits & ~normal : traits);
}

/* The degree of a rectified or polynomial kernel, and the offset of a polynomial one. */
unsigned rfb_kernel_degree(const rfb_kernel *kernel);
double rfb_kernel_offset(const rfb_kernel *kernel);

/* One value, straight from the formula. */
double rfb_kernel_value(const rfb_kernel *kernel, const double *x, const double *y, size_t dim);
/* out[i][j] = k(x_i, y_j) on the tuned path, in the operands' one precision. It stays accurate for close and equal
 * points, and does not allocate: `scratch` holds rfb_kernel_scratch_bytes, which is linear in each count. */
void rfb_kernel_matrix(const rfb_kernel *kernel, rfb_view x, rfb_view y, rfb_matrix out, void *scratch);
size_t rfb_kernel_scratch_bytes(size_t x_rows, size_t y_rows, size_t dim);
/* out[i][j] = |x_i - y_j| in the norm that kernels of this type use, on the same terms. */
void rfb_kernel_distances(const rfb_kernel_type *type, rfb_view x, rfb_view y, rfb_matrix out, void *scratch);
/* out[i][j] = |x_i - y_j|^2, on the same terms. */
void rfb_squared_distances(rfb_view x, rfb_view y, rfb_matrix out, void *scratch);
/* The time that one entry of a float64 kernel matrix takes, in flops of a matrix product. */
double rfb_kernel_cost(const rfb_kernel *kernel, size_t dim);
/* The median of the positive distances between float64 rows: 0 if there are none, and NaN if memory runs out. It holds
 * all pairs at once. */
double rfb_kernel_median_distance(const rfb_kernel_type *type, rfb_view x);

/* The rest needs a law of w: RFB_KERNEL_SPECTRAL or RFB_KERNEL_RECTIFIED. Frequencies are float64, one per row, and
 * include the factor 1 / sigma. */

/* k(x, y) = e(x) e(y) E cos(w.(x - y)). This is log e(x), given |x|^2; it is 0 for shift-invariant kernels. */
double rfb_kernel_log_envelope(const rfb_kernel *kernel, double squared_norm);
/* Independent draws, row by row, so that fewer rows give a prefix. */
void rfb_kernel_draw(const rfb_kernel *kernel, rfb_rng *rng, rfb_matrix frequencies);
/* E |w|^2, which may be infinite. */
double rfb_kernel_second_moment(const rfb_kernel *kernel, size_t dim);
double rfb_kernel_log_density(const rfb_kernel *kernel, const double *frequency, size_t dim);

/* By inversion, w_i = mixing(u_0) quantile(u_i) for independent uniforms. The mixing factor is 1, and needs no
 * coordinate, unless rfb_kernel_is_mixture. For radial kernels the quantile is that of N(0, 1 / sigma^2). */
bool rfb_kernel_is_mixture(const rfb_kernel *kernel);
double rfb_kernel_mixing_quantile(const rfb_kernel *kernel, double u);
double rfb_kernel_coordinate_quantile(const rfb_kernel *kernel, double u);

/* |w| in `dim` dimensions, for radial kernels: a draw, and the quantile function. */
double rfb_kernel_draw_radius(const rfb_kernel *kernel, rfb_rng *rng, size_t dim);
double rfb_kernel_radius_quantile(const rfb_kernel *kernel, double u, size_t dim);
/* One radius to stand for a normal law's: its root mean square, or what leaves a rectified kernel unchanged. */
double rfb_kernel_fixed_radius(const rfb_kernel *kernel, size_t dim);

RFB_END_DECLS

#endif
