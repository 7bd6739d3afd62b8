#include "learners/tuner.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { ROWS = 10, OUTPUTS = 2, LAMBDAS = 4 };

static const double lambdas[LAMBDAS] = {0.001, 0.01, 0.1, 1};

/* A learner whose validation losses and failed refits are given. */
typedef struct {
    double losses[LAMBDAS];
    bool refit_fails[LAMBDAS];
    size_t held_out_rows;
} script;

static void validate(void *context, const held_out_rows *held_out, double *losses)
{
    script *given = context;
    given->held_out_rows = held_out->x.rows;
    memcpy(losses, given->losses, sizeof given->losses);
}

static bool refit(void *context, G_GNUC_UNUSED size_t problem, size_t lambda)
{
    const script *given = context;
    return !given->refit_fails[lambda];
}

static lambda_choice choose(script *given, size_t fit_rows)
{
    static const double zeros[ROWS * OUTPUTS];
    data_split split = {.x_train = rfb_view_of(zeros, ROWS, 1, RFB_FLOAT64)};
    g_autoptr(option_set) options = option_set_new();
    sweep_stage stage = {.options = options,
                         .split = &split,
                         .fit_rows = fit_rows,
                         .targets = rfb_view_of(zeros, ROWS, OUTPUTS, RFB_FLOAT64)};
    lambda_choice choice;
    tune(&stage, NULL, (tuning){lambdas, LAMBDAS, 1, given, validate, refit}, &choice);
    return choice;
}

Test(tuner, the_least_lambda_of_the_least_mean_loss_wins)
{
    script given = {{24, 12, 12, 18}};
    lambda_choice choice = choose(&given, ROWS - 3);
    cr_expect_eq(given.held_out_rows, 3);
    cr_expect(choice.solved && choice.index == 1 && choice.lambda == 0.01 && !choice.at_edge);
    cr_expect_eq(choice.validation_loss, 2);
}

Test(tuner, the_edge_is_that_of_the_lambdas_that_can_be_fitted)
{
    lambda_choice choice = choose(&(script){{NAN, 1, 2, 3}}, ROWS - 3);
    cr_expect(choice.index == 1 && choice.at_edge);
}

Test(tuner, a_failed_refit_gives_way_to_the_next_best)
{
    lambda_choice choice = choose(&(script){{4, 1, 3, 2}, .refit_fails[1] = true}, ROWS - 3);
    cr_expect(choice.solved && choice.index == 3);
    choice = choose(&(script){{NAN, 1, INFINITY, NAN}, .refit_fails[1] = true}, ROWS - 3);
    cr_expect(!choice.solved && isnan(choice.lambda));
}

Test(tuner, a_stage_without_validation_rows_has_no_validation_loss)
{
    script given = {{4, 3, 2, 1}};
    lambda_choice choice = choose(&given, ROWS);
    cr_expect(choice.solved && choice.index == 0 && isnan(choice.validation_loss));
}
