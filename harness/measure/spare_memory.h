/* The memory that each pass may take beyond its estimate, to save time. It must change no result, so it is no part of
 * a description, and it is set for the whole process. */
#ifndef MEASURE_SPARE_MEMORY_H
#define MEASURE_SPARE_MEMORY_H

#include <stddef.h>

/* It is 0 until it is set, which must happen before any pass starts. */
size_t pass_spare_bytes(void);
void pass_set_spare_bytes(size_t bytes);

#endif
