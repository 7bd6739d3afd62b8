/* A figure as a gnuplot script and its data, which draw NAME.svg and NAME.pdf when run in their folder. */
#ifndef REPORT_SCRIPT_H
#define REPORT_SCRIPT_H

#include "report/figure.h"

/* Returns the script, and fills `data`. The stem must be set. The caption gains the full form of each label that had to
 * be shortened. */
GString *script_of(figure *self, GString *data);

#endif
