#include "methods/descent/descent.h"

#include <cblas.h>
#include <math.h>

/* What each running mean keeps at a step. */
static const double VELOCITY_MEMORY = 0.8;
static const double SIZE_MEMORY = 0.9;

bool momentum_new(rfb_context *context, size_t rows, size_t cols, momentum *block)
{
    *block = (momentum){float_matrix(context, rows, cols), float_matrix(context, rows, cols),
                        float_matrix(context, rows, cols)};
    return block->values.data && block->direction.data && block->velocity.data;
}

void momentum_step(momentum *block, rfb_matrix effect, double rate)
{
    int measured = (int)(effect.rows * effect.cols);
    double square = cblas_dsdot(measured, effect.data, 1, effect.data, 1) / measured;
    block->mean_square += (1 - SIZE_MEMORY) * (square - block->mean_square);
    cblas_saxpby((int)(block->values.rows * block->values.cols), (float)(1 - VELOCITY_MEMORY), block->direction.data, 1,
                 (float)VELOCITY_MEMORY, block->velocity.data, 1);

    /* Both running means started at 0, which these factors undo. */
    block->steps++;
    double size = sqrt(block->mean_square / (1 - pow(SIZE_MEMORY, block->steps)));
    if (size > 0)
        rfb_add_scaled(rfb_as_view(block->velocity), -rate / size / (1 - pow(VELOCITY_MEMORY, block->steps)),
                       block->values);
}

double descent_rate(size_t step, size_t steps)
{
    const double warm_up_steps = 3;
    return fmin(1, (double)(step + 1) / warm_up_steps) * (1 - (double)step / (double)steps);
}
