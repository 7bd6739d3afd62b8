/* A plugin with the one flaw that FLAW names, which loading must refuse. */
#include <rffbench/rffbench.h>
#include <stdlib.h>

enum { NONE, OLD_ABI, NO_HOOK, BAD_DEFAULT, CRASH_ON_LOAD };

#ifndef FLAW
#define FLAW NONE
#endif
#define HAS_FLAW(flaw) ((1 << FLAW & 1 << (flaw)) != 0)

static const rfb_param params[] = {
    {"depth", RFB_PARAM_INTEGER, HAS_FLAW(BAD_DEFAULT) ? "11" : "1", 0, 10, .summary = "Unused"},
    {NULL},
};

__attribute__((constructor)) static void on_load(void)
{
    if (HAS_FLAW(CRASH_ON_LOAD))
        abort();
}

static rfb_description describe(const rfb_problem *problem)
{
    return rfb_decline("it takes no width, not even %zu", problem->width);
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    (void)problem, (void)context, (void)map;
    return rfb_fail(error, RFB_FAILED, "never called");
}

/* It has the example's name, for a clash of two plugins. */
static const rfb_variant variant = {
    "taylor", NULL, NULL, params, describe, HAS_FLAW(NO_HOOK) ? NULL : fit, rfb_fourier_transform};

const rfb_plugin rfb_plugin_table = {HAS_FLAW(OLD_ABI) ? 0 : RFB_ABI, (const rfb_variant *const[]){&variant, NULL}};
