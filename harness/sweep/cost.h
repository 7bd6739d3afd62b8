/* Work in floating-point operations, by fixed formulas, so that every machine orders and shares a sweep alike. */
#ifndef SWEEP_COST_H
#define SWEEP_COST_H

#include "measure/pass.h"

/* As pass_cost, with the repetitions of a pass that is timed. */
double cost_of_pass(const sweep_pass *pass);
/* What a stage's passes share, which the first of them computes. */
double cost_of_stage(const sweep_stage *stage);

#endif
