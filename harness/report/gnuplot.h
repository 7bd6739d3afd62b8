/* Has gnuplot draw figures whose scripts and data are written. */
#ifndef REPORT_GNUPLOT_H
#define REPORT_GNUPLOT_H

#include "report/figure.h"

/* The extensions of the files that a script draws, ending with NULL. */
extern const char *const GNUPLOT_PICTURES[];

/* Draws with up to `processes` at once. The figures' stems are relative to `folder`. A figure that fails leaves no
 * picture, and does not stop the others. Returns NULL, or what went wrong first, which the caller frees. */
char *gnuplot_draw(const GPtrArray *figures, const char *folder, size_t processes);

#endif
