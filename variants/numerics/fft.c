/* FFTW's plans, in either precision. */
#include "numerics/fft.h"

#include "numerics/sizes.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>

struct rfb_fft {
    rfb_precision precision;
    void *forward, *backward; /* only a real transform has `backward` */
};

/* Measuring could pick another algorithm, and so other bits, on each run. */
enum { FLAGS = FFTW_ESTIMATE | FFTW_DESTROY_INPUT };

/* Of FFTW, only execution is thread-safe. */
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

#define FFTW(plan, name, ...) ((plan)->precision == RFB_FLOAT64 ? fftw_##name(__VA_ARGS__) : fftwf_##name(__VA_ARGS__))
#define PLAN(plan, name, ...)                                                                                          \
    ((plan)->precision == RFB_FLOAT64 ? (void *)fftw_plan_##name(__VA_ARGS__) : (void *)fftwf_plan_##name(__VA_ARGS__))

size_t fft_length(size_t least)
{
    for (size_t length = max_size(least, 1);; length++) {
        size_t rest = length;
        for (size_t factor = 2; factor <= 7; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return length;
    }
}

static void make_plans(struct rfb_fft *plan, int length, int runs, bool real, void *in, void *out)
{
    int half = length / 2 + 1;
    pthread_mutex_lock(&planner);
    if (real) {
        plan->forward = PLAN(plan, many_dft_r2c, 1, &length, runs, in, NULL, 1, length, out, NULL, 1, half, FLAGS);
        plan->backward = PLAN(plan, many_dft_c2r, 1, &length, runs, in, NULL, 1, half, out, NULL, 1, length, FLAGS);
    } else {
        plan->forward =
            PLAN(plan, many_dft, 1, &length, runs, in, NULL, 1, length, out, NULL, 1, length, FFTW_FORWARD, FLAGS);
    }
    pthread_mutex_unlock(&planner);
}

struct rfb_fft *fft_new(rfb_precision precision, size_t points, size_t runs, bool real)
{
    /* The planner looks only at these arrays' alignment. */
    size_t bytes = aligned_bytes(2 * points * runs * rfb_element_size(precision));
    char *arrays = aligned_alloc(CACHE_LINE, 2 * bytes);
    struct rfb_fft *plan = arrays ? malloc(sizeof *plan) : NULL;
    if (plan) {
        *plan = (struct rfb_fft){precision};
        make_plans(plan, (int)points, (int)runs, real, arrays, arrays + bytes);
    }
    free(arrays);
    return plan;
}

void fft_free(struct rfb_fft *plan)
{
    pthread_mutex_lock(&planner);
    FFTW(plan, destroy_plan, plan->forward);
    FFTW(plan, destroy_plan, plan->backward);
    pthread_mutex_unlock(&planner);
    free(plan);
}

void fft_forward(const struct rfb_fft *plan, void *in, void *out)
{
    if (plan->backward)
        FFTW(plan, execute_dft_r2c, plan->forward, in, out);
    else
        FFTW(plan, execute_dft, plan->forward, in, out);
}

void fft_backward(const struct rfb_fft *real_plan, void *in, void *out)
{
    FFTW(real_plan, execute_dft_c2r, real_plan->backward, in, out);
}
