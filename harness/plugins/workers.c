#include "plugins/workers.h"

#include "common/error.h"
#include "common/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Messages are GVariants on a stream socket. A worker gets its guest_sources, and then requests that hold a job,
 * a variant, its digest and the contents. It answers each message with an error's text, or with "" and the contents. */
#define WORKER_GREETING "(aayaayaay)"
#define WORKER_REQUEST "(sssv)"
#define WORKER_REPLY "(ayv)"
#define IMPORT_JOB "import"
enum { WORKER_SOCKET = 3 };

static bool send_all(int socket, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(sent, 0);
    }
    return true;
}

static bool receive_all(int socket, void *data, size_t size, gint64 deadline)
{
    for (size_t done = 0; done < size;) {
        gint64 left = (deadline - g_get_monotonic_time()) / 1000 + 1;
        struct pollfd watch = {.fd = socket, .events = POLLIN};
        int ready = poll(&watch, 1, (int)CLAMP(left, 0, G_MAXINT));
        if ((ready == 0 && left <= 0) || (ready < 0 && errno != EINTR))
            return false;
        if (ready <= 0)
            continue;
        ssize_t received = recv(socket, (char *)data + done, size - done, 0);
        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        done += (size_t)MAX(received, 0);
    }
    return true;
}

/* Consumes a floating message. False if the other end has gone. */
static bool channel_send(int socket, GVariant *message)
{
    g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_variant(message));
    guint64 size = g_variant_get_size(boxed);
    return send_all(socket, &size, sizeof size) && send_all(socket, g_variant_get_data(boxed), size);
}

/* NULL if the other end has gone, if it sent anything but a `type`, or at `deadline` on the monotonic clock. */
static GVariant *channel_receive(int socket, const char *type, gint64 deadline)
{
    guint64 size;
    if (!receive_all(socket, &size, sizeof size, deadline))
        return NULL;
    g_autofree void *data = g_try_malloc(size);
    if (!data || !receive_all(socket, data, size, deadline))
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_steal_pointer(&data), size);
    g_autoptr(GVariant) boxed = g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARIANT, bytes, false));
    g_autoptr(GVariant) message = g_variant_get_variant(boxed);
    return g_variant_is_of_type(message, G_VARIANT_TYPE(type)) ? g_steal_pointer(&message) : NULL;
}

GVariant *channel_pack(const void *data, size_t size)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, data, size, 1);
}

void channel_unpack(GVariant *packed, void *data, size_t size)
{
    if (g_variant_is_of_type(packed, G_VARIANT_TYPE_BYTESTRING) && g_variant_get_size(packed) == size)
        memcpy(data, g_variant_get_data(packed), size);
}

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
    double timeout_seconds;
    GMutex lock;
    GQueue all, idle; /* the latest to finish comes first */
};

G_DEFINE_QUARK(worker_lost, worker_lost)

static GVariant *pack_list(char *const *list)
{
    return g_variant_new_bytestring_array((const char *const *)list, list ? -1 : 0);
}

