/* The search behind `sigma: tuned` and `tuned-each`, for one stage. It goes in rounds of probes. A probe is a pass like
 * any other, described and journalled, that measures the cross-validated error at one sigma. The choice is never
 * stored: it follows from the probes, so a later run finds it again by reading them from the journal. */
#ifndef SWEEP_SEARCH_H
#define SWEEP_SEARCH_H

#include "sweep/grid.h"
#include "sweep/journal.h"

typedef struct {
    const sweep_config *config;
    const dataset_choice *dataset;
    const kernel_choice *kernel;
    const width_grid *widths;
    const variant_choice *variant; /* ignored under `sigma: tuned`, which judges by the exact kernel */
} search_subject;

typedef struct {
    search_subject subject;
    bool is_done;
    size_t probe_count; /* in the present round */
    double *factors;    /* private; see search_factor */
    size_t failed_probes;
    char *failure; /* why the first of those failed, or NULL */
    /* Forecasts for the whole search, from a typical number of rounds. The memory is that of its largest probe. */
    size_t typical_probes;
    double typical_cost;
    memory_need memory;
    struct search_state *state; /* private */
} sigma_search;

/* Where the errors of probes come from. */
typedef struct {
    const journal_index *journal;
    journal_maker maker;
    bool reuses_other_builds;
    variant_host *host; /* NULL to run nothing */
} probe_source;

/* Here and below, `base` is the subject's stage before tuning. The subject's parts must outlive the search. */
sigma_search *search_new(search_subject subject, const sweep_stage *base);
void search_free(sigma_search *search);
/* What it judges by, for messages: a variant's name, or the exact kernel. */
const char *search_name(const sigma_search *search);

/* Finds a probe of the present round in the journal, or else runs it and appends its entry to any `entries`. Returns
 * false if it had to run and there is no host. Threads may take different probes at once. */
bool search_probe(sigma_search *search, size_t probe, const sweep_stage *base, probe_source source,
                  GByteArray *entries);
/* Once every probe of the round is taken, starts the next round or ends the search. */
void search_advance(sigma_search *search);
/* Takes the probes one after another, for as long as the source has them. */
void search_pursue(sigma_search *search, const sweep_stage *base, probe_source source);

/* What multiplies the base's sigma at this index of the width grid. It is 0 until the search is done, and if no probe
 * succeeded. */
double search_factor(const sigma_search *search, size_t width);
/* Says why that is 0 although the search is done, and returns false. */
bool search_refuse(const sigma_search *search, GError **error);
/* How many of the entrant's widths, from number `first` on, can share a pass: those that are nested and have one
 * sigma. The search is NULL for a kernel that is not tuned. */
size_t search_shared_widths(const sigma_search *search, const stage_entrant *entrant, size_t first);

#endif
