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
} finding;

GArray *findings_new(void);
G_GNUC_PRINTF(5, 6)
void findings_add(GArray *findings, check_outcome outcome, const char *kernel, const char *check, const char *format,
                  ...);
/* A standard error below this is rounding. */
#define NO_SPREAD 1e-12
/* As in "0.77 +- 0.10": with the digits that the standard error supports. */
char *findings_figure(double value, double standard_error);
size_t findings_count(const GArray *findings, check_outcome outcome);
/* JUnit XML: a suite for the variant, and a test case for each finding. */
char *findings_junit(const GArray *findings, const char *variant);

#endif