worker_pool *worker_pool_new(guest_sources guests, double timeout_seconds)
{
    worker_pool *pool = g_new0(worker_pool, 1);
    pool->greeting = g_variant_ref_sink(g_variant_new("(@aay@aay@aay)", pack_list(guests.plugins),
                                                      pack_list(guests.samplers), pack_list(guests.classes)));
    pool->timeout_seconds = timeout_seconds;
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
    /* The lock is never released, so that no thread records these deaths as its variant's failure. */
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
        if (!child->entry || child->entry == entry)
            found = child;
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

/* An import has a time limit of its own, so that it does not count against the worker's first pass. On failure the
 * worker is dismissed, and `*child` becomes NULL. */
static GVariant *import_class(worker_pool *pool, worker **child, const variant_entry *entry, GError **error)
{
    double seconds = pool->timeout_seconds > 0 ? MAX(pool->timeout_seconds, LOADING_SECONDS) : 0;
    GVariant *request = g_variant_new(WORKER_REQUEST, IMPORT_JOB, entry->variant->name, "", g_variant_new("()"));
    (*child)->entry = entry;
    GVariant *declaration = exchange(pool, child, request, seconds, "the import of the class", error);
    if (!declaration && *child)
        dismiss(pool, g_steal_pointer(child));
    return declaration;
}

char *worker_pool_import(worker_pool *pool, const variant_entry *entry, GError **error)
{
    worker *child = take_worker(pool, entry, error);
    g_autoptr(GVariant) declaration = child ? import_class(pool, &child, entry, error) : NULL;
    if (!declaration)
        return NULL;
    put_back(pool, child);
    return g_variant_dup_string(declaration, NULL);
}

GVariant *worker_pool_call(worker_pool *pool, const variant_entry *entry, const worker_job *job, GVariant *request,
                           GError **error)
{
    g_autoptr(GVariant) message = g_variant_ref_sink(
        g_variant_new(WORKER_REQUEST, job->name, entry->variant->name, entry->digest ? entry->digest : "", request));
    worker *child = take_worker(pool, entry, error);
    G_GNUC_UNUSED g_autoptr(GVariant) imported =
        child && !child->entry && entry->python ? import_class(pool, &child, entry, error) : NULL;
    if (!child)
        return NULL;
    child->entry = entry;
    const char *subject = entry->python ? "the class" : entry->origin == ORIGIN_SAMPLER ? "the sampler" : "the plugin";
    GVariant *reply = exchange(pool, &child, message, pool->timeout_seconds, subject, error);
    if (child)
        put_back(pool, child);
    return reply;
}

/* The rest runs in the worker. */

static char *_Atomic adopted_folder;

void remove_temporary_folder(const char *folder)
{
    g_autoptr(GDir) listing = folder ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    if (folder)
        g_rmdir(folder);
}

void worker_adopt_folder(const char *folder)
{
    if (!adopted_folder)
        adopted_folder = g_strdup(folder);
}

/* However the program ends, its end of the socket closes. That takes down this worker and whatever it has started. */
static void *follow_parent(G_GNUC_UNUSED void *unused)
{
    struct pollfd watch = {.fd = WORKER_SOCKET, .events = POLLRDHUP};
    while (poll(&watch, 1, -1) <= 0)
        ;
    remove_temporary_folder(adopted_folder);
    kill(0, SIGKILL);
    return NULL;
}

static bool reply(GVariant *contents, const GError *error)
{
    (void)fflush(NULL); /* whatever the plugin printed */
    return channel_send(
        WORKER_SOCKET, g_variant_new("(^ayv)", error ? error->message : "", contents ? contents : g_variant_new("()")));
}

static GVariant *run_job(const worker_job *const *jobs, const variant_registry *registry, GVariant *request,
                         GError **error)
{
    const char *job, *name, *digest;
    g_autoptr(GVariant) contents = NULL;
    g_variant_get(request, "(&s&s&sv)", &job, &name, &digest, &contents);
    const variant_entry *entry = variant_registry_find(registry, name);
    if (entry && g_str_equal(job, IMPORT_JOB)) {
        char *declaration = python_class_import(entry->python, error);
        return declaration ? g_variant_new_take_string(declaration) : NULL;
    }
    const char *loaded = !entry ? NULL : entry->python ? python_class_digest(entry->python) : entry->digest;
    if (!entry || !g_str_equal(loaded ? loaded : "", digest)) {
        input_error(error, "the %s changed during the run; run again",
                    entry && entry->python ? "class's source" : "plugin's file");
        return NULL;
    }
    for (; *jobs; jobs++)
        if (g_str_equal((*jobs)->name, job))
            return (*jobs)->run(entry, contents, error);
    input_error(error, "unknown job \"%s\"", job);
    return NULL;
}

void worker_serve(const worker_job *const *jobs)
{
    struct stat status;
    if (fstat(WORKER_SOCKET, &status) != 0 || !S_ISSOCK(status.st_mode) || getpgrp() != getpid())
        return;
    g_autoptr(GVariant) greeting = channel_receive(WORKER_SOCKET, WORKER_GREETING, G_MAXINT64);
    if (!greeting)
        return;
    fcntl(WORKER_SOCKET, F_SETFD, FD_CLOEXEC);
    /* Outside the terminal's foreground group, printing could otherwise stop this process. */
    (void)signal(SIGTTOU, SIG_IGN);
    GThread *follower = g_thread_new("follow-parent", follow_parent, NULL);

    g_auto(GStrv) plugins = NULL;
    g_auto(GStrv) samplers = NULL;
    g_auto(GStrv) classes = NULL;
    g_variant_get(greeting, "(^aay^aay^aay)", &plugins, &samplers, &classes);
    g_autoptr(GError) error = NULL;
    g_autoptr(variant_registry) registry =
        variant_registry_new_in_worker((guest_sources){plugins, samplers, classes}, &error);
    bool serving = reply(NULL, error) && registry;
    while (serving) {
        g_autoptr(GVariant) request = channel_receive(WORKER_SOCKET, WORKER_REQUEST, G_MAXINT64);
        g_clear_error(&error);
        GVariant *contents = request ? run_job(jobs, registry, request, &error) : NULL;
        serving = request && reply(contents, error);
    }
    g_thread_join(follower);
}
