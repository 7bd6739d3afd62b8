#include "learners/tuner.h"

#include <math.h>
#include <rffbench/linalg.h>

char *lacks_validation_rows(const option_set *options, const char *key)
{
    size_t count;
    option_list(options, key, &count);
    if (option_number(options, VALIDATION_FRACTION) > 0 || !isnan(option_number(options, FOLDS)) || count == 1)
        return NULL;
    return g_strdup_printf("validation_fraction is 0, so nothing can choose among %zu lambdas; give one lambda", count);
}

static fold_layout lay_out_folds(const sweep_stage *stage, unsigned traits)
{
    size_t rows = stage->targets.rows;
    double folds = option_number(stage->options, FOLDS);
    if (isnan(folds) || rows < 2 || (traits & RFB_USES_TARGETS))
        return (fold_layout){stage->fit_rows, stage->fit_rows < rows};
    return (fold_layout){0, MIN((size_t)folds, rows)};
}

fold_layout folds_of(const sweep_stage *stage, const rfb_map *map)
{
    return lay_out_folds(stage, map ? rfb_map_description(map)->traits : 0);
}

fold_layout folds_of_pass(const sweep_pass *pass)
{
    if (isnan(option_number(pass->stage->options, FOLDS)))
        return lay_out_folds(pass->stage, 0);
    rfb_problem problem = pass_problem(pass, pass_width(pass));
    return lay_out_folds(pass->stage, rfb_describe(pass->variant, &problem).traits);
}

/* The first folds take the rows that are left over, as in scikit-learn's KFold. */
held_out_rows fold_rows(const sweep_stage *stage, fold_layout folds, size_t fold)
{
    size_t least = (stage->targets.rows - folds.first) / folds.count;
    size_t spare = (stage->targets.rows - folds.first) % folds.count;
    size_t first = folds.first + fold * least + MIN(fold, spare), rows = least + (fold < spare);
    rfb_view x = stage->split->x_train;
    return (held_out_rows){fold, first, rfb_view_block(x, first, 0, rows, x.cols),
                           rfb_view_block(stage->targets, first, 0, rows, stage->targets.cols)};
}

owned_matrix rows_outside(rfb_view rows, const held_out_rows *held_out)
{
    size_t before = held_out->first, end = before + held_out->x.rows, after = rows.rows - end;
    owned_matrix copy = owned_matrix_new(before + after, rows.cols);
    rfb_copy_scaled(rfb_view_block(rows, 0, 0, before, rows.cols), 1, rfb_matrix_block(copy, 0, 0, before, rows.cols));
    rfb_copy_scaled(rfb_view_block(rows, end, 0, after, rows.cols), 1,
                    rfb_matrix_block(copy, before, 0, after, rows.cols));
    return copy;
}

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

void tune(const sweep_stage *stage, const rfb_map *map, tuning job, lambda_choice *choices)
{
    fold_layout folds = folds_of(stage, map);
    size_t count = job.problem_count * job.lambda_count;
    g_autofree double *losses = g_new0(double, count);
    for (size_t fold = 0; fold < folds.count; fold++) {
        held_out_rows held_out = fold_rows(stage, folds, fold);
        g_autofree double *fold_losses = g_new0(double, count);
        job.validate(job.context, &held_out, fold_losses);
        for (size_t i = 0; i < count; i++)
            losses[i] += fold_losses[i];
    }
    for (size_t i = 0; i < count && folds.count > 0; i++)
        losses[i] /= (double)((stage->targets.rows - folds.first) * stage->targets.cols);
    for (size_t i = 0; i < job.problem_count; i++) {
        choices[i] = refit_best(&job, i, losses + i * job.lambda_count);
        if (folds.count == 0)
            choices[i].validation_loss = NAN;
    }
}
