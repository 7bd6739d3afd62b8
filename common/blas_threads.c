#include "common/blas_threads.h"

#include <cblas.h>

/* The pthread build of OpenBLAS has this, as its handler for fork. */
extern int blas_thread_shutdown_(void) __attribute__((weak));

void blas_threads_stop(void)
{
    openblas_set_num_threads(1);
    /* Its idle threads would spin on every core for the first tenth of a second. */
    if (blas_thread_shutdown_)
        blas_thread_shutdown_();
}
