/* Work runs side by side on single-threaded BLAS, which keeps the bits independent of -j. */
#ifndef COMMON_BLAS_THREADS_H
#define COMMON_BLAS_THREADS_H

/* It changes the whole process, so only `main` calls it. */
void blas_threads_stop(void);

#endif
