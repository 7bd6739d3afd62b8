/* The loops behind structured projections. */
#include "loop_rig.h"
#include "numerics/sizes.h"

/* Entry (i, j) of the Hadamard matrix is -1 where i and j share an odd number of bits. */
static double hadamard_entry(rfb_matrix in, rfb_matrix diagonal, size_t index, size_t length)
{
    size_t first = index / length * length;
    double sum = 0;
    for (size_t j = 0; j < length; j++)
        sum += (__builtin_parityl(index & j) ? -1 : 1) * at(in, 0, first + j) * at(diagonal, 0, first + j);
    return sum;
}

static void check_hadamard(loop_rig *rig)
{
    /* Over the rig's sizes this is every power of two up to 2^13, which takes each kind of pass. */
    size_t length = (size_t)1 << (rig->rows - 1) % 14, count = max_size(length, HADAMARD_GROUP) * (1 + rig->cols % 3);
    rfb_matrix in = rig_matrix(rig, 1, count), diagonal = rig_matrix(rig, 1, count);
    rfb_matrix apart = rig_matrix(rig, 1, count), in_place = rig_copy(rig, in);
    rig->loops->hadamard(in.data, diagonal.data, apart.data, count, length);
    rig->loops->hadamard(in_place.data, diagonal.data, in_place.data, count, length);
    for (size_t i = count - 1, step = count / 128 | 1; i < count; i -= step)
        rig_expect(rig, apart, 0, i, hadamard_entry(in, diagonal, i, length), 2 * (double)length);
    for (size_t i = 0; i < count; i++)
        rig_expect(rig, in_place, 0, i, at(apart, 0, i), 0);
}

Test(loops, hadamard_is_the_product_with_its_matrix)
{
    for_each_loop_size(check_hadamard);
}

static void check_products(loop_rig *rig)
{
    size_t count = rig->cols;
    rfb_matrix a = rig_matrix(rig, 1, 2 * count), b = rig_matrix(rig, 1, 2 * count);
    rfb_matrix picked = rig_matrix(rig, 1, count), product = rig_matrix(rig, 1, count), rotated = rig_copy(rig, a);
    uint32_t *indices = arena_take(&rig->memory, 1, count, sizeof *indices);
    for (size_t j = 0; j < count; j++)
        indices[j] = (uint32_t)rfb_rng_below(&rig->rng, 2 * count);
    rig->loops->gather(a.data, indices, picked.data, count);
    rig->loops->multiply(a.data, b.data, product.data, count);
    rig->loops->multiply_complex(rotated.data, b.data, rotated.data, count);
    for (size_t j = 0; j < count; j++) {
        size_t re = 2 * j, im = re + 1;
        rig_expect(rig, picked, 0, j, at(a, 0, indices[j]), 0);
        rig_expect(rig, product, 0, j, at(a, 0, j) * at(b, 0, j), 1);
        rig_expect(rig, rotated, 0, re, at(a, 0, re) * at(b, 0, re) - at(a, 0, im) * at(b, 0, im), 3);
        rig_expect(rig, rotated, 0, im, at(a, 0, re) * at(b, 0, im) + at(a, 0, im) * at(b, 0, re), 3);
    }
}

Test(loops, gather_and_real_and_complex_products)
{
    for_each_loop_size(check_products);
}
