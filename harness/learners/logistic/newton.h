/* Minimises the logistic objective by Newton's method, with conjugate gradients for each step. */
#ifndef LEARNERS_LOGISTIC_NEWTON_H
#define LEARNERS_LOGISTIC_NEWTON_H

#include "learners/design.h"
#include "learners/linear_model.h"
#include "learners/tuner.h"

typedef struct newton_solver newton_solver;

/* For the training rows but those `held_out`, which may be NULL. It starts from the best model without features. */
newton_solver *newton_new(const sweep_stage *stage, const design_matrix *design, const held_out_rows *held_out);
void newton_free(newton_solver *solver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(newton_solver, newton_free)

/* Goes on from the current weights. False means that it did not converge in `most_steps`. */
bool newton_solve(newton_solver *solver, double lambda, size_t most_steps);
/* The summed clipped_log_loss of the rows that are held out. */
double newton_held_out_loss(const newton_solver *solver);

/* A copy of the current weights, from which a solver for more rows can start. It ignores those for fewer classes. */
owned_matrix newton_weights(const newton_solver *solver);
void newton_start_from(newton_solver *solver, rfb_view weights);
/* With a row of weights and an intercept for each class of the data set. */
linear_model newton_model(const newton_solver *solver);

/* Two classes need one weight vector, and more need one each. */
size_t newton_outputs(size_t class_count);
memory_need newton_memory(const sweep_pass *pass);
/* Of a typical solve at one width, with the features held. */
double newton_cost(const sweep_pass *pass, size_t width);

#endif
