/* Writes figures as gnuplot scripts, and has gnuplot draw them. */
#ifndef REPORT_GNUPLOT_H
#define REPORT_GNUPLOT_H

#include "report/figure.h"

/* Returns a script that draws NAME.svg and NAME.pdf when run in its folder, and fills its `data`. The stem must be set.
 * The caption gains the full form of each label that had to be shortened. */
GString *script_of(figure *self, const line_style *styles, GString *data);

/* The extensions of the files that a script draws, ending with NULL. */
extern const char *const GNUPLOT_PICTURES[];

/* Draws with up to `processes` at once. The figures' stems are relative to `folder`. A figure that fails leaves no
 * picture, and does not stop the others. Returns NULL, or what went wrong first, which the caller frees. */
char *gnuplot_draw(const GPtrArray *figures, const char *folder, size_t processes);

#endif
