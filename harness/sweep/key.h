/* Journal keys. A key is a hash of a pass's description, beside its seed and its maker. The maker is kept apart, so
 * that the same pass can be found under another maker. */
#ifndef SWEEP_KEY_H
#define SWEEP_KEY_H

#include "measure/pass.h"
#include "sweep/journal.h"

#include <jansson.h>

/* Who makes a pass: the code, libraries and kind of processor that decide its bits. The keys are those of run.json. */
json_t *maker_description(void);
journal_maker key_of_maker(const json_t *maker);
/* What the passes of a job share. */
journal_key key_of_job(journal_maker maker, GVariant *description, double sigma);
/* Adds what differs between them. `drawn_digest` is NULL unless a sampler drew the frequencies. */
journal_key key_of_pass(journal_key job, uint64_t seed, bool is_first, const char *drawn_digest);
/* For the note of what `sigma: knn` finds on a split, before `sigma_factor`. */
journal_key key_of_neighbour_distance(journal_maker maker, const dataset_spec *spec, const data_split *split,
                                      const kernel_choice *kernel);

#endif
