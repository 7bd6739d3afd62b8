/* What checking a variant finds. A list of findings is a GArray of them. */
#ifndef VERIFY_FINDINGS_H
#define VERIFY_FINDINGS_H

#include <glib.h>
#include <stdbool.h>

typedef enum { OUTCOME_PASS, OUTCOME_NOTE, OUTCOME_SKIP, OUTCOME_FAIL } check_outcome;

typedef struct {
    check_outcome outcome;
    bool is_contract; /* it is a passed rule of the contract */
    char kernel[64], check[32];
    char text[400]; /* one line */
    /* For a note on what could have been missed at a size: that size, and how large a fault. Else zeros. */
    size_t dim, width;
    double missed;
} finding;

GArray *findings_new(void);
G_GNUC_PRINTF(5, 6)
void findings_add(GArray *findings, check_outcome outcome, const char *kernel, const char *check, const char *format,
                  ...);
G_GNUC_PRINTF(6, 7)
void findings_add_missed(GArray *findings, const char *kernel, size_t dim, size_t width, double missed,
                         const char *format, ...);
/* The name of a note which says that the variant's accuracy was held to nothing. */
#define UNCHECKED "unchecked"
/* A standard error below this is rounding. */
#define NO_SPREAD 1e-12
/* As in "0.77 +- 0.10": with the digits that the standard error supports. */
char *findings_figure(double value, double standard_error);
/* The same for the mean of at least two values. */
char *findings_mean_figure(const double *values, size_t count);
size_t findings_count(const GArray *findings, check_outcome outcome);
/* JUnit XML: a suite for the variant, and a test case for each finding. */
char *findings_junit(const GArray *findings, const char *variant);

#endif
