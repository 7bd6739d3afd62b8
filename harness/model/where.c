#include "model/where.h"
#include "common/error.h"
#include "common/number.h"
#include "common/params.h"

#include <inttypes.h>
#include <string.h>

/* Each axis of a sweep is seen as a list of values, so that one loop can search them all. */
typedef enum { DATASET, KERNEL, VARIANT, SPLIT, PRECISION, WIDTH, SEED, AXIS_COUNT } axis_id;

/* One value of an axis. */
typedef struct {
    const char *name; /* NULL for a number */
    uint64_t number;
    const char *params;
    const rfb_param *declared;
} axis_value;

typedef struct {
    const sweep_config *config;
    const dataset_choice *dataset;
    const width_grid *widths;
} sweep_axes;

static size_t sweep_axis_length(const sweep_axes *axes, axis_id axis)
{
    const sweep_config *config = axes->config;
    const size_t lengths[AXIS_COUNT] = {
        [DATASET] = config->dataset_count,     [KERNEL] = config->kernel_count,
        [VARIANT] = config->variant_count,     [SPLIT] = axes->dataset ? axes->dataset->split_count : 0,
        [PRECISION] = config->precision_count, [WIDTH] = axes->widths ? axes->widths->count : 0,
        [SEED] = config->seed_count,
    };
    return lengths[axis];
}

static axis_value sweep_axis_at(const sweep_axes *axes, axis_id axis, size_t i)
{
    const sweep_config *config = axes->config;
    switch (axis) {
    case DATASET:
        return (axis_value){config->datasets[i].name, 0, config->datasets[i].params, NULL};
    case KERNEL:
        return (axis_value){config->kernels[i].type->name, 0, config->kernels[i].params,
                            config->kernels[i].type->params};
    case VARIANT: {
        const rfb_variant *variant = config->variants[i].entry->variant;
        return (axis_value){variant->name, 0, config->variants[i].params, variant->params};
    }
    case SPLIT:
        return (axis_value){NULL, axes->dataset->splits[i], "", NULL};
    case PRECISION:
        return (axis_value){rfb_precision_name(config->precisions[i]), 0, "", NULL};
    case WIDTH:
        return (axis_value){NULL, axes->widths->values[i], "", NULL};
    default:
        return (axis_value){NULL, config->seeds[i], "", NULL};
    }
}

/* A parameter as the config gives it, or else its default; NULL where there is neither. */
static const char *axis_value_param(axis_value value, const char *key)
{
    const char *given = params_value(value.params, key);
    for (const rfb_param *param = value.declared; !given && param && param->name; param++)
        if (g_str_equal(param->name, key))
            return param->default_value;
    return given;
}

static bool sweep_axis_has_param(const sweep_config *config, axis_id axis, const char *key)
{
    const sweep_axes axes = {config};
    for (size_t i = 0; axis <= VARIANT && i < sweep_axis_length(&axes, axis); i++)
        if (axis_value_param(sweep_axis_at(&axes, axis, i), key))
            return true;
    return false;
}

enum { AXES_WITH_PARAMS = 3, MOST_SHOWN = 6 };

/* Each axis's name, and then the params of those that have them. */
static const char *const COLUMNS[] = {"dataset", "kernel",         "variant",       "split",          "precision", "D",
                                      "seed",    "dataset_params", "kernel_params", "variant_params", NULL};

/* Its texts are interned. */
typedef struct {
    size_t column;     /* in COLUMNS */
    const char *param; /* if not NULL, one parameter of that axis */
    const char *value;
} condition;

/* A parameter may be written `variant.lambda`, and must be where two axes share its name. */
static bool resolve_key(const sweep_config *config, const char *key, condition *out, GError **error)
{
    for (out->column = 0; COLUMNS[out->column]; out->column++)
        if (g_str_equal(key, COLUMNS[out->column]))
            return true;
    for (axis_id axis = 0; axis < (axis_id)AXES_WITH_PARAMS; axis++) {
        size_t length = strlen(COLUMNS[axis]);
        const char *param = g_str_has_prefix(key, COLUMNS[axis]) && key[length] == '.' ? key + length + 1 : key;
        if (!sweep_axis_has_param(config, axis, param))
            continue;
        if (out->param)
            return input_error(error, "--where: \"%s\" is ambiguous; write %s.%s or %s.%s", key, COLUMNS[out->column],
                               key, COLUMNS[axis], key);
        out->column = axis;
        out->param = intern_text(param);
    }
    g_autofree char *suggestion = suggest_name(key, COLUMNS);
    return out->param ||
           input_error(error, "--where: \"%s\" is neither a column that names a row nor a parameter in this config%s",
                       key, suggestion);
}

