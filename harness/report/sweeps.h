/* Finds the parameters that a study sweeps. */
#ifndef REPORT_SWEEPS_H
#define REPORT_SWEEPS_H

#include "stats/study.h"

/* The series that one figure shows: they differ in the parameter and in the variant, and in nothing else. */
typedef struct {
    cell_key panel; /* without the parameter, whose name stands in the variant's place; the width holds the scope */
    key_id scope;
    const char *parameter, *first_value;
    bool varies;
    GPtrArray *series;
} sweep;

/* The caller frees the array. */
GPtrArray *sweeps_of(const study *source);
/* NULL if the series lacks the parameter. */
const char *sweep_value(const sweep *group, const study_series *series);
cell_key sweep_key_without(const cell_key *key, key_id scope, const char *parameter);

#endif
