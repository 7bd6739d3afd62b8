#include "plugins/workers.h"
#include "common/error.h"
#include "common/launch.h"
#include "plugins/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Idle workers of other variants that are kept when one more has to start. */
enum { SPARE_WORKERS = 8 };

static const double LOADING_SECONDS = 60;

typedef struct {
    pid_t pid; /* it leads a process group, which holds whatever it starts */
    int socket;
    const variant_entry *entry; /* NULL until it has served one */
} worker;

struct worker_pool {
    GVariant *greeting;
    GMutex lock;
    GQueue all, idle; /* the latest to finish comes first */
};

G_DEFINE_QUARK(worker_lost, worker_lost)

static GVariant *pack_list(char *const *list)
{
    return g_variant_new_bytestring_array((const char *const *)list, list ? -1 : 0);
}

worker_pool *worker_pool_new(char *const *plugins, char *const *samplers)
{
    worker_pool *pool = g_new0(worker_pool, 1);
    pool->greeting = g_variant_ref_sink(g_variant_new("(@aay@aay)", pack_list(plugins), pack_list(samplers)));
    g_mutex_init(&pool->lock);
    return pool;
}

/* Returns the wait status. */
static int kill_worker(const worker *child)
{
    int status = 0;
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        ;
    return status;
}

static int dismiss(worker_pool *pool, worker *child)
{
    g_mutex_lock(&pool->lock);
    g_queue_remove(&pool->all, child);
    g_mutex_unlock(&pool->lock);
    int status = kill_worker(child);
    close(child->socket);
    g_free(child);
    return status;
}

void worker_pool_free(worker_pool *pool)
{
    while (pool->all.head)
        dismiss(pool, pool->all.head->data);
    g_queue_clear(&pool->idle);
    g_variant_unref(pool->greeting);
    g_mutex_clear(&pool->lock);
    g_free(pool);
}

void worker_pool_abandon(worker_pool *pool)
{
    /* The lock stays shut, so that no thread records these deaths as its variant's failure. */
    g_mutex_lock(&pool->lock);
    for (const GList *link = pool->all.head; link; link = link->next)
        kill_worker(link->data);
}

/* By exec and without fork, whose handlers would disturb OpenBLAS under the other threads. Returns an errno. */
static int spawn(int socket, pid_t *pid)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, WORKER_SOCKET);
    posix_spawn_file_actions_addclosefrom_np(&files, WORKER_SOCKET + 1);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    /* What a plugin prints must not mix with the results. */
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);

    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

    g_auto(GStrv) arguments = launch_arguments("worker");
    int cause = posix_spawn(pid, LAUNCH_EXECUTABLE, &files, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

static void explain_loss(int status, bool late, double seconds, const char *subject, GError **error)
{
    if (late)
        g_set_error(error, WORKER_LOST, 0, "%s timed out after %g s; raise --timeout if it needs longer", subject,
                    seconds);
    else if (WIFSIGNALED(status))
        g_set_error(error, WORKER_LOST, 0, "%s crashed with signal %d (%s)", subject, WTERMSIG(status),
                    g_strsignal(WTERMSIG(status)));
    else
        g_set_error(error, WORKER_LOST, 0, "%s ended its process with exit status %d", subject, WEXITSTATUS(status));
}

/* A worker that does not answer is dismissed, and `*child` becomes NULL. */
static GVariant *exchange(worker_pool *pool, worker **child, GVariant *message, double seconds, const char *subject,
                          GError **error)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)(1e6 * (seconds > 0 ? MIN(seconds, 1e9) : 1e9));
    int socket = (*child)->socket;
    g_autoptr(GVariant) reply = channel_send(socket, message) ? channel_receive(socket, WORKER_REPLY, deadline) : NULL;
    if (!reply) {
        bool late = g_get_monotonic_time() >= deadline;
        explain_loss(dismiss(pool, g_steal_pointer(child)), late, seconds, subject, error);
        return NULL;
    }
    const char *refusal;
    g_autoptr(GVariant) contents = NULL;
    g_variant_get(reply, "(^&ayv)", &refusal, &contents);
    if (*refusal) {
        input_error(error, "%s", refusal);
        return NULL;
    }
    return g_steal_pointer(&contents);
}

static worker *start_worker(worker_pool *pool, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        input_error(error, "cannot start a worker process: %s", g_strerror(errno));
        return NULL;
    }
    worker *child = g_new0(worker, 1);
    child->socket = ends[0];
    g_mutex_lock(&pool->lock);
    int cause = spawn(ends[1], &child->pid);
    if (!cause)
        g_queue_push_head(&pool->all, child);
    g_mutex_unlock(&pool->lock);
    close(ends[1]);
    if (cause) {
        close(ends[0]);
        g_free(child);
        input_error(error, "cannot start a worker process: %s", g_strerror(cause));
        return NULL;
    }
    g_autoptr(GVariant) ready =
        exchange(pool, &child, pool->greeting, LOADING_SECONDS, "a plugin, as it loaded,", error);
    if (!ready && child)
        dismiss(pool, g_steal_pointer(&child));
    return child;
}

static worker *take_worker(worker_pool *pool, const variant_entry *entry, GError **error)
{
    worker *found = NULL, *surplus = NULL;
    g_mutex_lock(&pool->lock);
    for (const GList *link = pool->idle.head; link && !found; link = link->next) {
        worker *child = link->data;
        found = !child->entry || child->entry == entry ? child : NULL;
    }
    if (found)
        g_queue_remove(&pool->idle, found);
    else if (pool->idle.length > SPARE_WORKERS)
        surplus = g_queue_pop_tail(&pool->idle);
    g_mutex_unlock(&pool->lock);
    if (surplus)
        dismiss(pool, surplus);
    return found ? found : start_worker(pool, error);
}

static void put_back(worker_pool *pool, worker *child)
{
    g_mutex_lock(&pool->lock);
    g_queue_push_head(&pool->idle, child);
    g_mutex_unlock(&pool->lock);
}

bool worker_pool_try(worker_pool *pool, GError **error)
{
    worker *child = start_worker(pool, error);
    if (child)
        put_back(pool, child);
    return child != NULL;
}

GVariant *worker_pool_call(worker_pool *pool, const variant_entry *entry, const worker_job *job, GVariant *request,
                           double timeout_seconds, GError **error)
{
    g_autoptr(GVariant) message = g_variant_ref_sink(
        g_variant_new(WORKER_REQUEST, job->name, entry->variant->name, entry->digest ? entry->digest : "", request));
    worker *child = take_worker(pool, entry, error);
    if (!child)
        return NULL;
    child->entry = entry;
    const char *subject = entry->origin == ORIGIN_SAMPLER ? "the sampler" : "the plugin";
    GVariant *reply = exchange(pool, &child, message, timeout_seconds, subject, error);
    if (child)
        put_back(pool, child);
    return reply;
}
