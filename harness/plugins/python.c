#include "plugins/python.h"
#include "common/params.h"

#include "common/error.h"
#include "measure/pass.h"
#include "measure/stopwatch.h"
#include "plugins/python_interpreter.h"

#include <math.h>
#include <rffbench/linalg.h>
#include <string.h>

struct python_class {
    char *source;
    json_t *declared; /* the script's description of the class */
    double timeout_seconds;
    GMutex lock; /* for the rest */
    python_interpreter *interpreter;
    json_int_t maps_made;
    GError *transform_fault;
};

python_class *python_class_new(const char *source)
{
    python_class *class = g_new0(python_class, 1);
    class->source = g_strdup(source);
    g_mutex_init(&class->lock);
    return class;
}

void python_class_free(python_class *class)
{
    g_clear_pointer(&class->interpreter, python_interpreter_stop);
    g_clear_error(&class->transform_fault);
    g_mutex_clear(&class->lock);
    json_decref(class->declared);
    g_free(class->source);
    g_free(class);
}

void python_class_limit(python_class *class, double timeout_seconds)
{
    class->timeout_seconds = timeout_seconds;
}

const char *python_class_digest(const python_class *class)
{
    return json_string_value(json_object_get(class->declared, "digest"));
}

const char *python_class_summary(const python_class *class)
{
    return json_string_value(json_object_get(class->declared, "summary"));
}

static bool declares(const python_class *class, const char *trait)
{
    return json_is_true(json_object_get(class->declared, trait));
}

/* Ends with NULL. Free the array, but not the names. */
static const char **declared_names(const python_class *class, const char *list)
{
    const json_t *given = json_object_get(class->declared, list);
    const char **names = g_new0(const char *, json_array_size(given) + 1);
    for (size_t i = 0; i < json_array_size(given); i++)
        names[i] = json_string_value(json_array_get(given, i));
    return names;
}

bool python_class_declare(python_class *class, const char *declaration, GError **error)
{
    class->declared = json_loads(declaration, 0, NULL);
    g_autofree const char **kernels = declared_names(class, "kernels");
    for (const char **name = kernels; *name; name++)
        if (!rfb_kernel_type_find(*name))
            return input_error(error, "its `kernels` has the unknown kernel \"%s\"; see `rffbench list kernels`",
                               *name);
    return true;
}

/* Starts the interpreter, at first and after a crash. */
static bool ensure_running(python_class *class, GError **error)
{
    if (class->interpreter && python_interpreter_lives(class->interpreter))
        return true;
    python_interpreter *started = python_interpreter_start(class->source, error);
    json_auto_t *declared = started ? python_interpreter_call(started, NULL, error) : NULL;
    if (declared && !class->declared)
        class->declared = json_incref(declared);
    if (declared && json_equal(json_object_get(declared, "digest"), json_object_get(class->declared, "digest"))) {
        g_clear_pointer(&class->interpreter, python_interpreter_stop);
        class->interpreter = started;
        python_interpreter_limit(started, class->timeout_seconds);
        return true;
    }
    g_clear_pointer(&started, python_interpreter_stop);
    return declared && input_error(error, "the class's source changed during the run; run again");
}

char *python_class_import(python_class *class, GError **error)
{
    return ensure_running(class, error) ? json_dumps(class->declared, 0) : NULL;
}

/* The constructor's arguments that follow from the row. */
static const char *const SET_BY_SWEEP[] = {"n_components", "random_state", "sigma", "gamma", "kernel", NULL};

const char **python_class_keys(const python_class *class)
{
    const char **keys = declared_names(class, "parameters"), **end = keys;
    for (const char **key = keys; *key; key++)
        if (!g_strv_contains(SET_BY_SWEEP, *key))
            *end++ = *key;
    *end = NULL;
    return keys;
}

/* The arguments are a JSON list of [key, value, is_quoted], sorted by key so that their order costs no work. */
static json_t *arguments_json(const python_binding *binding)
{
    return binding->arguments && *binding->arguments ? json_loads(binding->arguments, 0, NULL) : json_array();
}

