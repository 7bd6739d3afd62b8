/* Paired features that misbehave as their parameter says: in `describe` and `cost` always, and elsewhere for odd seeds.
 */
#include <math.h>
#include <rffbench/rffbench.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    NONE,
    CRASH_DESCRIBE,
    HANG_DESCRIBE,
    CRASH_FIT,
    HANG_FIT,
    EXIT_FIT,
    REFUSE_FIT,
    CRASH_TRANSFORM,
    WRITE_NAN,
    CRASH_COST,
    NAN_COST
};
static const char *const faults[] = {"none",      "crash-describe", "hang-describe", "crash-fit",
                                     "hang-fit",  "exit-fit",       "refuse-fit",    "crash-transform",
                                     "write-nan", "crash-cost",     "nan-cost",      NULL};
static const rfb_param params[] = {{"fault", RFB_PARAM_CHOICE, "none", .choices = faults, .summary = "What goes wrong"},
                                   {NULL}};

static int fault_of(const rfb_problem *problem)
{
    int fault = (int)problem->settings.values[0];
    return fault <= HANG_DESCRIBE || problem->seed % 2 ? fault : NONE;
}

static void crash_or_hang(bool crash, bool hang)
{
    if (crash)
        (void)raise(SIGSEGV);
    if (hang) {
        (void)fprintf(stderr, "hanging in %d\n", getpid());
        sleep(600);
    }
}

static rfb_description describe(const rfb_problem *problem)
{
    crash_or_hang(fault_of(problem) == CRASH_DESCRIBE, fault_of(problem) == HANG_DESCRIBE);
    return rfb_fourier_describe(problem, RFB_FORM_PAIRED, RFB_UNBIASED);
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    int fault = fault_of(problem);
    if (problem->settings.values[0] == NONE)
        printf("fitting in %d\n", getpid());
    crash_or_hang(fault == CRASH_FIT, fault == HANG_FIT);
    if (fault == EXIT_FIT)
        _exit(0);
    if (fault == REFUSE_FIT)
        return rfb_fail(error, RFB_FAILED, "no <odd> seeds & no \"excuses\"");

    rfb_matrix frequencies =
        rfb_scratch_matrix(context, rfb_frequency_count(RFB_FORM_PAIRED, problem->width), problem->dim);
    if (!frequencies.data)
        return rfb_out_of_memory(error);
    rfb_rng rng = rfb_stream(context, "frequencies");
    rfb_kernel_draw(problem->kernel, &rng, frequencies);
    return rfb_fourier_fit(problem, context, RFB_FORM_PAIRED, rfb_as_view(frequencies), NULL, map, error);
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch)
{
    int fault = fault_of(rfb_map_problem(map));
    crash_or_hang(fault == CRASH_TRANSFORM, false);
    rfb_fourier_transform(map, x, z, scratch);
    if (fault == WRITE_NAN)
        rfb_set(z, 0, z.cols - 1, NAN);
}

static rfb_cost cost(const rfb_problem *problem)
{
    int fault = (int)problem->settings.values[0];
    crash_or_hang(fault == CRASH_COST, false);
    return (rfb_cost){.fit = 1000, .per_row = fault == NAN_COST ? NAN : 1000};
}

static const rfb_variant unruly = {"unruly",    "Misbehaves on request", "", params, describe, fit, transform,
                                   .cost = cost};

const rfb_plugin rfb_plugin_table = {RFB_ABI, (const rfb_variant *const[]){&unruly, NULL}};
