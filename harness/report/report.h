/* Makes a run folder's summary, figures, tables and page from its files. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "report/answer.h"

enum { REPORT_DEFAULT_LIMIT = 60, REPORT_LEADING_ANSWERS = 4 };

typedef struct {
    study_options study;
    size_t limit; /* on figures, and on tables */
    size_t processes;
} report_options;

typedef struct {
    const char *folder;
    run_results *results, *selected; /* the second is NULL unless parameters were selected */
    study *study;                    /* of what the options show */
    study *whole;                    /* of everything, for the CSV files; NULL if nothing is hidden */
    GPtrArray *overviews;
    GArray *answers;
    GPtrArray *findings, *figures, *tables;
    GPtrArray *cautions; /* sentences on the results */
    GPtrArray *notices;  /* sentences on the report: what it left out, set aside or could not draw */
    bool drawing_failed;
} run_report;

/* Reads and checks everything before it changes a file. The options' texts must outlive the result. */
run_report *report_write(const char *folder, const report_options *options, GError **error);
void report_free(run_report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_report, report_free)

/* How many of the answers the page and the terminal lead with. */
size_t report_leading_answers(const run_report *report);

/* The text of report.html, with the drawn figures inside it. */
GString *report_page(const run_report *report);

#endif
