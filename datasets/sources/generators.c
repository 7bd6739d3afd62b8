#include "datasets/sources/generators.h"
#include "common/error.h"
#include "datasets/prepare/source.h"

#include <math.h>

const generator *generator_find(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (const dataset_listing *listing; (listing = dataset_generator_at(names->len));) {
        if (g_str_equal(name, listing->name))
            return (const generator *)listing;
        g_ptr_array_add(names, (char *)listing->name);
    }
    g_autofree char *suggestion = suggest_name(name, (const char *const *)names->pdata);
    input_error(error, "unknown generator \"%s\"%s", name, suggestion);
    return NULL;
}

/* All but `rows`. */
static generator_settings settings_of(const dataset_spec *spec)
{
    const generator *maker = spec->generator;
    double half_width = spec_number(spec, KEY_HALF_WIDTH, 0);
    return (generator_settings){
        .n = (size_t)spec_number(spec, KEY_N, (double)maker->listing.rows),
        .dim = (size_t)spec_number(spec, KEY_D, (double)maker->listing.dim),
        .low = half_width > 0 ? -half_width : spec_number(spec, KEY_LOW, maker->defaults.low),
        .high = half_width > 0 ? half_width : spec_number(spec, KEY_HIGH, maker->defaults.high),
        .deviation = spec_number(spec, KEY_DEVIATION, maker->defaults.deviation),
        .noise = spec_number(spec, KEY_NOISE, maker->defaults.noise),
        .weight = spec_number(spec, KEY_WEIGHT, maker->defaults.weight),
    };
}

bool generator_finish(dataset_spec *spec, GError **error)
{
    const generator *maker = spec->generator;
    const dataset_listing *listing = &maker->listing;
    generator_settings settings = settings_of(spec);
    for (spec_key key = KEY_D; key < KEY_SEED; key++)
        if (spec->values[key] && !(maker->keys >> key & 1) && !(key == KEY_D && settings.dim == listing->dim))
            return input_error(error, "the generator %s does not take `%s`; it makes %s", listing->name,
                               dataset_key_at(key)->name, listing->summary);
    if (spec->values[KEY_HALF_WIDTH] && (spec->values[KEY_LOW] || spec->values[KEY_HIGH]))
        return input_error(error, "give `half_width`, or `low` and `high`, but not both");
    if (maker->keys >> KEY_LOW & 1 && settings.low >= settings.high)
        return input_error(error, "`low` (%g) must be below `high` (%g)", settings.low, settings.high);
    if (settings.dim < maker->least_dim || settings.dim > MOST_COLUMNS)
        return input_error(error, "%s takes `d` from %zu to the limit of %d", listing->name, MAX(maker->least_dim, 1),
                           MOST_COLUMNS);
    if (spec->values[KEY_TASK] && !spec_is(spec, KEY_TASK, dataset_task_name(listing->task)))
        return input_error(error, "the generator %s has no targets for %s; remove `task`", listing->name,
                           spec_text(spec, KEY_TASK));
    spec_default(spec, KEY_SCALING, maker->is_unscaled ? "none" : NULL);
    return true;
}

static bool make_part(const dataset_spec *spec, const generator_settings *settings, bool others, dataset_source *source,
                      source_part *part, GError **error)
{
    const generator *maker = spec->generator;
    uint64_t seed = (uint64_t)spec_number(spec, KEY_SEED, 0);
    rfb_rng points = rfb_rng_stream(seed, 0, maker->listing.name, others ? "other points" : "points");
    rfb_rng noise = rfb_rng_stream(seed, 0, maker->listing.name, others ? "other noise" : "noise");
    part->plan = row_plan_new(&source->layout, NULL);
    part->targets = maker->target ? g_array_new(false, false, sizeof(double)) : NULL;
    part->truth = maker->listing.task == TASK_REGRESSION ? g_new(double, settings->rows) : NULL;

    g_autofree double *x = g_new(double, settings->dim);
    for (size_t row = 0; row < settings->rows; row++) {
        (others ? maker->draw_others : maker->draw)(settings, row, &points, x);
        if (!row_table_add(&part->table, (raw_row){x, settings->dim}))
            return input_error(error, "%s: there is no memory for the points; lower `n`", spec->name);
        if (!maker->target)
            continue;
        double target = maker->target(settings, row, x);
        if (!isfinite(target))
            return input_error(error, "%s: the function overflows at %g; narrow the interval", spec->name, x[0]);
        if (part->truth) {
            part->truth[row] = target;
            target += settings->noise * rfb_rng_normal(&noise);
        }
        g_array_append_val(part->targets, target);
    }
    return true;
}

static void describe(const dataset_spec *spec, const generator_settings *settings, dataset *data)
{
    const generator *maker = spec->generator;
    dataset_source *source = data->source;
    g_autofree char *fingerprint = dataset_spec_fingerprint(spec);
    data->digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, fingerprint, -1);
    data->task = maker->listing.task;
    source->noise_deviation = settings->noise;
    source->layout = layout_new(settings->dim + (maker->target != NULL));
    g_string_append_printf(source->notes, "; from the generator %s", maker->listing.name);
    if (maker->target) {
        source->layout.target = settings->dim;
        data->target = g_strdup("y");
    }
    if (data->task == TASK_CLASSIFICATION) {
        data->class_count = 2;
        data->class_names = g_strdupv((char *[]){"0", "1", NULL});
    }
}

bool generator_run(const dataset_spec *spec, size_t memory_limit, dataset *data, GError **error)
{
    const generator *maker = spec->generator;
    generator_settings settings = settings_of(spec);
    bool has_others = !dataset_spec_can_split(spec);
    double rows = pow((double)settings.n, maker->is_lattice ? (double)settings.dim : 1);
    if (rows > G_MAXINT)
        return input_error(error, "%s: %g points are past the limit of %d; lower `n`%s", spec->name, rows, G_MAXINT,
                           maker->is_lattice ? ", which counts the points of a side" : "");
    double needed = 2 * rows * (double)settings.dim * sizeof(double) * (has_others ? 2 : 1);
    if (needed > (double)memory_limit)
        return source_too_large(spec->name, needed, memory_limit, error);
    settings.rows = (size_t)rows;
    describe(spec, &settings, data);

    source_part *parts = data->source->parts;
    bool tests_on_first = has_others && !maker->target;
    return make_part(spec, &settings, tests_on_first, data->source, &parts[PART_MAIN], error) &&
           (!has_others || make_part(spec, &settings, !tests_on_first, data->source, &parts[PART_TEST], error));
}
