/* Low-discrepancy points in the unit cube. Point sets are float64, one point a row, and start at index 0. */
#ifndef STEPS_SEQUENCES_SEQUENCE_H
#define STEPS_SEQUENCES_SEQUENCE_H

#include <rffbench/variant.h>

/* In the order of sequence_names. */
typedef enum { SEQUENCE_SOBOL, SEQUENCE_HALTON } sequence_kind;
extern const char *const sequence_names[];

enum { SEQUENCE_MAX_COORDINATES = 21201, SEQUENCE_INDEX_BITS = 30 };
/* Columns are made a cache line at a time, since walking down one column of a wide matrix misses at every row. */
enum { SEQUENCE_STRIP = 8 };

/* Scrambled points, each uniform strictly inside the cube. Fewer rows give a prefix. */
rfb_status sequence_fill(sequence_kind kind, rfb_context *context, rfb_matrix points, rfb_error *error);
/* The scratch memory that it takes. */
size_t sequence_bytes(size_t count, size_t coordinates);

/* The unscrambled Sobol points of Joe and Kuo, in Gray-code order. */
void joe_kuo_points(rfb_matrix points);

/* Owen's scramble of each column, in place. The first b^k values of a column of base b must be the multiples of b^-k,
 * for every k. `bases` does not decrease. */
rfb_status owen_scramble(rfb_context *context, const size_t *bases, rfb_matrix points, rfb_error *error);

#endif
