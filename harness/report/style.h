/* The colour and marker of each variant. */
#ifndef REPORT_STYLE_H
#define REPORT_STYLE_H

#include "stats/study.h"

/* As many variants as one figure can keep apart. */
enum { STYLE_COUNT = 12 };

typedef struct {
    const char *colour;
    int marker; /* gnuplot's point type */
} line_style;

/* By each variant's place. The caller frees the array. */
line_style *styles_of(const study *source);

#endif