bool python_binding_add(python_binding *binding, const char *key, const char *value, bool is_quoted, GError **error)
{
    const python_class *class = binding->class;
    if (g_strv_contains(SET_BY_SWEEP, key))
        return input_error(error, "a variant cannot set %s, which follows from the sweep's D, seeds and kernels", key);
    g_autofree const char **keys = python_class_keys(class);
    if (!g_strv_contains(keys, key)) {
        g_autofree char *suggestion = *keys ? suggest_name(key, keys) : g_strdup("");
        return input_error(error, "the constructor of %s has no parameter \"%s\"%s", class->source, key, suggestion);
    }
    if (!g_utf8_validate(value, -1, NULL))
        return input_error(error, "the value of %s is not UTF-8 text", key);
    json_auto_t *list = arguments_json(binding);
    size_t place = 0;
    while (place < json_array_size(list) &&
           strcmp(json_string_value(json_array_get(json_array_get(list, place), 0)), key) < 0)
        place++;
    json_array_insert_new(list, place, json_pack("[ssb]", key, value, is_quoted));
    g_autofree char *text = json_dumps(list, JSON_COMPACT);
    binding->arguments = intern_text(text);
    return true;
}

bool python_class_check(python_class *class, GError **error)
{
    if (!class || !class->transform_fault)
        return true;
    g_propagate_error(error, g_steal_pointer(&class->transform_fault));
    return false;
}

/* Only the leading training rows have targets; the others choose lambda. */
static size_t rows_to_fit(const python_class *class, const rfb_problem *problem)
{
    return declares(class, "uses_targets") ? problem->targets.rows : problem->train.raw.rows;
}

static rfb_description describe(const rfb_problem *problem)
{
    const python_class *class = ((const python_binding *)problem->host_data)->class;
    g_autofree const char **kernels = declared_names(class, "kernels");
    if (!g_strv_contains(kernels, problem->kernel->type->name))
        return rfb_decline("the class does not list %s among its `kernels`", problem->kernel->type->name);
    size_t rows = rows_to_fit(class, problem), dim = problem->dim, width = problem->width;
    if (declares(class, "uses_targets") && !problem->targets.cols)
        return rfb_decline("the class uses targets, and this data set has none");
    if (declares(class, "picks_rows") && width > rows)
        return rfb_decline("D = %zu is more than the %zu training rows", width, rows);

    /* A class states no needs. These are a dense map's, or Nystroem's with its SVD, and the copies of the rows. */
    size_t square = declares(class, "picks_rows") ? width * width : 0;
    size_t interpreter = (size_t)json_integer_value(json_object_get(class->declared, "resident_bytes"));
    size_t blocks = 5 * MIN(problem->train.raw.rows, pass_tall_block_rows(width)) * (dim + width);
    return (rfb_description){
        .traits = RFB_USES_DATA | TRAIT_COSTLY_CALLS | (declares(class, "uses_targets") ? RFB_USES_TARGETS : 0) |
                  (declares(class, "unbiased") ? RFB_UNBIASED : 0),
        .map_bytes = sizeof(double) * (width * (dim + 2) + square),
        .fit_bytes = interpreter + sizeof(double) * (2 * rows * (dim + problem->targets.cols) + 6 * square + blocks),
    };
}

/* Two matrices in the shared memory, whose shapes the caller gives. */
typedef struct {
    rfb_matrix first, second;
} shared_pair;

static size_t shared_bytes(rfb_matrix matrix)
{
    return (matrix.rows * matrix.cols * rfb_element_size(matrix.precision) + 63) / 64 * 64;
}

static bool place_pair(python_class *class, shared_pair *pair, GError **error)
{
    size_t start = shared_bytes(pair->first);
    char *memory = python_interpreter_memory(class->interpreter, start + shared_bytes(pair->second), error);
    pair->first.data = memory;
    pair->second.data = memory ? memory + start : NULL;
    return memory != NULL;
}

static json_t *array_json(rfb_matrix matrix, size_t start)
{
    size_t end = start + shared_bytes(matrix);
    return json_pack("{s[II] ss sI sI}", "shape", (json_int_t)matrix.rows, (json_int_t)matrix.cols, "dtype",
                     rfb_precision_name(matrix.precision), "start", (json_int_t)start, "end", (json_int_t)end);
}

static json_t *kernel_params_json(const rfb_kernel *kernel)
{
    json_t *object = json_object();
    const rfb_param *params = kernel->type->params;
    for (size_t i = 0; params && params[i].name; i++) {
        double value = kernel->settings.values[i];
        json_object_set_new(object, params[i].name,
                            params[i].type == RFB_PARAM_REAL ? json_real(value) : json_integer((json_int_t)value));
    }
    return object;
}

/* A fitted object in the interpreter. */
typedef struct {
    python_class *class;
    json_int_t id;
} python_map;

/* The `timing` metric counts only the seconds that the class's own code took. */
static void charge_own_time(double start, const json_t *reply)
{
    stopwatch_charge_only(start, json_number_value(json_object_get(reply, "seconds")));
}

