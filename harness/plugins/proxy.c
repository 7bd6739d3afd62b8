#include "plugins/proxy.h"

#include "common/error.h"

#include <rffbench/map.h>

typedef enum { HOOK_DESCRIBE, HOOK_COST } hook_id;

/* The hook, and all that it may see of a problem. It has no padding, so that its bytes can be a key. */
typedef struct {
    char kernel[32];
    double sigma;
    rfb_settings kernel_settings, settings;
    size_t hook, dim, width, precision, train_rows, target_rows, target_cols;
} question;

typedef struct {
    rfb_description description;
    rfb_cost cost;
} answer;

static GVariant *answer_in_worker(const variant_entry *entry, GVariant *request, GError **error)
{
    question asked = {0};
    rfb_error cause;
    channel_unpack(request, &asked, sizeof asked);
    rfb_kernel *kernel =
        rfb_kernel_new(rfb_kernel_type_find(asked.kernel), asked.sigma, &asked.kernel_settings, &cause);
    if (!kernel) {
        input_error(error, "%s", cause.message);
        return NULL;
    }
    rfb_problem problem = {
        .kernel = kernel,
        .settings = asked.settings,
        .dim = asked.dim,
        .width = asked.width,
        .precision = (rfb_precision)asked.precision,
        .train.raw = rfb_view_of(NULL, asked.train_rows, asked.dim, RFB_FLOAT64),
        .targets = rfb_view_of(NULL, asked.target_rows, asked.target_cols, RFB_FLOAT64),
    };
    answer given = {0};
    if (asked.hook == HOOK_DESCRIBE)
        given.description = rfb_describe(entry->variant, &problem);
    else
        given.cost = rfb_variant_cost(entry->variant, &problem);
    rfb_kernel_free(kernel);
    return channel_pack(&given, sizeof given);
}

const worker_job proxy_job = {"proxy", answer_in_worker};

/* The answer is all zeros if the worker gave none. */
static answer ask(hook_id hook, const rfb_problem *problem)
{
    variant_proxy *proxy = (variant_proxy *)problem->host_data;
    question asked = {
        .sigma = problem->kernel->sigma,
        .kernel_settings = problem->kernel->settings,
        .settings = problem->settings,
        .hook = hook,
        .dim = problem->dim,
        .width = problem->width,
        .precision = problem->precision,
        .train_rows = problem->train.raw.rows,
        .target_rows = problem->targets.rows,
        .target_cols = problem->targets.cols,
    };
    g_strlcpy(asked.kernel, problem->kernel->type->name, sizeof asked.kernel);
    g_autoptr(GBytes) key = g_bytes_new(&asked, sizeof asked);
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&proxy->lock);
    answer *given = g_hash_table_lookup(proxy->answers, key);
    if (given)
        return *given;

    given = g_new0(answer, 1);
    g_autoptr(GVariant) reply =
        worker_pool_call(proxy->workers, proxy->entry, &proxy_job, channel_pack(&asked, sizeof asked), NULL);
    if (reply)
        channel_unpack(reply, given, sizeof *given);
    given->description.declined[sizeof given->description.declined - 1] = '\0';
    g_hash_table_insert(proxy->answers, g_steal_pointer(&key), given);
    return *given;
}

static rfb_description describe(const rfb_problem *problem)
{
    return ask(HOOK_DESCRIBE, problem).description;
}

/* The plan sorts and divides by costs, so one that is no positive number gives way to the default. */
static rfb_cost cost(const rfb_problem *problem)
{
    rfb_cost given = ask(HOOK_COST, problem).cost;
    bool usable = given.fit >= 0 && given.per_row > 0 && given.mixing_per_row >= 0 &&
                  given.mixing_per_row <= given.per_row && given.fit + given.per_row < 1e100;
    const variant_proxy *proxy = problem->host_data;
    rfb_variant without_hook = proxy->variant;
    without_hook.cost = NULL;
    return usable ? given : rfb_variant_cost(&without_hook, problem);
}

variant_proxy *variant_proxy_new(const variant_entry *entry, worker_pool *workers)
{
    variant_proxy *proxy = g_new(variant_proxy, 1);
    *proxy = (variant_proxy){*entry->variant, entry, workers};
    proxy->variant.describe = describe;
    proxy->variant.cost = entry->variant->cost ? cost : NULL;
    proxy->variant.theory = NULL;
    g_mutex_init(&proxy->lock);
    proxy->answers = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    return proxy;
}

void variant_proxy_free(variant_proxy *proxy)
{
    g_hash_table_unref(proxy->answers);
    g_mutex_clear(&proxy->lock);
    g_free(proxy);
}
