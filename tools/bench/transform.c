/* Prints the best time, in ns a row, of rfb_map_transform, by default on the Gaussian kernel.
 *
 *     bench_transform VARIANT d D PRECISION ROWS THREADS [PARAMETERS [KERNEL]] */
#include <cblas.h>
#include <math.h>
#include <omp.h>
#include <rffbench/rffbench.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REPEATS = 6 };

static double seconds_for(const rfb_map *map, rfb_view x, rfb_matrix z, int threads)
{
    double start = omp_get_wtime();
#pragma omp parallel for num_threads(threads)
    for (size_t part = 0; part < (size_t)threads; part++) {
        size_t first = x.rows * part / (size_t)threads, rows = x.rows * (part + 1) / (size_t)threads - first;
        if (rfb_map_transform(map, rfb_view_block(x, first, 0, rows, x.cols),
                              rfb_matrix_block(z, first, 0, rows, z.cols), NULL) != RFB_OK)
            abort();
    }
    return omp_get_wtime() - start;
}

static rfb_matrix matrix_new(size_t rows, size_t cols, rfb_precision precision)
{
    /* As PyTorch aligns its own. */
    void *data = aligned_alloc(64, (rows * cols * rfb_element_size(precision) / 64 + 1) * 64);
    if (!data)
        abort();
    return rfb_matrix_of(data, rows, cols, precision);
}

int main(int argc, char **argv)
{
    const rfb_variant *variant = argc >= 7 ? rfb_variant_find(argv[1]) : NULL;
    if (!variant)
        return 2;
    size_t dim = strtoul(argv[2], NULL, 10), width = strtoul(argv[3], NULL, 10), rows = strtoul(argv[5], NULL, 10);
    rfb_precision precision = strcmp(argv[4], "float32") == 0 ? RFB_FLOAT32 : RFB_FLOAT64;
    rfb_matrix x = matrix_new(rows, dim, precision), z = matrix_new(rows, width, precision);
    rfb_rng rng = rfb_rng_stream(0, 0, "bench", "rows");
    for (size_t i = 0; i < rows * dim; i++)
        rfb_set(x, i / dim, i % dim, rfb_rng_normal(&rng));

    openblas_set_num_threads(1);
    rfb_error error;
    rfb_kernel *kernel = rfb_kernel_by_name(argc > 8 ? argv[8] : "gaussian", sqrt((double)dim), NULL, &error);
    rfb_problem problem = {kernel, .dim = dim, .width = width, .precision = precision, .train = {rfb_as_view(x)}};
    bool ready = kernel && rfb_settings_parse(variant->params, argv[7], &problem.settings, &error) == RFB_OK;
    rfb_map *map = ready ? rfb_map_fit(variant, &problem, &error) : NULL;
    double best = INFINITY;
    for (int i = 0; map && i < REPEATS; i++)
        best = fmin(best, seconds_for(map, rfb_as_view(x), z, (int)strtol(argv[6], NULL, 10)));
    if (map)
        printf("%g\n", best / (double)rows * 1e9);
    else
        fprintf(stderr, "%s\n", error.message);

    int status = map ? 0 : 1;
    rfb_map_free(map);
    rfb_kernel_free(kernel);
    free(x.data);
    free(z.data);
    return status;
}
