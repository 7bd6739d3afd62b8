/* One fitted map and its features of some rows, against which the contract's checks compare. */
#ifndef VERIFY_CONTRACT_CASE_H
#define VERIFY_CONTRACT_CASE_H

#include "verify/verify_trial.h"

/* More rows than one vector register holds, and no multiple of any. */
enum { CASE_ROWS = 37 };

typedef struct contract_case {
    verify_trial *trial;
    rfb_problem problem;
    bool is_first; /* of the sizes that the variant accepts */
    rfb_map *map;
    rfb_view x, other_x;
    double *features;                    /* of x, as float64 */
    double *allowance;                   /* for each column: how far rounding may move it */
    const struct contract_case *float64; /* for a float32 case, its float64 twin; else NULL */
    char fault[300];                     /* why the last call returned false or NULL */
} contract_case;

/* Fills `fault` and returns false. */
G_GNUC_PRINTF(2, 3) bool case_fault(contract_case *self, const char *format, ...);

/* The first fits the map, and the second fills in what follows it above. Clear the case either way. */
bool case_fit(contract_case *self);
bool case_start(contract_case *self);
void case_clear(contract_case *self);

/* Features of `x` in blocks of `height` rows, as float64. It returns NULL if the variant leaves one unwritten or not
 * finite, or writes anywhere else. */
double *case_features(contract_case *self, const rfb_map *map, rfb_view x, size_t height);
/* The same from a new fit, in one block. */
double *case_refit(contract_case *self, const rfb_problem *problem, rfb_view x);

bool case_same_bits(const contract_case *self, const double *features, const double *others);
/* Whether `others`, of `width` columns, is `factor` times the case's first columns, up to rounding. A fault starts
 * with `what`. */
bool case_agrees(contract_case *self, const double *others, size_t width, double factor, const char *what);
/* The root mean square error of the kernel that these features of x give, in units of kernel_scale. */
double case_kernel_error(const contract_case *self, const double *features);

#endif
