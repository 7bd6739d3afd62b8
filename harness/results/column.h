/* The measured columns of results.csv. Metrics declare them, and everything else asks a column what it is. */
#ifndef RESULTS_COLUMN_H
#define RESULTS_COLUMN_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    ROLE_SCORE,     /* how good the approximation is: variants are ranked and plotted by it */
    ROLE_COST,      /* time or memory */
    ROLE_REFERENCE, /* what theory or the exact kernel gives */
    ROLE_DETAIL,
    ROLE_PROBLEM, /* describes the data and kernel, so it is not summarised by cell */
    ROLE_FLAG     /* written as true or false */
} column_role;

typedef enum {
    VALUES_POSITIVE,   /* or zero */
    VALUES_RATE,       /* from 0 to 1 */
    VALUES_TEST_ERROR, /* a rate for classification, and otherwise positive */
    VALUES_SIGNED
} column_range;

typedef enum {
    COMPARES_OTHER,
    COMPARES_KERNELS,    /* the approximate kernel matrix with the exact one */
    COMPARES_PREDICTIONS /* comes from a learner that was tuned on the validation rows */
} column_subject;

/* How far rounding may move a value between two runs that agree. */
typedef enum {
    TOLERANCE_DIRECT,          /* a little, in the kernel's own units */
    TOLERANCE_SOLVED,          /* by a share of the value, which comes out of a linear system */
    TOLERANCE_SOLVED_NEAR_ZERO /* the same, for a value without units that may be 0 */
} column_tolerance;

/* A table of these ends with a row whose name is NULL. */
typedef struct {
    const char *name, *label; /* the label is for axes and captions */
    column_role role;
    column_subject compares;
    column_range range;
    bool higher_is_better;
    bool is_squared;         /* its tolerance and floor apply to its root */
    bool grows_with_entries; /* without bound, so a heavy tail of the approximate kernel's entries is also its own */

    column_tolerance tolerance;
    /* Up to this many rounding errors of a kernel entry, a value is put down to rounding. 0 means never. */
    double floor;
    bool in_kernel_units; /* the floor then scales with the size of the kernel's entries */

    const char *reference; /* the column that is drawn beside it, or NULL */
    const char
        *validation; /* the column by which its parameters are selected, or NULL. It declares its own direction. */
    bool is_bound;   /* of a reference: it limits the score, and does not predict it */
    bool comes_last; /* stands after all columns without this mark */
} column_info;

/* A place in the order of results.csv, below column_count(). It differs between builds, so it is never stored. */
typedef size_t column_id;

/* Call once for each column, at start-up. The column must last as long as the program. */
void column_register(const column_info *column);

size_t column_count(void);
const column_info *column_at(column_id column);
/* It is a fault of the program to ask for a name that no column has. */
column_id column_named(const char *name);

#endif
