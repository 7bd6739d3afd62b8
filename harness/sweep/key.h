/* Journal keys. A key covers everything that a pass's records depend on, and nothing about its place in the sweep.
 * Its maker is apart from its settings, so the same pass can be found under another maker. */
#ifndef SWEEP_KEY_H
#define SWEEP_KEY_H

#include "measure/pass.h"
#include "sweep/journal.h"

#include <jansson.h>

/* Each step narrows the key of the one before. */
journal_key key_of_maker(const json_t *description);
journal_key key_of_dataset(journal_key program, const dataset_spec *spec, const dataset *data);
journal_key key_of_stage(journal_key data, const sweep_stage *stage);
/* It leaves out what differs between a series' passes: the seed, `keeps_gram` and what a sampler drew. */
journal_key key_of_series(journal_key stage, const sweep_pass *pass);
journal_key key_of_pass(journal_key series, uint64_t seed, bool keeps_gram, const char *drawn_digest);

/* For the note of what `sigma: knn` finds on a split, before `sigma_factor`. */
journal_key key_of_neighbour_distance(journal_key data, uint64_t split, const kernel_choice *kernel);

/* Version 0.1 hashed the maker into the settings, and sigma to the last bit. These two replace key_of_maker and
 * key_of_stage for its entries. The first takes a run.json, and returns false unless that version wrote it. */
bool key_of_maker_0_1(const json_t *manifest, journal_key *key);
journal_key key_of_stage_0_1(journal_key data, const sweep_stage *stage, double sigma);

#endif
