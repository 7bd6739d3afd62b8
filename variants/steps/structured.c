/* Stacks of structured blocks, and the factors that they are made of. */
#include <rffbench/structured.h>

#include "numerics/fft.h"
#include "numerics/sizes.h"
#include "steps/last_step.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_SPAN = 256 };

static rfb_block_stack stack_of(const rfb_problem *problem, rfb_fourier_form form, size_t length, size_t step)
{
    size_t count = rfb_projection_count(problem, form), span = round_up(min_size(count, USUAL_SPAN), step);
    return (rfb_block_stack){form, count, length, span, round_up(count, span)};
}

rfb_block_stack rfb_hadamard_stack(const rfb_problem *problem, rfb_fourier_form form, size_t least)
{
    size_t length = 1;
    while (length < least)
        length *= 2;
    return stack_of(problem, form, length, max_size(length, HADAMARD_GROUP));
}

rfb_block_stack rfb_fft_stack(const rfb_problem *problem, rfb_fourier_form form, size_t least, bool real)
{
    size_t length = real ? fft_length(least) : 2 * fft_length((least + 1) / 2);
    return stack_of(problem, form, length, length);
}

/* Room for a span of complex numbers. */
static size_t span_bytes(rfb_block_stack stack, rfb_precision precision)
{
    return aligned_bytes(2 * stack.span * rfb_element_size(precision));
}

rfb_description rfb_structured_describe(const rfb_problem *problem, rfb_block_stack stack, unsigned traits,
                                        size_t arrays)
{
    rfb_description description = last_step_describe(problem, stack.form, traits | RFB_NESTED);
    if (*description.declined)
        return description;
    size_t room = span_bytes(stack, problem->precision);
    description.map_bytes += (arrays + 1) * stack.total * rfb_element_size(problem->precision) + room + FFT_PLAN_BYTES;
    description.fit_bytes = (stack.total + stack.span) * sizeof(double) + 2 * room;
    description.scratch_bytes = 3 * room;
    return description;
}

rfb_cost rfb_structured_cost(const rfb_problem *problem, rfb_block_stack stack, double draws, size_t hadamards,
                             size_t ffts)
{
    /* A transform's stages run far below the speed of a matrix product, and FFTW takes a while to plan. */
    const double hadamard_stage = 3, fft_stage = 10, planning = 5e5;
    double total = (double)stack.total, stages = 2 + log2((double)stack.length);
    double per_row = total * stages * (hadamard_stage * (double)hadamards + fft_stage * (double)ffts) +
                     last_step_cost(problem, stack.form);
    return (rfb_cost){.fit = (total * draws + (double)stack.count) * RFB_COST_DRAW + (ffts > 0 ? planning : 0),
                      .per_row = rfb_cost_in(problem->precision, per_row)};
}

rfb_status rfb_structured_fit(const rfb_problem *problem, rfb_context *context, rfb_block_stack stack, rfb_map *map,
                              rfb_error *error)
{
    return last_step_fit(problem, context, stack.form, map, error);
}

void rfb_draw_signs(rfb_rng rng, double magnitude, rfb_matrix array, size_t row)
{
    uint64_t bits = 0;
    for (size_t j = 0; j < array.cols; j++, bits >>= 1) {
        if (j % 64 == 0)
            bits = rfb_rng_bits(&rng);
        rfb_set(array, row, j, magnitude * (1 - 2 * (double)(bits & 1)));
    }
}

struct rfb_permutations {
    size_t count;
    uint32_t sources[]; /* for each coordinate, where it comes from within its span */
};

const rfb_permutations *rfb_map_add_permutations(rfb_map *map, rfb_block_stack stack, rfb_rng rng)
{
    size_t bytes = stack.total * sizeof(uint32_t);
    size_t *order = malloc(stack.length * sizeof *order);
    rfb_permutations *permutations = order ? malloc(sizeof *permutations + bytes) : NULL;
    if (permutations) {
        permutations->count = stack.total;
        for (size_t first = 0; first < stack.total; first += stack.length) {
            for (size_t j = 0; j < stack.length; j++)
                order[j] = first % stack.span + j;
            rfb_rng_shuffle(&rng, order, stack.length, stack.length);
            for (size_t j = 0; j < stack.length; j++)
                permutations->sources[first + j] = (uint32_t)order[j];
        }
        rfb_map_set_handle(map, permutations, bytes, free);
    }
    free(order);
    return permutations;
}

static void release_fft(void *plan)
{
    fft_free(plan);
}

const rfb_fft *rfb_map_add_fft(rfb_map *map, rfb_block_stack stack, bool real)
{
    rfb_precision precision = rfb_map_problem(map)->precision;
    rfb_fft *plan = fft_new(precision, real ? stack.length : stack.length / 2, stack.span / stack.length, real);
    if (plan)
        rfb_map_set_handle(map, plan, stack.length * rfb_element_size(precision), release_fft);
    return plan;
}

struct rfb_span {
    const vector_loops *loops;
    rfb_block_stack stack;
    rfb_precision precision;
    size_t first;         /* the span's first frequency */
    void *row;            /* the padded row, repeated to fill a span; every span reads it, so it is never written */
    void *work, *spare;   /* room for the factors' results */
    void *values;         /* whichever of those three holds the span now */
    const char *diagonal; /* one that is still to be applied, so that it can join the next loop; or NULL */
};

