#include "measure/metric.h"
#include "metrics/lanczos.h"

#include <criterion/criterion.h>
#include <math.h>

typedef double spectrum(size_t index, size_t size);

/* The lower triangle of H diag(eigenvalues) H for a random reflection H = I - 2 v v'; NaN above it. */
static owned_matrix with_spectrum(spectrum *eigenvalue, size_t size)
{
    g_autofree double *v = g_new(double, size);
    rfb_rng rng = rfb_rng_stream(size, 0, "test", "reflection");
    double squares = 0, form = 0;
    for (size_t i = 0; i < size; i++) {
        v[i] = rfb_rng_normal(&rng);
        squares += v[i] * v[i];
        form += v[i] * v[i] * eigenvalue(i, size);
    }
    owned_matrix matrix = owned_matrix_new(size, size);
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < size; j++) {
            double mixed = 4 * form / squares - 2 * eigenvalue(i, size) - 2 * eigenvalue(j, size);
            double value = mixed * v[i] * v[j] / squares + (i == j ? eigenvalue(i, size) : 0);
            rfb_matrix_row(matrix, i)[j] = j <= i ? value : NAN;
        }
    }
    return matrix;
}

static double decaying_with_both_signs(size_t index, G_GNUC_UNUSED size_t size)
{
    return (index % 2 ? 1 : -1) / (double)(index + 1);
}

static double crowded_at_both_ends(size_t index, size_t size)
{
    return cos(G_PI * (double)index / (double)size);
}

static double crowded_at_zero(size_t index, G_GNUC_UNUSED size_t size)
{
    return -1 / pow((double)index + 1, 2);
}

static double rank_two(size_t index, G_GNUC_UNUSED size_t size)
{
    return index < 2 ? 3 + (double)index : 0;
}

static double all_zero(G_GNUC_UNUSED size_t index, G_GNUC_UNUSED size_t size)
{
    return 0;
}

Test(lanczos, finds_the_ends_of_known_spectra)
{
    spectrum *const spectra[] = {decaying_with_both_signs, crowded_at_both_ends, crowded_at_zero, rank_two, all_zero};
    const size_t sizes[] = {1, 5, 97, 400, 1001};
    for (size_t s = 0; s < G_N_ELEMENTS(spectra); s++) {
        for (size_t n = 0; n < G_N_ELEMENTS(sizes); n++) {
            double least = INFINITY, greatest = -INFINITY;
            for (size_t i = 0; i < sizes[n]; i++) {
                least = fmin(least, spectra[s](i, sizes[n]));
                greatest = fmax(greatest, spectra[s](i, sizes[n]));
            }
            double norm = fmax(-least, greatest);
            g_auto(owned_matrix) first = with_spectrum(spectra[s], sizes[n]);
            g_auto(owned_matrix) second = with_spectrum(spectra[s], sizes[n]);
            spectrum_ends ends = symmetric_spectrum_ends(first);
            cr_expect_float_eq(ends.least, least, 1e-8 * norm, "spectrum %zu, size %zu", s, sizes[n]);
            cr_expect_float_eq(ends.greatest, greatest, 1e-8 * norm, "spectrum %zu, size %zu", s, sizes[n]);
            double found = symmetric_norm(second);
            cr_expect_float_eq(found, norm, 1e-8 * norm, "spectrum %zu, size %zu", s, sizes[n]);
        }
    }
}