static void release(void *handle)
{
    double start = stopwatch_seconds();
    g_autofree python_map *map = handle;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&map->class->lock);
    json_t *request = json_pack("{ss sI}", "call", "release", "map", map->id);
    json_auto_t *reply = python_interpreter_call(map->class->interpreter, request, NULL);
    charge_own_time(start, reply);
}

static json_t *call_fit(const rfb_problem *problem, rfb_context *context, json_int_t id, GError **error)
{
    const python_binding *binding = problem->host_data;
    size_t rows = rows_to_fit(binding->class, problem);
    bool has_targets = problem->targets.data != NULL;
    shared_pair data = {rfb_matrix_of(NULL, rows, problem->dim, problem->precision),
                        rfb_matrix_of(NULL, has_targets ? rows : 0, problem->targets.cols, RFB_FLOAT64)};
    if (!ensure_running(binding->class, error) || !place_pair(binding->class, &data, error))
        return NULL;
    rfb_rows_read(&problem->train, 0, data.first);
    if (has_targets)
        rfb_copy_scaled(problem->targets, 1, data.second);

    rfb_rng rng = rfb_stream(context, "random_state");
    const rfb_kernel *kernel = problem->kernel;
    json_t *request = json_pack("{ss sI sI sI ss sf so so so so*}", "call", "fit", "map", id, "width",
                                (json_int_t)problem->width, "seed", (json_int_t)(rfb_rng_bits(&rng) >> 33), "kernel",
                                kernel->type->name, "sigma", kernel->sigma, "kernel_params", kernel_params_json(kernel),
                                "entry", arguments_json(binding), "x", array_json(data.first, 0), "y",
                                has_targets ? array_json(data.second, shared_bytes(data.first)) : NULL);
    return python_interpreter_call(binding->class->interpreter, request, error);
}

static rfb_status fit(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error)
{
    python_class *class = ((const python_binding *)problem->host_data)->class;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&class->lock);
    double start = stopwatch_seconds();
    python_map fitted = {class, ++class->maps_made};
    g_autoptr(GError) cause = NULL;
    json_auto_t *reply = call_fit(problem, context, fitted.id, &cause);
    if (!reply)
        return rfb_fail(error, RFB_FAILED, "%s", cause->message);
    size_t bytes = (size_t)json_integer_value(json_object_get(reply, "bytes"));
    rfb_map_set_handle(map, g_memdup2(&fitted, sizeof fitted), bytes, release);
    charge_own_time(start, reply);

    const json_t *given = json_object_get(reply, "signs");
    rfb_matrix signs = given ? rfb_map_add_signs(map) : (rfb_matrix){0};
    for (size_t j = 0; signs.data && j < signs.cols; j++)
        rfb_set(signs, 0, j, json_number_value(json_array_get(given, j)));
    return given && !signs.data ? rfb_out_of_memory(error) : RFB_OK;
}

static bool call_transform(const python_map *map, rfb_view x, rfb_matrix z, GError **error)
{
    double start = stopwatch_seconds();
    shared_pair block = {rfb_matrix_of(NULL, x.rows, x.cols, x.precision),
                         rfb_matrix_of(NULL, z.rows, z.cols, z.precision)};
    if (!place_pair(map->class, &block, error))
        return false;
    rfb_copy_scaled(x, 1, block.first);
    json_t *request = json_pack("{ss sI so so}", "call", "transform", "map", map->id, "x", array_json(block.first, 0),
                                "z", array_json(block.second, shared_bytes(block.first)));
    json_auto_t *reply = python_interpreter_call(map->class->interpreter, request, error);
    if (!reply)
        return false;
    rfb_copy_scaled(rfb_as_view(block.second), 1, z);
    bool is_finite = rfb_all_finite(rfb_as_view(z));
    charge_own_time(start, reply);
    return is_finite || input_error(error, FEATURES_NOT_FINITE);
}

static void transform(const rfb_map *map, rfb_view x, rfb_matrix z, G_GNUC_UNUSED void *scratch)
{
    const python_map *fitted = rfb_map_handle(map);
    python_class *class = fitted->class;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&class->lock);
    if (!class->transform_fault && call_transform(fitted, x, z, &class->transform_fault))
        return;
    for (size_t i = 0; i < z.rows; i++)
        for (size_t j = 0; j < z.cols; j++)
            rfb_set(z, i, j, NAN);
}

rfb_variant *python_variant_new(const char *name)
{
    rfb_variant variant = {intern_text(name), "", "", .describe = describe, .fit = fit, .transform = transform};
    return g_memdup2(&variant, sizeof variant);
}
