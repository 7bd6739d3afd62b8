/* A figure as a gnuplot script and its data, which draw NAME.svg and NAME.pdf when run in their folder. */
#ifndef REPORT_SCRIPT_H
#define REPORT_SCRIPT_H

#include "report/figure.h"

/* `name` is that of the files, without folder or extension. The caption gains the full form of each label that had to
 * be shortened. */
void script_write(figure *self, const char *name, GString *script, GString *data);

#endif
