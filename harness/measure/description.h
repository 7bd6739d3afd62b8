/* The description of a pass: all that decides its records, as one GVariant. Its hash is the journal's key, and its
 * bytes are a worker's request. Stages and passes are built from it alone, in this process too, so what is missing from
 * the key cannot reach a metric.
 *
 * The passes of a job share one description, and differ only in their seeds. It holds the description of their stage,
 * which names the data by its digest. It holds no name, path or place from the config, so changing those costs no work.
 */
#ifndef MEASURE_DESCRIPTION_H
#define MEASURE_DESCRIPTION_H

#include "measure/pass.h"

/* Both return a new reference. `data_keys` is the data set's dataset_spec_fingerprint. */
GVariant *describe_stage(const data_split *split, const char *data_keys, const kernel_choice *kernel,
                         const option_set *options);
/* `code` tells the variant from others of its name, such as earlier builds of a plugin. */
GVariant *describe_job(const sweep_stage *stage, const rfb_variant *variant, const char *code,
                       const rfb_settings *settings, rfb_precision precision, const size_t *widths, size_t width_count,
                       metric_list metrics);

/* Parts of a description, as new references. The stages of one split have the same split part. */
GVariant *description_of_stage(GVariant *job);
GVariant *description_of_split(GVariant *stage);
/* The `code` that describe_job was given. It lasts as long as the description. */
const char *description_code(GVariant *job);

/* Fills the stage's `description`, `kernel_choice` and `options`, which the stage then owns. */
void description_read_stage(GVariant *description, sweep_stage *stage);
/* The job's pass at seed 0, for pass_clear to free. The stage and the variant are those that the description names. */
sweep_pass description_read_pass(GVariant *description, const sweep_stage *stage, const rfb_variant *variant);

#endif
