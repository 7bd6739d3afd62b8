/* Who makes a pass: the code, libraries and kind of processor that decide its bits. */
#ifndef SWEEP_MAKER_H
#define SWEEP_MAKER_H

#include <jansson.h>

/* An object whose keys are those of run.json. */
json_t *maker_description(void);

#endif
