#include "learners/tuner.h"

#include <math.h>

/* Lambdas whose loss is not finite are ruled out. */
static lambda_choice best_lambda(const tuning *job, const double *losses)
{
    size_t count = job->lambda_count, best = count, least = count, greatest = count;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(losses[i]))
            continue;
        if (best == count || losses[i] < losses[best])
            best = i;
        least = MIN(least, i);
        greatest = i;
    }
    if (best == count)
        return (lambda_choice){.lambda = NAN, .validation_loss = NAN};
    return (lambda_choice){true, best, job->lambdas[best], losses[best], best == least || best == greatest};
}

static lambda_choice refit_best(const tuning *job, size_t problem, double *losses)
{
    for (;;) {
        lambda_choice choice = best_lambda(job, losses);
        if (!choice.solved || job->refit(job->context, problem, choice.index))
            return choice;
        losses[choice.index] = NAN;
    }
}

void tune(const sweep_stage *stage, tuning job, lambda_choice *choices)
{
    size_t first = stage->fit_rows, rows = stage->targets.rows - first, outputs = stage->targets.cols;
    size_t count = job.problem_count * job.lambda_count;
    g_autofree double *losses = g_new0(double, count);
    if (rows > 0) {
        rfb_view x = stage->split->x_train;
        held_out_rows held_out = {first, rfb_view_block(x, first, 0, rows, x.cols),
                                  rfb_view_block(stage->targets, first, 0, rows, outputs)};
        job.validate(job.context, &held_out, losses);
        for (size_t i = 0; i < count; i++)
            losses[i] /= (double)(rows * outputs);
    }
    for (size_t i = 0; i < job.problem_count; i++) {
        choices[i] = refit_best(&job, i, losses + i * job.lambda_count);
        if (rows == 0)
            choices[i].validation_loss = NAN;
    }
}
