/* Loads a model: reads its archive, and has the library rebuild its map. */
#include "common/error.h"
#include "common/number.h"
#include "model/model.h"
#include "plugins/sampler.h"

#include <rffbench/saving.h>
#include <string.h>

/* The header's fields that prediction needs. */
typedef struct {
    const char *version, *kernel, *kernel_settings, *variant, *variant_settings, *origin, *precision, *seed, *split;
    double sigma;
    int dim, width, map_width, map_stored;
    json_int_t train_rows, fit_rows;
    json_t *classes;
} model_header;

static bool model_damaged(GError **error, const char *part)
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
    const char *learner_name = json_string_value(json_object_get(model->archive->header, "learner"));
    model->learner = learner_name ? learner_named(learner_name) : &ridge_learner;
    if (!model->learner)
        return input_error(error, "the model needs the learner \"%s\"; use the rffbench that fitted it (version %s)",
                           learner_name, header->version);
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

/* NULL unless the array is float64 and has this shape. */
static double *model_numbers(const saved_model *model, const char *name, size_t rows, size_t cols)
{
    rfb_view array = model_archive_array(model->archive, name);
    return array.precision == RFB_FLOAT64 && array.rows == rows && array.cols == cols ? (double *)array.data : NULL;
}

static bool read_coefficients(saved_model *model, size_t width, GError **error)
{
    size_t outputs = MAX(model->class_count, 1);
    model->offset = model_numbers(model, "offset", 1, model->dim);
    model->divisor = model_numbers(model, "divisor", 1, model->dim);
    model->linear = (linear_model){
        .weights = rfb_matrix_of(model_numbers(model, "weights", outputs, width), outputs, width, RFB_FLOAT64),
        .intercepts = model_numbers(model, "intercepts", 1, outputs),
    };
    return (model->offset && model->divisor && model->linear.weights.data && model->linear.intercepts) ||
           model_damaged(error, "its scaling or coefficients are missing");
}

/* A sampler's frequencies are in the file, so its command is not needed again. */
static const rfb_variant *find_variant(saved_model *model, const model_header *header, const variant_registry *registry,
                                       GError **error)
{
    if (g_str_equal(header->origin, "sampler"))
        return model->sampler = sampler_variant_new(header->variant);
    const variant_entry *entry = variant_registry_find(registry, header->variant);
    if (entry && entry->origin != ORIGIN_SAMPLER && !entry->python)
        return entry->variant;
    input_error(error, "the model needs the variant \"%s\"; %s", header->variant,
                g_str_equal(header->origin, "plugin") ? "add the --plugin FILE.so that it was fitted with"
                                                      : "use the rffbench that fitted it, or a newer one");
    return NULL;
}

static bool refuse_map(const model_header *header, const char *reason, GError **error)
{
    return input_error(error,
                       "this build cannot rebuild the model's %s map: %s; fit it again, or use the %s that made it "
                       "(version %s)",
                       header->variant, reason,
                       g_str_equal(header->origin, "plugin") ? "plugin and rffbench" : "rffbench", header->version);
}

static bool read_problem(saved_model *model, const model_header *header, const rfb_variant *variant,
                         rfb_problem *problem, GError **error)
{
    rfb_error cause;
    model->kernel = rfb_kernel_by_name(header->kernel, header->sigma, header->kernel_settings, &cause);
    *problem = (rfb_problem){
        .kernel = model->kernel,
        .dim = model->dim,
        .width = (size_t)header->map_width,
        .precision = g_str_equal(header->precision, rfb_precision_name(RFB_FLOAT32)) ? RFB_FLOAT32 : RFB_FLOAT64,
        .train = {rfb_view_of(NULL, (size_t)header->train_rows, model->dim, RFB_FLOAT64),
                  model_numbers(model, "centre", 1, model->dim), model_numbers(model, "column_sigmas", 1, model->dim)},
        .targets = rfb_view_of(NULL, (size_t)header->fit_rows, model->linear.weights.rows, RFB_FLOAT64),
    };
    if (!model->kernel ||
        rfb_settings_parse(variant->params, header->variant_settings, &problem->settings, &cause) != RFB_OK)
        return refuse_map(header, cause.message, error);
    return (problem->train.centre && text_to_whole(header->seed, &problem->seed) &&
            text_to_whole(header->split, &problem->split)) ||
           model_damaged(error, "its centre, seed or split is missing");
}

