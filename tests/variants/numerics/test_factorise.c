#include "../trial.h"

#include <stdlib.h>
#include <string.h>

static void run_backwards(size_t count, rfb_piece *piece, void *context)
{
    while (count-- > 0)
        piece(context, count);
}

static rfb_matrix inverse_factor(rfb_matrix a)
{
    rfb_matrix lower = zeros(a.rows, a.rows);
    for (size_t i = 0; i < a.rows; i++)
        memcpy(rfb_matrix_row(lower, i), rfb_matrix_row(a, i), (i + 1) * sizeof(double));
    cr_assert(rfb_cholesky(lower) && rfb_invert_lower(lower));
    return lower;
}

Test(triangular, the_inverse_factor_whitens_and_ignores_the_order_of_pieces)
{
    const size_t orders[] = {1, 100, 513, 901};
    for (size_t k = 0; k < 4; k++) {
        size_t order = orders[k];
        rfb_matrix x = normal_rows(order, 2 * order, 1, 1, k), a = zeros(order, order), white = zeros(order, 2 * order);
        rfb_syrk(1, rfb_as_view(x), RFB_PLAIN, 0, a);
        rfb_lend_threads(NULL);
        rfb_matrix inverse = inverse_factor(a);
        rfb_lend_threads(run_backwards);
        rfb_matrix again = inverse_factor(a);
        cr_expect_arr_eq(inverse.data, again.data, order * order * sizeof(double));

        rfb_gemm(1, rfb_as_view(inverse), RFB_PLAIN, rfb_as_view(x), RFB_PLAIN, 0, white);
        rfb_syrk(1, rfb_as_view(white), RFB_PLAIN, 0, a);
        for (size_t i = 0; i < order; i++)
            rfb_matrix_row(a, i)[i] -= 1;
        cr_expect_lt(rfb_measure_gap(rfb_as_view(a), 0, rfb_as_view(a)).largest, 1e-12, "order %zu", order);
        cr_expect_not(rfb_cholesky(rfb_matrix_of((double[]){1, 0, 2, 1}, 2, 2, RFB_FLOAT64)));
        void *owned[] = {x.data, a.data, white.data, inverse.data, again.data};
        for (size_t i = 0; i < 5; i++)
            free(owned[i]);
    }
}
