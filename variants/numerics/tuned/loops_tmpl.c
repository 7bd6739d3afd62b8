/* One table of loops. The build defines REAL_BITS, VECTOR_BYTES and the table's name, LOOPS. */
#include "numerics/tuned/copy_tmpl.h"
#include "numerics/tuned/elementwise_tmpl.h"
#include "numerics/tuned/fourier_tmpl.h"
#include "numerics/tuned/hadamard_tmpl.h"
#include "numerics/tuned/pairwise_tmpl.h"
#include "numerics/tuned/rectified_tmpl.h"
#include "numerics/tuned/sketch_tmpl.h"

const vector_loops LOOPS = {
    .copy_scaled = copy_scaled,
    .add_scaled = add_scaled,
    .standardise = standardise,
    .measure_gap = measure_gap,
    .all_finite = all_finite,
    .exp = exp_each,
    .sqrt = sqrt_each,
    .power = power_each,
    .damped_quadratic = damped_quadratic,
    .look_up = look_up,
    .pairwise = pairwise,
    .transpose = transpose,
    .squared_norms = squared_norms,
    .finish_distances = finish_distances,
    .finish_arc_cosines = finish_arc_cosines,
    .rectify = rectify,
    .fourier = fourier,
    .hadamard = hadamard,
    .gather = gather,
    .multiply = multiply,
    .multiply_complex = multiply_complex,
    .fill = fill,
    .scatter_add = scatter_add,
    .sketch_products = sketch_products,
    .scatter_multiply = scatter_multiply,
    .add_bins = add_bins,
};
