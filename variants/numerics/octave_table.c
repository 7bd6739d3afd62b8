/* Piecewise polynomial tables of slow functions. */
#include "numerics/loops.h"

#include <math.h>
#include <stdlib.h>

enum { PIECES_PER_OCTAVE = 1 << PIECE_BITS, FIRST_OCTAVE = -32 };

/* The coefficients of the polynomial through these points: Newton's divided differences, multiplied out. */
static void interpolate(const double *nodes, double *values)
{
    for (int order = 1; order < PIECE_TERMS; order++)
        for (int i = PIECE_TERMS - 1; i >= order; i--)
            values[i] = (values[i] - values[i - 1]) / (nodes[i] - nodes[i - order]);
    for (int order = PIECE_TERMS - 2; order >= 0; order--)
        for (int i = order; i < PIECE_TERMS - 1; i++)
            values[i] -= nodes[order] * values[i + 1];
}

octave_table *octave_table_new(double (*function)(double s, double argument), double argument)
{
    int octaves = 0;
    while (function(ldexp(1, FIRST_OCTAVE + octaves), argument) > 1e-25)
        octaves++;
    int pieces = octaves * PIECES_PER_OCTAVE;
    octave_table *table = malloc(sizeof *table + (size_t)pieces * sizeof *table->pieces);
    if (!table)
        return NULL;
    *table = (octave_table){ldexp(1, FIRST_OCTAVE), ldexp(1, FIRST_OCTAVE + octaves), function, argument};

    double nodes[PIECE_TERMS]; /* Chebyshev's */
    for (int i = 0; i < PIECE_TERMS; i++)
        nodes[i] = cos(M_PI * (i + 0.5) / PIECE_TERMS);
    for (int piece = 0; piece < pieces; piece++) {
        for (int i = 0; i < PIECE_TERMS; i++) {
            double within = 1 + (piece % PIECES_PER_OCTAVE + (nodes[i] + 1) / 2) / PIECES_PER_OCTAVE;
            table->pieces[piece][i] = function(ldexp(within, FIRST_OCTAVE + piece / PIECES_PER_OCTAVE), argument);
        }
        interpolate(nodes, table->pieces[piece]);
    }
    return table;
}
