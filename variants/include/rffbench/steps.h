/* From frequencies to features: the steps that dense maps share. sampling.h has ways to choose the frequencies. */
#ifndef RFFBENCH_STEPS_H
#define RFFBENCH_STEPS_H

#include <rffbench/variant.h>

RFB_BEGIN_DECLS

/* In the order of rfb_fourier_forms, the choices of a `form` parameter. */
typedef enum { RFB_FORM_PAIRED, RFB_FORM_OFFSET } rfb_fourier_form;
extern const char *const rfb_fourier_forms[];

/* The row of a variant's table for its `form` parameter. */
#define RFB_FOURIER_FORM_PARAM                                                                                         \
    {                                                                                                                  \
        "form", RFB_PARAM_CHOICE, "paired",                                                                            \
            .choices = rfb_fourier_forms,                                                                              \
            .summary = "a cosine and a sine for each frequency, or one cosine with a random phase"                     \
    }

/* How many frequencies D columns take. */
static inline size_t rfb_frequency_count(rfb_fourier_form form, size_t width)
{
    return form == RFB_FORM_PAIRED ? (width + 1) / 2 : width;
}

/* Declines a kernel that has no spectral law. Otherwise gives the memory of a dense map, and `traits` with
 * RFB_AVERAGED added, and RFB_SHIFT_INVARIANT where the kernel is so. */
rfb_description rfb_fourier_describe(const rfb_problem *problem, rfb_fourier_form form, unsigned traits);
/* The cost of drawing such frequencies independently, and of using them. */
rfb_cost rfb_fourier_cost(const rfb_problem *problem, rfb_fourier_form form);
/* Makes the map sqrt(2 v / D) cos(w.x + b), or interleaved pairs of cosine and sine, times the kernel's envelope.
 * `frequencies` is float64 with rfb_frequency_count rows. `weights` gives each one's v; NULL means 1 each. A negative v
 * makes the map signed, with |v| under the root. */
rfb_status rfb_fourier_fit(const rfb_problem *problem, rfb_context *context, rfb_fourier_form form,
                           rfb_view frequencies, const double *weights, rfb_map *map, rfb_error *error);
/* The `transform` hook for such a map. */
void rfb_fourier_transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch);

/* The same for a variant that only chooses w, and leaves the last step to the kernel. That is the Fourier step, or for
 * a rectified kernel sqrt(2/D) [w.x > 0] (w.x)^degree, which takes D rows of w in either form. */
size_t rfb_projection_count(const rfb_problem *problem, rfb_fourier_form form);
rfb_description rfb_dense_describe(const rfb_problem *problem, rfb_fourier_form form, unsigned traits);
rfb_cost rfb_dense_cost(const rfb_problem *problem, rfb_fourier_form form);
rfb_status rfb_dense_fit(const rfb_problem *problem, rfb_context *context, rfb_fourier_form form, rfb_view w,
                         rfb_map *map, rfb_error *error);
void rfb_dense_transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch);

/* The parts of those steps, for a map with another last step or for a fit that needs features. */

/* Adds the memory for `count` frequencies, with their float64 draws, to a description. */
void rfb_projection_describe(const rfb_problem *problem, size_t count, rfb_description *description);
/* Keeps float64 frequencies, one per row, as the columns of the map's array "frequencies". */
rfb_status rfb_projection_fit(const rfb_problem *problem, rfb_view frequencies, rfb_map *map, rfb_error *error);
/* Receives the projections x.w of the rows from `row` on the frequencies from `first`, and may overwrite them. */
typedef void rfb_projection_sink(const void *state, size_t row, size_t first, rfb_matrix tile);
/* Hands the projections to `sink` a tile at a time, while they are in cache. */
void rfb_projection_apply(const rfb_map *map, rfb_view x, rfb_projection_sink *sink, const void *state, void *scratch);
/* Fails, with a message for the user, unless these frequencies or lengths of frequencies are all finite. */
rfb_status rfb_check_frequencies(rfb_view values, rfb_error *error);

/* Adds the arrays "amplitudes" and, unless `phases` is NULL, "phases". `weights` is as in rfb_fourier_fit. */
rfb_status rfb_fourier_fit_columns(const rfb_problem *problem, rfb_fourier_form form, const double *weights,
                                   rfb_rng *phases, rfb_map *map, rfb_error *error);
/* Fills z with the interleaved cosine and sine of each angle. Column j's pair is multiplied by amplitudes[j], which has
 * the matrices' precision, unless that is NULL. */
void rfb_cos_sin(rfb_view angles, const void *amplitudes, rfb_matrix z);

RFB_END_DECLS

#endif
