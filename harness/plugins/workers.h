/* Worker processes, in which code from outside the program may crash or hang without harm. Each is this program,
 * started afresh as `rffbench worker`, and serves many jobs. */
#ifndef PLUGINS_WORKERS_H
#define PLUGINS_WORKERS_H

#include "plugins/registry.h"

typedef struct {
    const char *name;
    /* Runs in the worker. Returns a floating reply, or NULL with an error. */
    GVariant *(*run)(const variant_entry *entry, GVariant *request, GError **error);
} worker_job;

typedef struct worker_pool worker_pool;

/* Starts nothing yet. Takes the arguments of variant_registry_new, which each worker repeats. */
worker_pool *worker_pool_new(guest_sources guests, double timeout_seconds);
void worker_pool_free(worker_pool *pool);
/* Kills every worker just before the program exits. Calls that are under way, and later ones, never return. */
void worker_pool_abandon(worker_pool *pool);

/* Has a worker load the plugins, so that one which crashes as it loads is reported like any other bad file. */
bool worker_pool_try(worker_pool *pool, GError **error);
/* Has a worker import the entry's Python class, and returns what python_class_import gave there; or NULL. */
char *worker_pool_import(worker_pool *pool, const variant_entry *entry, GError **error);
/* Runs a job for one variant, and consumes a floating request. Threads may call it at once. A worker serves one variant
 * only, so that one cannot corrupt another. An error in WORKER_LOST means a crash or a timeout. */
GVariant *worker_pool_call(worker_pool *pool, const variant_entry *entry, const worker_job *job, GVariant *request,
                           GError **error);

#define WORKER_LOST (worker_lost_quark())
GQuark worker_lost_quark(void);

/* The worker's side: serves the jobs, whose list ends with NULL. It returns only if it was not started as a worker. */
void worker_serve(const worker_job *const *jobs);
/* In a worker: removes this temporary folder if the program is killed. Only the first call counts. */
void worker_adopt_folder(const char *folder);
/* Removes a folder that holds only files. NULL is none. */
void remove_temporary_folder(const char *folder);

/* Both ends run one program, so a struct without pointers travels as its bytes. */
GVariant *channel_pack(const void *data, size_t size);
/* Leaves `data` alone unless `packed` is an array of `size` bytes. */
void channel_unpack(GVariant *packed, void *data, size_t size);

#endif
