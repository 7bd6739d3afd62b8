/* Stands in for a plugin's variant outside the workers, so that planning a sweep cannot crash. It passes `describe` and
 * `cost` on to a worker. If that crashes or hangs, the proxy accepts the problem at the default cost, and the pass
 * then fails with the reason. A proxy has no `theory`, which only a pass needs. */
#ifndef PLUGINS_PROXY_H
#define PLUGINS_PROXY_H

#include "plugins/workers.h"

extern const worker_job proxy_job;

typedef struct variant_proxy {
    rfb_variant variant; /* every problem that it is given must have the proxy as its `host_data` */
    const variant_entry *entry;
    worker_pool *workers;
    GMutex lock;
    GHashTable *answers; /* from a question's bytes to its answer */
} variant_proxy;

/* The entry and the workers must outlive the proxy. */
variant_proxy *variant_proxy_new(const variant_entry *entry, worker_pool *workers);
void variant_proxy_free(variant_proxy *proxy);

#endif
