/* Rectified features, and the arc-cosine kernel that they estimate. squared_distance comes from pairwise_tmpl.h. */
#include "numerics/tuned/simd.h"

/* A NaN stays one, so that an overflow is noticed. */
INLINE vector rectify_vector(unsigned degree, real amplitude, const real *scales, const real *projections, size_t at,
                             size_t count)
{
    vector t = load(projections + at, count);
    if (scales)
        t *= load(scales + at, count);
    vector power = degree == 0 ? choose(t > 0, splat(amplitude), t) : degree == 1 ? amplitude * t : amplitude * t * t;
    return choose(t <= 0, splat(0), power);
}

INLINE void rectify_rows(unsigned degree, real amplitude, const real *scales, rfb_view projections, rfb_matrix z)
{
    for (size_t i = 0; i < z.rows; i++) {
        const real *in = view_row(projections, i);
        real *out = matrix_row(z, i);
        size_t j = 0;
        for (; j + LANES <= z.cols; j += LANES)
            store(out + j, rectify_vector(degree, amplitude, scales, in, j, LANES), LANES);
        if (j < z.cols)
            store(out + j, rectify_vector(degree, amplitude, scales, in, j, z.cols - j), z.cols - j);
    }
}

static void rectify(unsigned degree, double amplitude, const void *scales, rfb_view projections, rfb_matrix z)
{
    if (degree == 0)
        rectify_rows(0, (real)amplitude, scales, projections, z);
    else if (degree == 1)
        rectify_rows(1, (real)amplitude, scales, projections, z);
    else
        rectify_rows(2, (real)amplitude, scales, projections, z);
}

/* pi less the angle between unit rows that are nearly parallel or opposite, from the shorter of their two chords. */
static real supplement_by_chord(const real *x, const real *y, size_t dim, bool opposite)
{
    if (!opposite)
        return (real)(M_PI - 2 * asin(sqrt(squared_distance(x, y, dim)) / 2));
    real square = 0;
    for (size_t k = 0; k < dim; k++)
        square += (x[k] + y[k]) * (x[k] + y[k]);
    return (real)(2 * asin(sqrt(square) / 2));
}

/* J_degree, by the recurrence in kernels/arccos.c. */
INLINE vector angular_part(unsigned degree, vector cosine, vector supplement)
{
    if (degree == 0)
        return supplement;
    vector squared_sine = (1 - cosine) * (1 + cosine);
    vector before = supplement, current = vector_sqrt(squared_sine) + supplement * cosine;
    for (unsigned n = 1; n < degree; n++) {
        vector next = (real)(2 * n + 1) * cosine * current + (real)(n * n) * squared_sine * before;
        before = current;
        current = next;
    }
    return current;
}

static void finish_arc_cosines(unsigned degree, rfb_view x, rfb_view y, double x_factor, const void *y_factors,
                               rfb_matrix out)
{
    /* Past this cosine, the angle has lost 8 bits, or 3 in float32. Only J_0 is steep enough there to show it. */
    const real largest_cosine = 1 - BY_PRECISION(0x1p-17, 0x1p-7F);
    real *row = out.data;
    for (size_t j = 0; j < out.cols; j += LANES) {
        size_t count = min_size(LANES, out.cols - j);
        vector cosine = load(row + j, count);
        cosine = choose(cosine > 1, splat(1), choose(cosine < -1, splat(-1), cosine));
        vector supplement = vector_acos(-cosine);
        if (degree == 0 && any_greater(magnitude(cosine), splat(largest_cosine)))
            for (size_t k = 0; k < count; k++)
                if (magnitude(cosine)[k] > largest_cosine)
                    supplement[k] = supplement_by_chord(x.data, view_row(y, j + k), x.cols, cosine[k] < 0);
        vector factors = (real)x_factor * load((const real *)y_factors + j, count);
        store(row + j, factors * (angular_part(degree, cosine, supplement) * (real)M_1_PI), count);
    }
}