static GArray *stored_arrays(const model_archive *archive)
{
    GArray *arrays = g_array_new(false, false, sizeof(rfb_named_array));
    for (size_t i = 0; i < archive->arrays->len; i++) {
        rfb_named_array array = g_array_index(archive->arrays, rfb_named_array, i);
        if (g_str_has_prefix(array.name, MODEL_MAP_PREFIX))
            g_array_append_vals(arrays, &(rfb_named_array){array.name + strlen(MODEL_MAP_PREFIX), array.values}, 1);
    }
    return arrays;
}

/* Version 0.1.0 did not say whether a map centres its rows, and did not centre those of `positive`. */
static bool was_centred(const saved_model *model, const rfb_variant *variant)
{
    const json_t *centred = json_object_get(model->archive->header, "map_centred");
    return centred ? json_is_true(centred) : variant != rfb_variant_find("positive");
}

static bool rebuild_map(saved_model *model, const model_header *header, const rfb_variant *variant,
                        const rfb_problem *problem, size_t memory_limit, GError **error)
{
    rfb_description description = rfb_describe(variant, problem);
    if (*description.declined)
        return refuse_map(header, description.declined, error);
    bool needs_arrays = model->sampler || (description.traits & (RFB_USES_DATA | RFB_USES_TARGETS));
    if (needs_arrays != (header->map_stored != 0))
        return refuse_map(header, "its use of the data has changed", error);
    double bytes = (double)description.scratch_bytes +
                   (double)pass_block_rows(problem->width) *
                       ((double)description.scratch_bytes_per_row + 8.0 * (double)problem->width) +
                   (needs_arrays ? 0 : (double)description.map_bytes + (double)description.fit_bytes);
    if (bytes > (double)memory_limit)
        return input_error(error, "the model needs about %.3g GB of memory, and %.3g GB is available", bytes / 1e9,
                           (double)memory_limit / 1e9);

    rfb_error cause;
    rfb_problem as_fitted = *problem;
    if (!was_centred(model, variant))
        as_fitted.train.centre = NULL;
    g_autoptr(GArray) arrays = stored_arrays(model->archive);
    rfb_saved_map saved = {
        .is_stored = needs_arrays,
        .arrays = (const rfb_named_array *)arrays->data,
        .array_count = arrays->len,
        .probe_width = (size_t)header->width,
        .probe_centre = problem->train.centre,
        .probe_sums = model_numbers(model, "probes", RFB_PROBE_POINTS, RFB_PROBE_SUMS),
    };
    /* The weights already hold a stored map's mixing matrix. */
    if (needs_arrays && model_archive_array(model->archive, MODEL_MAP_PREFIX RFB_MIXING_ARRAY).data)
        return refuse_map(header, "it keeps other arrays", error);
    model->map = rfb_map_restore(variant, &as_fitted, &saved, &cause);
    return model->map || refuse_map(header, cause.message, error);
}

saved_model *model_parse(const void *bytes, size_t length, const variant_registry *registry, size_t memory_limit,
                         GError **error)
{
    g_autoptr(saved_model) model = g_new0(saved_model, 1);
    model_header header;
    model->archive = model_archive_decode(bytes, length, error);
    if (!model->archive || !read_header(model, &header, error) ||
        !read_coefficients(model, (size_t)header.width, error))
        return NULL;
    const rfb_variant *variant = find_variant(model, &header, registry, error);
    rfb_problem problem;
    if (!variant || !read_problem(model, &header, variant, &problem, error) ||
        !rebuild_map(model, &header, variant, &problem, memory_limit, error))
        return NULL;
    return g_steal_pointer(&model);
}

saved_model *model_load(const char *path, const variant_registry *registry, size_t memory_limit, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        input_error(error, "%s: %s; `rffbench fit` makes a model", path,
                    g_file_test(path, G_FILE_TEST_EXISTS) ? "this is not a plain file" : "there is no such file");
        return NULL;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, error);
    if (!file)
        return NULL;
    saved_model *model =
        model_parse(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), registry, memory_limit, error);
    if (!model)
        g_prefix_error(error, "%s: ", path);
    return model;
}

void model_free(saved_model *model)
{
    g_clear_pointer(&model->map, rfb_map_free);
    g_clear_pointer(&model->kernel, rfb_kernel_free);
    g_free((void *)model->sampler);
    g_clear_pointer(&model->archive, model_archive_free);
    g_free((void *)model->class_names);
    g_free(model);
}
