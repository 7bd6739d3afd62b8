/* Prints, as JSON, the machine's own rates, from which the benchmark's floors follow. */
#include "common/buffer.h"

#include <cblas.h>
#include <omp.h>
#include <rffbench/linalg.h>
#include <stdio.h>
#include <string.h>

enum { WIDTH = 2048, DEPTH = 1024, CACHED_ROWS = 16, REPEATS = 5 };

typedef void (*operation)(rfb_matrix a, rfb_matrix c);

static void syrk(rfb_matrix a, rfb_matrix c)
{
    rfb_syrk(1, rfb_as_view(a), RFB_TRANSPOSED, 0, c);
}

static void copy(rfb_matrix a, rfb_matrix c)
{
    memcpy(c.data, a.data, buffer_matrix_bytes(a.rows, a.cols, a.precision));
}

static void exponentials(rfb_matrix a, rfb_matrix c)
{
    for (size_t i = 0; i < DEPTH / CACHED_ROWS; i++) {
        rfb_copy_scaled(rfb_view_block(rfb_as_view(a), 0, 0, CACHED_ROWS, WIDTH), 1,
                        rfb_matrix_block(c, 0, 0, CACHED_ROWS, WIDTH));
        rfb_exp(rfb_matrix_block(c, 0, 0, CACHED_ROWS, WIDTH));
    }
}

/* Calls a second, summed over threads that each work on their own matrices. */
static double rate(operation run, rfb_precision precision, int threads)
{
    double best = 0, start = 0;
#pragma omp parallel num_threads(threads)
    {
        rfb_matrix a = buffer_matrix(DEPTH, WIDTH, precision), c = buffer_matrix(WIDTH, WIDTH, precision);
        for (size_t i = 0; i < a.rows * a.cols; i++)
            rfb_set(a, i / a.cols, i % a.cols, (double)(i % 101) / 101 - 0.5);
        for (int i = 0; i < REPEATS; i++) {
#pragma omp barrier
#pragma omp single
            start = omp_get_wtime();
            run(a, c);
#pragma omp barrier
#pragma omp single
            {
                double calls = threads / (omp_get_wtime() - start);
                best = calls > best ? calls : best;
            }
        }
        buffer_free(a.data);
        buffer_free(c.data);
    }
    return best;
}

int main(void)
{
    openblas_set_num_threads(1);
    double elements = (double)WIDTH * DEPTH, flops = elements * WIDTH;
    printf("{\"float64\": %g, \"float32\": %g, \"two_threads\": %g, \"copy\": %g, \"exp\": %g}\n",
           flops * rate(syrk, RFB_FLOAT64, 1), flops * rate(syrk, RFB_FLOAT32, 1), flops * rate(syrk, RFB_FLOAT64, 2),
           elements * sizeof(double) * rate(copy, RFB_FLOAT64, 1), elements * rate(exponentials, RFB_FLOAT64, 1));
    return 0;
}
