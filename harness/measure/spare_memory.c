#include "measure/spare_memory.h"

static size_t spare_bytes;

size_t pass_spare_bytes(void)
{
    return spare_bytes;
}

void pass_set_spare_bytes(size_t bytes)
{
    spare_bytes = bytes;
}
