/* Sends each width of a pass to the cheaper way of fitting it. */
#include "common/error.h"
#include "learners/ridge/tuning.h"

#include <cblas.h>
#include <math.h>

static void restore_units(ridge_model *model, double unit)
{
    for (size_t row = 0; model->solved && row < model->weights.rows; row++) {
        cblas_dscal((int)model->weights.cols, unit, rfb_matrix_row(model->weights, row), 1);
        model->intercepts[row] *= unit;
    }
}

ridge_model *ridge_fit(const sweep_pass *pass, const rfb_map *map, const side_job *meanwhile, GError **error)
{
    size_t narrow = 0;
    while (narrow < pass->width_count && pass->widths[narrow] <= pass->stage->targets.rows)
        narrow++;
    ridge_model *models = g_new0(ridge_model, pass->width_count);
    if (narrow == 0 && meanwhile)
        meanwhile->run(meanwhile->context);
    if ((narrow == 0 || ridge_fit_narrow(pass, map, narrow, meanwhile, models)) &&
        (narrow == pass->width_count || ridge_fit_wide(pass, map, narrow, models))) {
        for (size_t i = 0; i < pass->width_count; i++)
            restore_units(&models[i], pass->stage->target_unit);
        return models;
    }
    ridge_models_free(models, pass->width_count);
    input_error(error, FEATURES_NOT_FINITE);
    return NULL;
}

ridge_model ridge_model_new(size_t rows, size_t width)
{
    return (ridge_model){
        .lambda = NAN,
        .validation_mse = NAN,
        .weights = rfb_matrix_of(g_new0(double, rows *width), rows, width, RFB_FLOAT64),
        .intercepts = g_new0(double, rows),
    };
}

void ridge_model_clear(ridge_model *model)
{
    g_clear_pointer(&model->weights.data, g_free);
    g_clear_pointer(&model->intercepts, g_free);
}

void ridge_models_free(ridge_model *models, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ridge_model_clear(&models[i]);
    g_free(models);
}

memory_need ridge_memory(const sweep_stage *stage, size_t width)
{
    const sweep_config *config = stage->config;
    double outputs = (double)stage->targets.cols, size = (double)width + outputs + 16, gram = 8 * size * size;
    double stacked = outputs * (double)config->ridge.lambda_count;
    double weights = 16 * stacked * size * (double)config->width_count,
           scores = 16 * stacked * (double)pass_block_rows(width);
    double converted = 4 * size * (double)pass_block_rows(width); /* float32 features beside their float64 copy */
    /* Two sets of sums, a chunk's partial sums and the system being solved. */
    return memory_need_of(0, 4 * gram + weights + scores + converted, MAX(gram, scores) + converted);
}
