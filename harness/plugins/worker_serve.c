#include "common/error.h"
#include "plugins/channel.h"
#include "plugins/workers.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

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
    if (!entry || !g_str_equal(entry->digest ? entry->digest : "", digest)) {
        input_error(error, "the plugin's file changed during the run; run again");
        return NULL;
    }
    for (; *jobs; jobs++)
        if (g_str_equal((*jobs)->name, job))
            return (*jobs)->run(registry, entry, contents, error);
    input_error(error, "unknown job \"%s\"", job);
    return NULL;
}

static bool serve_request(const worker_job *const *jobs, const variant_registry *registry)
{
    g_autoptr(GVariant) request = channel_receive(WORKER_SOCKET, WORKER_REQUEST, G_MAXINT64);
    g_autoptr(GError) error = NULL;
    GVariant *contents = request ? run_job(jobs, registry, request, &error) : NULL;
    return request && reply(contents, error);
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
    g_variant_get(greeting, "(^aay^aay)", &plugins, &samplers);
    g_autoptr(GError) error = NULL;
    g_autoptr(variant_registry) registry = variant_registry_new_unguarded(plugins, samplers, &error);
    if (reply(NULL, error) && registry)
        while (serve_request(jobs, registry))
            ;
    g_thread_join(follower);
}
