/* Unscrambled low-discrepancy points. They are float64, one point per row, and start at index 0. */
#ifndef STEPS_SEQUENCES_POINTS_H
#define STEPS_SEQUENCES_POINTS_H

#include <rffbench/sampling.h>

/* Columns are made a cache line at a time, since walking down one column of a wide matrix misses at every row. */
enum { SEQUENCE_STRIP = 8 };

/* Fills the points, and each column's base. Returns false if memory runs out. */
bool unscrambled_points(rfb_sequence_kind kind, size_t *bases, rfb_matrix points);
/* Sobol points from the direction numbers of Joe and Kuo (2008), in Gray-code order. */
void joe_kuo_points(rfb_matrix points);

#endif
