/* Limits on address space, as `ulimit -v` and `ulimit -d` set. OpenBLAS maps a large buffer for each caller, and
 * retries for ever if it cannot. So under a limit its buffers are mapped ahead, while they are known to fit. */
#ifndef COMMON_ADDRESS_SPACE_H
#define COMMON_ADDRESS_SPACE_H

#include <glib.h>
#include <stdbool.h>

/* These two use the C library alone, so they may be called before the other libraries have started. */
bool address_space_is_limited(void);
bool address_space_has_blas_room(void);

/* The bytes that may still be allocated; SIZE_MAX without a limit. */
size_t address_space_left(void);
/* Makes room for the calling thread to use BLAS, or refuses. */
bool address_space_reserve_first(GError **error);
/* After that, makes room for as many of `threads` as leave `bytes` free, and returns their number, at least 1. */
size_t address_space_reserve_threads(size_t threads, double bytes);

#endif
