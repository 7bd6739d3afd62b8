#include "model/contents.h"
#include "common/error.h"

bool model_damaged(GError **error, const char *part)
{
    return input_error(error, "the model is damaged (%s); fit it again", part);
}

static bool read_header(saved_model *model, model_header *header, GError **error)
{
    json_error_t cause;
    if (json_unpack_ex(model->archive->header, &cause, 0,
                       "{s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:F, s:i, s:i, s:i, s:b, s:I, s:I, s:o, s:s}",
                       "version", &header->version, "kernel", &header->kernel, "kernel_settings",
                       &header->kernel_settings, "variant", &header->variant, "variant_settings",
                       &header->variant_settings, "origin", &header->origin, "precision", &header->precision, "seed",
                       &header->seed, "split", &header->split, "sigma", &header->sigma, "d", &header->dim, "D",
                       &header->width, "map_width", &header->map_width, "map_stored", &header->map_stored, "n_train",
                       &header->train_rows, "n_fit", &header->fit_rows, "classes", &header->classes, "columns",
                       &model->columns) != 0)
        return model_damaged(error, cause.text);
    if (header->dim < 1 || header->width < 1 || header->map_width < header->width || header->fit_rows < 1 ||
        header->train_rows < header->fit_rows)
        return model_damaged(error, "impossible sizes");
    model->dim = (size_t)header->dim;
    model->class_count = json_array_size(header->classes);
    model->class_names = g_new(const char *, model->class_count);
    for (size_t i = 0; i < model->class_count; i++) {
        model->class_names[i] = json_string_value(json_array_get(header->classes, i));
        if (!model->class_names[i])
            return model_damaged(error, "a class has no name");
    }
    return true;
}

double *model_numbers(const saved_model *model, const char *name, size_t rows, size_t cols)
{
    rfb_view array = model_archive_array(model->archive, name);
    return array.precision == RFB_FLOAT64 && array.rows == rows && array.cols == cols ? (double *)array.data : NULL;
}

static bool read_coefficients(saved_model *model, size_t width, GError **error)
{
    size_t outputs = MAX(model->class_count, 1);
    model->offset = model_numbers(model, "offset", 1, model->dim);
    model->divisor = model_numbers(model, "divisor", 1, model->dim);
    model->ridge = (ridge_model){
        .solved = true,
        .weights = rfb_matrix_of(model_numbers(model, "weights", outputs, width), outputs, width, RFB_FLOAT64),
        .intercepts = model_numbers(model, "intercepts", 1, outputs),
    };
    return (model->offset && model->divisor && model->ridge.weights.data && model->ridge.intercepts) ||
           model_damaged(error, "its scaling or coefficients are missing");
}

bool model_read_contents(saved_model *model, model_header *header, GError **error)
{
    return read_header(model, header, error) && read_coefficients(model, (size_t)header->width, error);
}
