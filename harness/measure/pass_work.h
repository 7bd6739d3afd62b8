/* Work on a pass's map that several metrics may need, such as fitting a learner. It is done once per pass. */
#ifndef MEASURE_PASS_WORK_H
#define MEASURE_PASS_WORK_H

#include "measure/pass.h"

typedef struct {
    /* Refuses, before any work, a stage that it cannot serve. */
    bool (*check)(const sweep_stage *stage, GError **error);
    memory_need (*memory)(const sweep_pass *pass);
    double (*cost)(const sweep_pass *pass);
    /* `start` does the part that keeps every thread busy, and returns the result so far. `finish` does the part with
     * serial steps, so the metrics that need no such work are measured beside it. */
    void *(*start)(const sweep_pass *pass, const rfb_map *map);
    bool (*finish)(void *result, GError **error);
    void (*release)(void *result);
} pass_work;

#endif
