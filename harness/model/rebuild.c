#include "common/error.h"
#include "config/value.h"
#include "model/contents.h"
#include "model/probe.h"
#include "plugins/sampler.h"

#include <string.h>

/* A sampler's frequencies are in the file, so its command is not needed again. */
static const rfb_variant *find_variant(saved_model *model, const model_header *header, const variant_registry *registry,
                                       GError **error)
{
    if (g_str_equal(header->origin, "sampler"))
        return model->sampler = sampler_variant_new(header->variant);
    const variant_entry *entry = variant_registry_find(registry, header->variant);
    if (entry && entry->origin != ORIGIN_SAMPLER)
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
        .targets = rfb_view_of(NULL, (size_t)header->fit_rows, model->ridge.weights.rows, RFB_FLOAT64),
    };
    if (!model->kernel ||
        rfb_settings_parse(variant->params, header->variant_settings, &problem->settings, &cause) != RFB_OK)
        return refuse_map(header, cause.message, error);
    return (problem->train.centre && text_to_whole(header->seed, &problem->seed) &&
            text_to_whole(header->split, &problem->split)) ||
           model_damaged(error, "its centre, seed or split is missing");
}

static bool restore_arrays(const model_archive *archive, rfb_map *map)
{
    const char *name;
    rfb_view stored;
    for (size_t i = 0; (stored = model_archive_array_at(archive, i, &name)).data; i++) {
        if (!g_str_has_prefix(name, MODEL_MAP_PREFIX))
            continue;
        rfb_matrix array =
            rfb_map_add_array(map, name + strlen(MODEL_MAP_PREFIX), stored.rows, stored.cols, stored.precision);
        if (!array.data)
            return false;
        /* As bytes, since a plugin may keep indices in an array. */
        for (size_t row = 0; stored.cols && row < stored.rows; row++)
            memcpy(rfb_matrix_block(array, row, 0, 1, array.cols).data,
                   rfb_view_block(stored, row, 0, 1, stored.cols).data,
                   stored.cols * rfb_element_size(stored.precision));
    }
    return !rfb_map_array(map, RFB_MIXING_ARRAY).data;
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
    model->map = (needs_arrays ? rfb_map_blank : rfb_map_fit)(variant, &as_fitted, &cause);
    if (!model->map)
        return refuse_map(header, cause.message, error);
    if (needs_arrays && !restore_arrays(model->archive, model->map))
        return refuse_map(header, "it keeps other arrays", error);
    if (needs_arrays && rfb_map_check_arrays(model->map, &cause) != RFB_OK)
        return refuse_map(header, cause.message, error);

    const double *expected = model_numbers(model, "probes", PROBE_POINTS, PROBE_SUMS);
    map_probe probe = probe_map(model->map, (size_t)header->width, problem->train.centre);
    return (expected && probe_matches(&probe, expected, problem->precision)) ||
           refuse_map(header, "its probe features differ, so predictions would be wrong", error);
}

bool model_rebuild_map(saved_model *model, const model_header *header, const variant_registry *registry,
                       size_t memory_limit, GError **error)
{
    const rfb_variant *variant = find_variant(model, header, registry, error);
    rfb_problem problem;
    return variant && read_problem(model, header, variant, &problem, error) &&
           rebuild_map(model, header, variant, &problem, memory_limit, error);
}
