/* The step that Fourier variants share: from frequencies to features. */
#ifndef RFFBENCH_STEPS_H
#define RFFBENCH_STEPS_H

#include <rffbench/variant.h>

RFB_BEGIN_DECLS

/* In the order of rfb_fourier_forms, the choices of a `form` parameter. */
typedef enum { RFB_FORM_PAIRED, RFB_FORM_OFFSET } rfb_fourier_form;
extern const char *const rfb_fourier_forms[];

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
 * `frequencies` is float64 with rfb_frequency_count rows. `weights` gives each one's v >= 0; NULL means 1 each. */
rfb_status rfb_fourier_fit(const rfb_problem *problem, rfb_context *context, rfb_fourier_form form,
                           rfb_view frequencies, const double *weights, rfb_map *map, rfb_error *error);
/* The `transform` hook for such a map. */
void rfb_fourier_transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch);

RFB_END_DECLS

#endif