/* Where a factor writes if it can work in place, and where if it cannot. */
static void *in_place(const rfb_span *x)
{
    return x->values == x->row ? x->work : x->values;
}

static void *elsewhere(const rfb_span *x)
{
    return x->values == x->spare ? x->work : x->spare;
}

static const void *waiting_diagonal(const rfb_span *x)
{
    return x->diagonal + x->first * rfb_element_size(x->precision);
}

static void flush_diagonal(rfb_span *x)
{
    if (!x->diagonal)
        return;
    x->loops->multiply(x->values, waiting_diagonal(x), in_place(x), x->stack.span);
    x->values = in_place(x);
    x->diagonal = NULL;
}

void rfb_apply_diagonal(rfb_span *x, const rfb_view *diagonals, size_t row)
{
    const void *diagonal = rfb_view_block(*diagonals, row, 0, 1, 1).data;
    flush_diagonal(x);
    x->diagonal = diagonal;
}

void rfb_apply_complex_diagonal(rfb_span *x, const rfb_view *diagonals, size_t row)
{
    flush_diagonal(x);
    x->loops->multiply_complex(x->values, rfb_view_block(*diagonals, row, x->first, 1, 1).data, in_place(x),
                               x->stack.span / 2);
    x->values = in_place(x);
}

void rfb_apply_permutation(rfb_span *x, const rfb_permutations *permutations)
{
    flush_diagonal(x);
    x->loops->gather(x->values, permutations->sources + x->first, elsewhere(x), x->stack.span);
    x->values = elsewhere(x);
}

static __attribute__((cold, noinline)) const void *ones(const rfb_span *x)
{
    for (size_t j = 0; j < x->stack.span; j++)
        rfb_set(rfb_matrix_of(elsewhere(x), 1, x->stack.span, x->precision), 0, j, 1);
    return elsewhere(x);
}

void rfb_apply_hadamard(rfb_span *x)
{
    /* The tuned loop always takes a diagonal. */
    const void *diagonal = x->diagonal ? waiting_diagonal(x) : ones(x), *in = x->values;
    x->values = in_place(x);
    x->diagonal = NULL;
    x->loops->hadamard(in, diagonal, x->values, x->stack.span, x->stack.length);
}

/* FFTW may overwrite its input, which must therefore not be the row. */
static void *fft_input(rfb_span *x)
{
    flush_diagonal(x);
    if (x->values == x->row)
        x->values = memcpy(x->work, x->row, x->stack.span * rfb_element_size(x->precision));
    return x->values;
}

void rfb_apply_fft(rfb_span *x, const rfb_fft *complex_plan)
{
    void *in = fft_input(x);
    x->values = elsewhere(x);
    fft_forward(complex_plan, in, x->values);
}

void rfb_apply_circulant(rfb_span *x, const rfb_fft *real_plan, const rfb_view *spectra)
{
    void *values = fft_input(x), *spectrum = elsewhere(x);
    size_t length = x->stack.length, per_block = length / 2 + 1;
    const void *factors = rfb_view_block(*spectra, 0, 2 * (x->first / length) * per_block, 1, 1).data;
    fft_forward(real_plan, values, spectrum);
    x->loops->multiply_complex(spectrum, factors, spectrum, x->stack.span / length * per_block);
    fft_backward(real_plan, spectrum, values);
}

static __attribute__((cold, noinline)) void copy_projections(const rfb_span *x, size_t count, void *out)
{
    x->loops->multiply(x->values, x->diagonal ? waiting_diagonal(x) : ones(x), out, count);
}

void rfb_structured_transform(const rfb_map *map, rfb_block_stack stack, rfb_span_projector *project,
                              const void *factors, rfb_view x, rfb_matrix z, void *scratch)
{
    size_t room = span_bytes(stack, x.precision), size = rfb_element_size(x.precision);
    char *padded = memset(scratch_take(&scratch, room), 0, room);
    void *work = scratch_take(&scratch, room);
    rfb_span span = {loops_for(x.precision), stack, x.precision, .row = padded, .work = work, .spare = scratch};
    last_step step = last_step_of(map);
    rfb_view requested = rfb_map_array(map, PROJECTIONS_ARRAY);
    const rfb_kernel *kernel = rfb_map_problem(map)->kernel;
    bool has_envelope = !step.rectifies && !rfb_kernel_has(kernel, RFB_KERNEL_SHIFT_INVARIANT);

    for (size_t i = 0; i < x.rows; i++) {
        rfb_view row = rfb_view_block(x, i, 0, 1, x.cols);
        memcpy(padded, row.data, x.cols * size);
        for (size_t filled = stack.length; filled < stack.span; filled *= 2)
            memcpy(padded + filled * size, padded, min_size(filled, stack.span - filled) * size);
        double factor;
        const double *envelope = has_envelope ? fourier_envelopes(kernel, row, &factor) : NULL;
        for (size_t first = 0; first < stack.count; first += stack.span) {
            span.first = first;
            span.values = padded;
            span.diagonal = NULL;
            project(factors, &span);
            step.columns.scales = span.diagonal;
            size_t used = min_size(stack.span, stack.count - first);
            if (requested.data)
                copy_projections(&span, used, (void *)rfb_view_block(requested, i, first, 1, used).data);
            else
                last_step_write(&step, i, first, rfb_view_of(span.values, 1, used, x.precision), envelope, z);
        }
    }
}
