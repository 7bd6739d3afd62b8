#include "plugins/guard.h"
#include "common/error.h"

#include <rffbench/map.h>
#include <string.h>

/* What a description may depend on. */
typedef struct {
    char kernel[32];
    double sigma;
    rfb_settings kernel_settings, settings;
    size_t dim, width, precision, train_rows, target_rows, target_cols;
} problem_shape;

typedef struct {
    rfb_variant stand_in;
    const variant_entry *entry; /* NULL in a free slot */
    const variant_registry *registry;
    GMutex lock;
    GHashTable *answers; /* a problem_shape's bytes to its rfb_description */
} guard;

/* A hook has no argument that says whose it is, so each slot needs a function of its own. */
#define EIGHT(X, high)                                                                                                 \
    X(0##high##0) X(0##high##1) X(0##high##2) X(0##high##3) X(0##high##4) X(0##high##5) X(0##high##6) X(0##high##7)
#define EACH_SLOT(X) EIGHT(X, 0) EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3) EIGHT(X, 4) EIGHT(X, 5) EIGHT(X, 6) EIGHT(X, 7)
enum { SLOTS = 64 };

static guard guards[SLOTS];

static GVariant *describe_in_worker(G_GNUC_UNUSED const variant_registry *registry, const variant_entry *entry,
                                    GVariant *request, GError **error)
{
    problem_shape shape = {0};
    rfb_error cause;
    channel_unpack(request, &shape, sizeof shape);
    rfb_kernel *kernel =
        rfb_kernel_new(rfb_kernel_type_find(shape.kernel), shape.sigma, &shape.kernel_settings, &cause);
    if (!kernel) {
        input_error(error, "%s", cause.message);
        return NULL;
    }
    rfb_problem problem = {
        .kernel = kernel,
        .settings = shape.settings,
        .dim = shape.dim,
        .width = shape.width,
        .precision = (rfb_precision)shape.precision,
        .train.raw = rfb_view_of(NULL, shape.train_rows, shape.dim, RFB_FLOAT64),
        .targets = rfb_view_of(NULL, shape.target_rows, shape.target_cols, RFB_FLOAT64),
    };
    rfb_description description = rfb_describe(entry->variant, &problem);
    rfb_kernel_free(kernel);
    return channel_pack(&description, sizeof description);
}

const worker_job describe_job = {"describe", describe_in_worker};

static rfb_description describe_guarded(guard *self, const rfb_problem *problem)
{
    problem_shape shape = {
        .sigma = problem->kernel->sigma,
        .kernel_settings = problem->kernel->settings,
        .settings = problem->settings,
        .dim = problem->dim,
        .width = problem->width,
        .precision = problem->precision,
        .train_rows = problem->train.raw.rows,
        .target_rows = problem->targets.rows,
        .target_cols = problem->targets.cols,
    };
    g_strlcpy(shape.kernel, problem->kernel->type->name, sizeof shape.kernel);
    g_autoptr(GBytes) key = g_bytes_new(&shape, sizeof shape);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    rfb_description *answer = g_hash_table_lookup(self->answers, key);
    if (answer)
        return *answer;

    answer = g_new0(rfb_description, 1);
    g_autoptr(GVariant) reply =
        worker_pool_call(variant_registry_workers(self->registry), self->entry, &describe_job,
                         channel_pack(&shape, sizeof shape), variant_registry_timeout(self->registry), NULL);
    if (reply)
        channel_unpack(reply, answer, sizeof *answer);
    answer->declined[sizeof answer->declined - 1] = '\0';
    g_hash_table_insert(self->answers, g_steal_pointer(&key), answer);
    return *answer;
}

#define DEFINE_HOOK(slot)                                                                                              \
    static rfb_description describe_##slot(const rfb_problem *problem)                                                 \
    {                                                                                                                  \
        return describe_guarded(&guards[slot], problem);                                                               \
    }
#define NAME_HOOK(slot) describe_##slot,

EACH_SLOT(DEFINE_HOOK)

bool guard_install(variant_entry *entry, const variant_registry *registry, GError **error)
{
    static rfb_description (*const hooks[SLOTS])(const rfb_problem *) = {EACH_SLOT(NAME_HOOK)};
    for (size_t slot = 0; slot < SLOTS; slot++) {
        guard *self = &guards[slot];
        if (self->entry)
            continue;
        *self = (guard){.stand_in = *entry->variant, .entry = entry, .registry = registry};
        self->stand_in.describe = hooks[slot];
        /* A guest's code runs only in workers. */
        self->stand_in.cost = NULL;
        self->stand_in.theory = NULL;
        self->stand_in.summary = self->stand_in.summary ? self->stand_in.summary : "";
        self->stand_in.citation = self->stand_in.citation ? self->stand_in.citation : "";
        g_mutex_init(&self->lock);
        self->answers = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
        entry->variant = &self->stand_in;
        return true;
    }
    return input_error(error, "%s: plugins may add at most %d variants in all", entry->source, SLOTS);
}

void guard_remove(const variant_entry *entry)
{
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (guards[slot].entry != entry)
            continue;
        g_hash_table_unref(guards[slot].answers);
        g_mutex_clear(&guards[slot].lock);
        guards[slot].entry = NULL;
    }
}
