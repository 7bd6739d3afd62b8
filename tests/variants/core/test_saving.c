/* A map to bytes and back. */
#include "../trial.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS = 60, DIM = 3, WIDTH = 14 };

/* One byte into its allocation, so that it is not aligned. */
static char *save(const rfb_map *map, size_t *length)
{
    rfb_error error = {0};
    *length = rfb_map_save(map, NULL, 0, &error);
    cr_assert(*length, "%s", error.message);
    char *allocation = malloc(*length + 1);
    char *bytes = allocation + 1;
    cr_assert_eq(rfb_map_save(map, bytes, *length, NULL), *length);
    return bytes;
}

static void expect_same_after_loading(const rfb_map *map, const char *name, rfb_view x)
{
    size_t length;
    char *bytes = save(map, &length);
    rfb_error error = {0};
    rfb_map *loaded = rfb_map_load(bytes, length, NULL, &error);
    free(bytes - 1);
    cr_assert(loaded, "%s: %s", name, error.message);
    double before[ROWS * WIDTH] = {0}, after[ROWS * WIDTH] = {0};
    cr_assert_eq(rfb_map_transform(map, x, rfb_matrix_of(before, ROWS, WIDTH, x.precision), NULL), RFB_OK);
    cr_assert_eq(rfb_map_transform(loaded, x, rfb_matrix_of(after, ROWS, WIDTH, x.precision), NULL), RFB_OK);
    cr_expect_arr_eq(before, after, sizeof before, "%s", name);
    rfb_map_free(loaded);
}

Test(saving, every_variant_gives_the_same_bits_after_loading)
{
    rfb_matrix x = normal_rows(ROWS, DIM, 1, 1, 0);
    float narrowed[ROWS * DIM];
    rfb_matrix single = rfb_matrix_of(narrowed, ROWS, DIM, RFB_FLOAT32);
    rfb_copy_scaled(rfb_as_view(x), 1, single);
    const rfb_view inputs[] = {rfb_as_view(x), rfb_as_view(single)};
    for (size_t i = 0; rfb_variant_at(i); i++)
        for (size_t j = 0; j < 2; j++) {
            const char *name = rfb_variant_at(i)->name;
            rfb_error error = {0};
            rfb_map *map = rfb_fit_with_targets(first_kernel_for(name), name, WIDTH, 7, inputs[j],
                                                rfb_view_block(inputs[0], 0, 0, ROWS, 1), &error);
            cr_assert(map, "%s: %s", name, error.message);
            expect_same_after_loading(map, name, inputs[j]);
            rfb_map_free(map);
        }
    free(x.data);
}

Test(saving, parameters_and_column_sigmas_are_kept)
{
    rfb_matrix x = normal_rows(ROWS, DIM, 1, 1, 0);
    const rfb_variant *variant = rfb_variant_find("qmc");
    rfb_kernel *kernel = rfb_kernel_by_name("matern", 0.3, "nu=0.7000000000000001", NULL);
    rfb_problem problem = {.kernel = kernel, .dim = DIM, .width = WIDTH, .seed = UINT64_MAX, .split = 3};
    problem.train.column_sigmas = (const double[DIM]){1, 2, 3};
    cr_assert_eq(rfb_settings_parse(variant->params, "sequence=halton", &problem.settings, NULL), RFB_OK);
    rfb_map *map = rfb_map_fit(variant, &problem, NULL);
    expect_same_after_loading(map, "qmc", rfb_as_view(x));
    rfb_map_free(map);
    rfb_kernel_free(kernel);
    free(x.data);
}

Test(saving, any_changed_or_missing_byte_is_refused)
{
    rfb_matrix x = normal_rows(ROWS, DIM, 1, 1, 0);
    rfb_map *map = rfb_fit("gaussian", "nystrom", 4, 7, rfb_as_view(x), NULL);
    size_t length;
    char *bytes = save(map, &length);
    for (size_t i = 0; i < length; i++) {
        cr_assert_null(rfb_map_load(bytes, i, NULL, NULL), "cut at %zu", i);
        bytes[i] ^= 4;
        cr_assert_null(rfb_map_load(bytes, length, NULL, NULL), "changed at %zu", i);
        bytes[i] ^= 4;
    }
    free(bytes - 1);
    rfb_map_free(map);
    free(x.data);
}

Test(saving, a_variant_that_now_draws_another_map_is_refused)
{
    rfb_map *map = rfb_fit("gaussian:sigma=1", "rff-paired", WIDTH, 7, rfb_view_of(NULL, 0, DIM, RFB_FLOAT64), NULL);
    size_t length;
    char *bytes = save(map, &length);
    rfb_variant changed = *rfb_variant_find("rff-offset");
    rfb_error error = {0};
    cr_expect_null(rfb_map_load(bytes, length, &changed, &error));
    cr_expect(strstr(error.message, "needs the variant \"rff-paired\""), "%s", error.message);
    changed.name = "rff-paired";
    cr_expect_null(rfb_map_load(bytes, length, &changed, &error));
    cr_expect(strstr(error.message, "probe features differ"), "%s", error.message);
    free(bytes - 1);
    rfb_map_free(map);
}
