#include "common/buffer.h"
#include "common/error.h"
#include "datasets/datasets.h"
#include "model/model.h"

#include <rffbench/saving.h>

static json_t *settings_text(const rfb_param *params, const rfb_settings *settings)
{
    g_autofree char *text = rfb_settings_text(params, settings);
    return json_string(text);
}

static json_t *make_header(const sweep_row *row, const rfb_map *map, double lambda)
{
    const variant_choice *variant = row->entrant.variant;
    const rfb_kernel *kernel = row->stage->kernel;
    g_autofree char *columns = data_split_describe(row->split);
    json_t *header = sweep_row_json(row);
    json_object_set_new(header, "version", json_string(RFFBENCH_VERSION));
    /* A model that names no learner is ridge's. */
    if (row->learner != &ridge_learner)
        json_object_set_new(header, "learner", json_string(row->learner->name));
    g_autofree char *lambda_key = g_strconcat(row->learner->name, "_lambda", NULL);
    json_object_set_new(header, lambda_key, json_real(lambda));
    json_object_set_new(header, "kernel_settings", settings_text(kernel->type->params, &kernel->settings));
    json_object_set_new(header, "variant_settings", settings_text(variant->entry->variant->params, &variant->settings));
    json_object_set_new(header, "origin", json_string(variant_origin_name(variant->entry->origin)));
    json_object_set_new(header, "map_width", json_integer((json_int_t)rfb_map_problem(map)->width));
    json_object_set_new(header, "map_stored", json_boolean(rfb_map_must_store_arrays(row->map)));
    json_object_set_new(header, "map_centred", json_boolean(rfb_map_problem(map)->train.centre != NULL));
    json_object_set_new(header, "n_fit", json_integer((json_int_t)row->stage->fit_rows));
    json_object_set_new(header, "columns", json_string(columns));
    return header;
}

static bool add_vector(model_archive *archive, const char *name, const double *values, size_t count, GError **error)
{
    return !values || model_archive_add(archive, name, rfb_view_of(values, 1, count, RFB_FLOAT64), error);
}

/* A stored map's mixing matrix goes into the weights, which spares the file D x D numbers. */
static bool add_weights(model_archive *archive, const sweep_row *row, rfb_matrix weights, GError **error)
{
    rfb_view mixing = rfb_map_array(row->map, RFB_MIXING_ARRAY);
    if (!mixing.data || !rfb_map_must_store_arrays(row->map))
        return model_archive_add(archive, "weights", rfb_as_view(weights), error);
    g_auto(owned_matrix) folded = linear_model_fold(row->map, rfb_as_view(weights), 1);
    return model_archive_add(archive, "weights", rfb_as_view(folded), error);
}

static bool add_map(model_archive *archive, const rfb_map *map, GError **error)
{
    rfb_error cause;
    if (rfb_map_check_storable(map, &cause) != RFB_OK)
        return input_error(error, "the map cannot be saved: %s", cause.message);
    const char *name;
    rfb_view array;
    for (size_t i = 0; (array = rfb_map_array_at(map, i, &name)).data; i++) {
        g_autofree char *stored_name = g_strconcat(MODEL_MAP_PREFIX, name, NULL);
        if (!g_str_equal(name, RFB_MIXING_ARRAY) && !model_archive_add(archive, stored_name, array, error))
            return false;
    }
    return true;
}

/* A nested pass fits at the sweep's largest D. This is the same map at the row's own, or NULL. */
static rfb_map *fit_narrow(const sweep_row *row, const rfb_probe *wide)
{
    if (pass_width(&row->pass) == row->width)
        return NULL;
    sweep_pass alone = row->pass;
    alone.widths = &row->width;
    alone.width_count = 1;
    g_autoptr(rfb_map) map = pass_fit(&alone, NULL);
    if (!map)
        return NULL;
    rfb_probe narrow;
    bool matches = rfb_map_probe(map, row->width, row->stage->centre, &narrow, NULL) == RFB_OK &&
                   rfb_probe_matches(wide, narrow.sums, rfb_map_problem(map)->precision);
    return matches ? g_steal_pointer(&map) : NULL;
}

GBytes *model_encode(const sweep_row *row, const linear_model *model, double lambda, GError **error)
{
    const sweep_stage *stage = row->stage;
    rfb_probe probe;
    rfb_error cause;
    if (rfb_map_probe(row->map, row->width, stage->centre, &probe, &cause) != RFB_OK) {
        input_error(error, "the map cannot be saved: %s", cause.message);
        return NULL;
    }
    g_autoptr(rfb_map) narrow = fit_narrow(row, &probe);
    const rfb_map *map = narrow ? narrow : row->map;

    g_autoptr(model_archive) archive = model_archive_new(make_header(row, map, lambda));
    size_t dim = row->data->dim;
    bool added = add_vector(archive, "offset", row->split->offset, dim, error) &&
                 add_vector(archive, "divisor", row->split->divisor, dim, error) &&
                 add_vector(archive, "centre", stage->centre, dim, error) &&
                 add_vector(archive, "column_sigmas", stage->kernel_choice->column_sigmas, dim, error) &&
                 add_vector(archive, "intercepts", model->intercepts, model->weights.rows, error) &&
                 add_weights(archive, row, model->weights, error) &&
                 model_archive_add(archive, "probes",
                                   rfb_view_of(probe.sums, RFB_PROBE_POINTS, RFB_PROBE_SUMS, RFB_FLOAT64), error) &&
                 (!rfb_map_must_store_arrays(row->map) || add_map(archive, map, error));
    return added ? model_archive_encode(archive) : NULL;
}
