/* Saved models draw their maps again from these streams, so their output must never change. */
#include "../trial.h"

#include <gsl/gsl_cdf.h>

static rfb_rng pinned_stream(void)
{
    return rfb_rng_stream(7, 3, "orf", "frequencies");
}

/* From NumPy's Philox, with the key (7, 3) and the FNV-1a hashes of the two names in the counter. */
Test(random, bits_and_uniforms_are_philox_4x64)
{
    static const uint64_t words[] = {0x2fa0a3da6982ea66, 0x365073124a11c2c5, 0xf4d6fee445283eb9,
                                     0x76ac9f2ef0574f37, 0x02f07e0455825232, 0xb8024e65deba5c51};
    rfb_rng rng = pinned_stream();
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        cr_expect_eq(rfb_rng_bits(&rng), words[i]);

    rfb_rng branch = rfb_rng_branch(&rng, 5);
    cr_expect_eq(rfb_rng_bits(&branch), 0x6807653a12908964);
    cr_expect_eq(rfb_rng_bits(&branch), 0x02e2ac68f91f475b);

    rng = pinned_stream();
    cr_expect_eq(rfb_rng_uniform(&rng), 0.18604492266014072);
    cr_expect_eq(rfb_rng_uniform(&rng), 0.21216506191746654);
}

/* As version 0.1 drew them. So many draws take every branch of each sampler. */
Test(random, derived_draws_are_those_of_the_first_version)
{
    enum { ITEMS = 1000 };
    rfb_rng rng = pinned_stream();
    double normals = 0, squares = 0;
    for (int i = 0; i < 100000; i++) {
        normals += rfb_rng_normal(&rng);
        squares += rfb_rng_chi_squared(&rng, i % 2 ? 0.3 : 7);
    }
    size_t items[ITEMS], weighted = 0;
    for (size_t i = 0; i < ITEMS; i++)
        items[i] = i;
    rfb_rng_shuffle(&rng, items, ITEMS, ITEMS);
    for (size_t i = 0; i < ITEMS; i++)
        weighted += i * items[i];
    cr_expect_float_eq(normals, 7.4585416522146373, 1e-8, "%.17g", normals);
    cr_expect_float_eq(squares, 362969.91911369108, 1e-6, "%.17g", squares);
    cr_expect_eq(weighted, 251898215, "%zu", weighted);
}

Test(random, each_part_of_the_name_gives_another_stream)
{
    rfb_rng base = pinned_stream();
    rfb_rng streams[] = {base,
                         rfb_rng_stream(3, 7, "orf", "frequencies"),
                         rfb_rng_stream(7 + (1ULL << 32), 3, "orf", "frequencies"),
                         rfb_rng_stream(7, 4, "orf", "frequencies"),
                         rfb_rng_stream(7, 3, "frequencies", "orf"),
                         rfb_rng_stream(7, 3, "orff", "requencies"),
                         rfb_rng_branch(&base, 0),
                         rfb_rng_branch(&base, 1)};
    uint64_t first[sizeof streams / sizeof *streams];
    for (size_t i = 0; i < sizeof first / sizeof *first; i++) {
        first[i] = rfb_rng_bits(&streams[i]);
        for (size_t j = 0; j < i; j++)
            cr_expect_neq(first[i], first[j], "%zu and %zu", i, j);
    }
}

static void expect_share(size_t hits, size_t draws, double share, const char *what)
{
    double expected = share * (double)draws;
    cr_expect_leq(fabs((double)hits - expected), 4.5 * sqrt(expected * (1 - share)), "%s: %zu, not about %g", what,
                  hits, expected);
}

Test(random, normals_follow_their_law_into_both_tails)
{
    enum { DRAWS = 4000000 };
    static const double cuts[] = {-4.2, -3.7, -3, -2, -0.5, 0, 0.1, 1, 2.5, 3.6, 4};
    size_t below[sizeof cuts / sizeof *cuts] = {0};
    rfb_rng rng = pinned_stream();
    for (size_t i = 0; i < DRAWS; i++) {
        double value = rfb_rng_normal(&rng);
        for (size_t k = 0; k < sizeof cuts / sizeof *cuts; k++)
            below[k] += value < cuts[k];
    }
    for (size_t k = 0; k < sizeof cuts / sizeof *cuts; k++)
        expect_share(below[k], DRAWS, gsl_cdf_ugaussian_P(cuts[k]), "normal");
}

Test(random, a_partial_shuffle_gives_every_ordered_pair_equally_often)
{
    enum { ITEMS = 5, DRAWS = 100000 };
    size_t counts[ITEMS][ITEMS] = {0};
    rfb_rng rng = pinned_stream();
    for (size_t i = 0; i < DRAWS; i++) {
        size_t items[ITEMS] = {0, 1, 2, 3, 4};
        rfb_rng_shuffle(&rng, items, ITEMS, 2);
        counts[items[0]][items[1]]++;
    }
    for (size_t i = 0; i < ITEMS; i++)
        for (size_t j = 0; j < ITEMS; j++)
            expect_share(counts[i][j], DRAWS, i == j ? 0 : 1.0 / (ITEMS * (ITEMS - 1)), "pair");
}
