/* Maps whose frequencies are never formed. They are a stack of independent square blocks, and each block is a
 * product of diagonals, permutations and fast transforms that is applied to the row, padded with zeros. */
#ifndef RFFBENCH_STRUCTURED_H
#define RFFBENCH_STRUCTURED_H

#include <rffbench/steps.h>

RFB_BEGIN_DECLS

/* Short blocks go side by side in a span, so that loops stay long. */
typedef struct {
    rfb_fourier_form form;
    size_t count;  /* frequencies in use */
    size_t length; /* p: a block's side */
    size_t span;   /* frequencies projected at once: whole blocks */
    size_t total;  /* `count` rounded up to whole spans */
} rfb_block_stack;

/* Blocks whose side is the least that holds `least` coordinates: a power of two for the Hadamard transform, and for the
 * FFT a length on which it is fast. A complex FFT takes neighbouring coordinates as one number. */
rfb_block_stack rfb_hadamard_stack(const rfb_problem *problem, rfb_fourier_form form, size_t least);
rfb_block_stack rfb_fft_stack(const rfb_problem *problem, rfb_fourier_form form, size_t least, bool real);

/* `arrays` counts the variant's own, of about `total` elements each. */
rfb_description rfb_structured_describe(const rfb_problem *problem, rfb_block_stack stack, unsigned traits,
                                        size_t arrays);
/* The cost of a map that draws `draws` numbers per frequency, and applies these numbers of transforms. */
rfb_cost rfb_structured_cost(const rfb_problem *problem, rfb_block_stack stack, double draws, size_t hadamards,
                             size_t ffts);
/* Ends a fit, by adding the arrays of the kernel's last step. */
rfb_status rfb_structured_fit(const rfb_problem *problem, rfb_context *context, rfb_block_stack stack, rfb_map *map,
                              rfb_error *error);

/* Fills one row of `array` with +-magnitude. A shorter row gets a prefix. */
void rfb_draw_signs(rfb_rng rng, double magnitude, rfb_matrix array, size_t row);

/* These two are made by `fit` and kept as the map's handle. Both are NULL when memory runs out. */
typedef struct rfb_permutations rfb_permutations;
typedef struct rfb_fft rfb_fft;
/* A uniform permutation for each block. */
const rfb_permutations *rfb_map_add_permutations(rfb_map *map, rfb_block_stack stack, rfb_rng rng);
/* A plan of the real or the complex FFT of each block. */
const rfb_fft *rfb_map_add_fft(rfb_map *map, rfb_block_stack stack, bool real);

/* One span of the padded row, on its way through the factors of its blocks. */
typedef struct rfb_span rfb_span;
/* Applies the factors to `x`, from right to left, with the functions below. */
typedef void rfb_span_projector(const void *factors, rfb_span *x);
/* The body of a `transform` hook: `project` for each span of each row, and then the kernel's last step. */
void rfb_structured_transform(const rfb_map *map, rfb_block_stack stack, rfb_span_projector *project,
                              const void *factors, rfb_view x, rfb_matrix z, void *scratch);

/* A diagonal is one row of an array in the map's precision, with `total` columns; the last factor needs only `count`.
 * A real diagonal takes no time of its own before a Hadamard transform, or as the last factor. */
void rfb_apply_diagonal(rfb_span *x, const rfb_view *diagonals, size_t row);
void rfb_apply_complex_diagonal(rfb_span *x, const rfb_view *diagonals, size_t row);
void rfb_apply_permutation(rfb_span *x, const rfb_permutations *permutations);
/* Neither is normalised: the Hadamard matrix has entries +-1, and the complex DFT entries of modulus 1. */
void rfb_apply_hadamard(rfb_span *x);
void rfb_apply_fft(rfb_span *x, const rfb_fft *complex_plan);
/* Circular convolution: the real FFT, a product with each block's p/2 + 1 complex numbers in the one row of `spectra`,
 * and the inverse FFT without its factor 1/p. */
void rfb_apply_circulant(rfb_span *x, const rfb_fft *real_plan, const rfb_view *spectra);

RFB_END_DECLS

#endif
