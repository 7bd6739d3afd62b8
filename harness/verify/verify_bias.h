/* Tests and measures the mean error of a variant at fixed pairs of points. */
#ifndef VERIFY_VERIFY_BIAS_H
#define VERIFY_VERIFY_BIAS_H

#include "verify/verify_probes.h"

/* Whether a sample of replicates agrees with the kernel. It takes more fits to settle a suspicion, and adds a finding
 * if it returns false. */
bool bias_is_absent(probe_set *probes, const GArray *sample);

/* What several samples say of a bias. Start it as zeros. */
typedef struct {
    double widest_standard_error;
    double rank;       /* the size of the bias below, in the fits that chose it */
    char largest[200]; /* its size in the other fits, and its place */
} bias_summary;

void bias_summary_add(bias_summary *summary, const probe_set *probes, const GArray *sample);

#endif