GArray *where_parse(const char *text, const sweep_config *config, GError **error)
{
    g_autoptr(GArray) where = g_array_new(false, true, sizeof(condition));
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    /* Values may hold commas, as lists do; only one before `key=` starts a condition. */
    g_auto(GStrv) parts = g_regex_split_simple(",(?=\\s*[\\w.-]+\\s*=)", valid, 0, 0);
    for (size_t i = 0; parts[i]; i++) {
        const char *value = NULL, *key = params_split(parts[i], &value);
        if (!key) {
            input_error(error, "--where takes key=value,key=value, not \"%s\"", parts[i]);
            return NULL;
        }
        g_autofree char *bare_key = g_strstrip(g_strdup(key)), *bare_value = g_strstrip(g_strdup(value));
        condition added = {.value = intern_text(bare_value)};
        if (!resolve_key(config, bare_key, &added, error))
            return NULL;
        g_array_append_val(where, added);
    }
    return g_steal_pointer(&where);
}

static bool holds(const condition *test, axis_value value)
{
    uint64_t number;
    if (test->column >= AXIS_COUNT)
        return g_str_equal(test->value, value.params);
    if (!test->param)
        return value.name ? g_str_equal(test->value, value.name)
                          : text_to_whole(test->value, &number) && number == value.number;
    const char *text = axis_value_param(value, test->param);
    g_autofree char *have = text ? text_canonical(text) : NULL, *wanted = text_canonical(test->value);
    return g_strcmp0(have, wanted) == 0;
}

static bool matches(const GArray *where, axis_id axis, axis_value value)
{
    for (size_t i = 0; i < where->len; i++) {
        const condition *test = &g_array_index(where, condition, i);
        if (test->column % AXIS_COUNT == axis && !holds(test, value))
            return false;
    }
    return true;
}

static void append_example(GString *list, size_t index, axis_value value)
{
    if (index > MOST_SHOWN)
        return;
    g_string_append(list, index ? ", " : "");
    g_autofree char *label =
        value.name ? params_verbatim_label(value.name, value.params) : g_strdup_printf("%" PRIu64, value.number);
    g_string_append(list, index == MOST_SHOWN ? "..." : label);
}

static bool find_one(const GArray *where, const sweep_axes *axes, axis_id axis, size_t *index, GError **error)
{
    g_autoptr(GString) all = g_string_new(NULL);
    g_autoptr(GString) matching = g_string_new(NULL);
    size_t count = 0;
    for (size_t i = 0; i < sweep_axis_length(axes, axis); i++) {
        axis_value value = sweep_axis_at(axes, axis, i);
        append_example(all, i, value);
        if (matches(where, axis, value)) {
            append_example(matching, count++, value);
            *index = i;
        }
    }
    if (count == 0)
        return input_error(error, "--where matches no row: for %s the config has %s", COLUMNS[axis], all->str);
    return count == 1 ||
           input_error(error, "--where matches several rows: %s may be %s; add %s=VALUE%s", COLUMNS[axis],
                       matching->str, COLUMNS[axis], axis < (axis_id)AXES_WITH_PARAMS ? " or a parameter" : "");
}

const dataset_choice *where_find_dataset(const GArray *where, const sweep_config *config, GError **error)
{
    size_t index = 0;
    return find_one(where, &(sweep_axes){config}, DATASET, &index, error) ? &config->datasets[index] : NULL;
}

bool where_find_row(const GArray *where, const sweep_config *config, const dataset_choice *choice,
                    const width_grid *widths, grid_index *index, GError **error)
{
    const sweep_axes axes = {config, choice, widths};
    return find_one(where, &axes, SPLIT, &index->split, error) &&
           find_one(where, &axes, KERNEL, &index->kernel, error) &&
           find_one(where, &axes, VARIANT, &index->variant, error) &&
           find_one(where, &axes, PRECISION, &index->precision, error) &&
           find_one(where, &axes, WIDTH, &index->width, error) && find_one(where, &axes, SEED, &index->seed, error);
}
