/* The answer for one kernel and metric: a sentence, a table and figures. */
#ifndef REPORT_ANSWER_H
#define REPORT_ANSWER_H

#include "report/figure.h"
#include "report/table.h"
#include "stats/overall.h"

typedef struct {
    const overview *view;
    const char *subject, *headline; /* the second is NULL if there is nothing to say */
    /* These belong to the report's lists, and may be NULL. With one data set, `table` and `means` are its own. */
    const text_table *table;
    const figure *means, *ratios;
} answer;

/* In the order of their importance to a reader. The first `limit` get their subject and headline. */
GArray *answers_of(const GPtrArray *overviews, size_t limit);
/* Whether it is a score on which variants are ranked. */
bool answer_is_main(const answer *self);

#endif
