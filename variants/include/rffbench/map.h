/* Fitting a feature map and applying it. A fitted map is immutable, so any number of threads may share it. */
#ifndef RFFBENCH_MAP_H
#define RFFBENCH_MAP_H

#include <rffbench/variant.h>

RFB_BEGIN_DECLS

/* The short way to a map. `kernel` and `variant` are a name with any parameters, as in "matern:nu=2.5;sigma=3" and
 * "qmc:sequence=halton". Without `sigma`, it is the median distance between up to 1000 training rows; `sigma_factor`
 * multiplies either. The features have the precision of `train`, whose rows are centred where that changes no kernel
 * value. Given sigma, a variant that ignores the data needs only `train.cols`. Returns NULL on failure. */
rfb_map *rfb_fit(const char *kernel, const char *variant, size_t width, uint64_t seed, rfb_view train,
                 rfb_error *error);
/* The same for a variant that uses targets, which are as in rfb_problem. */
rfb_map *rfb_fit_with_targets(const char *kernel, const char *variant, size_t width, uint64_t seed, rfb_view train,
                              rfb_view targets, rfb_error *error);

/* Rules for sigma, in the norm that kernels of this type use. Both take the first 1000 rows as their sample, so the
 * rows must come in a random order. They give 0 if the rows are identical, and NaN if memory runs out. */
/* The median of the positive distances within the sample. */
double rfb_bandwidth_median(const rfb_kernel_type *type, const rfb_rows *rows);
/* The mean distance from a sampled row to its `neighbour`-th nearest other row. There must be more rows than that. */
double rfb_bandwidth_neighbour(const rfb_kernel_type *type, const rfb_rows *rows, size_t neighbour);

/* The variant's verdict on a problem, of whose data only the shapes are read. */
rfb_description rfb_describe(const rfb_variant *variant, const rfb_problem *problem);

/* Returns NULL on failure. The kernel must outlive the map; the data need not. `train.centre` applies only to a
 * shift-invariant variant, and `train.column_sigmas` to every one; the map copies both and applies them to the rows
 * that it transforms. */
rfb_map *rfb_map_fit(const rfb_variant *variant, const rfb_problem *problem, rfb_error *error);
void rfb_map_free(rfb_map *map);

/* Features of any number of rows. x is of either precision, and z of the map's. Checks the shapes.
 * Here and in rfb_fit, callers past rfb_most_threads wait their turn. */
rfb_status rfb_map_transform(const rfb_map *map, rfb_view x, rfb_matrix z, rfb_error *error);

/* The same without checks or allocation. `scratch` is aligned to 64 bytes and holds rfb_map_scratch_bytes. */
void rfb_map_transform_block(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch);
size_t rfb_map_scratch_bytes(const rfb_map *map, size_t rows);
/* Leaves out the product with RFB_MIXING_ARRAY, for callers that fold it into their coefficients instead. */
void rfb_map_transform_unmixed(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch);

/* The factor that makes a nested map's first `width` features the map of that width. */
double rfb_map_prefix_factor(const rfb_map *map, size_t width);

/* A signed map's 1 x D signs, in its precision. The data is NULL for any other map. */
rfb_view rfb_map_signs(const rfb_map *map);
/* The estimate of k(x, y) from the first `width` float64 features of x and y: their inner product, with any signs. */
double rfb_map_estimate(const rfb_map *map, const double *zx, const double *zy, size_t width);
/* out = keep out + that estimate for each row of zx and each of zy, which hold the map's columns from `first` on. The
 * three share one precision. */
void rfb_map_estimate_matrix(const rfb_map *map, size_t first, rfb_view zx, rfb_view zy, double keep, rfb_matrix out);

/* How many frequencies a Fourier map's first `width` features have; 0 for any other map. */
size_t rfb_map_frequency_count(const rfb_map *map, size_t width);
/* Fills the rows of `out` with the first frequencies, dense or structured. They include 1 / sigma and any column
 * sigmas. Gives RFB_DECLINED for a map that does not end in the library's Fourier step. */
rfb_status rfb_map_frequencies(const rfb_map *map, rfb_matrix out, rfb_error *error);

const rfb_description *rfb_map_description(const rfb_map *map);
size_t rfb_map_bytes(const rfb_map *map);

/* For saving: the array at `index` and its name, or NULL data past the last. */
rfb_view rfb_map_array_at(const rfb_map *map, size_t index, const char **name);
/* For loading: a map as rfb_map_fit prepares it, but unfitted, for rfb_map_add_array to fill. */
rfb_map *rfb_map_blank(const rfb_variant *variant, const rfb_problem *problem, rfb_error *error);
/* Call this before transforming with a map so filled. It gives RFB_INVALID for arrays that the variant would misread,
 * and RFB_DECLINED for a variant that cannot tell. */
rfb_status rfb_map_check_arrays(const rfb_map *map, rfb_error *error);

RFB_END_DECLS

#endif
