/* pass_measure in a worker process. */
#ifndef PLUGINS_REMOTE_PASS_H
#define PLUGINS_REMOTE_PASS_H

#include "measure/pass.h"
#include "plugins/workers.h"

extern const worker_job pass_job;

/* The bytes of a descriptor, which workers can open for as long as these bytes are referenced; or NULL. */
GBytes *shared_split_publish(const data_split *split, GError **error);
/* `split_file` is from shared_split_publish. On failure the records are not initialised. */
bool remote_pass_measure(worker_pool *workers, const variant_entry *entry, const sweep_pass *pass, GBytes *split_file,
                         row_record *records, GError **error);

#endif
