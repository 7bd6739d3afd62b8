/* Parameters that variants and kernels declare, and that the host parses and checks for them. */
#ifndef RFFBENCH_PARAMS_H
#define RFFBENCH_PARAMS_H

#include <rffbench/status.h>
#include <stdbool.h>
#include <stddef.h>

RFB_BEGIN_DECLS

enum { RFB_MAX_PARAMS = 16 };

typedef enum { RFB_PARAM_INTEGER, RFB_PARAM_REAL, RFB_PARAM_BOOLEAN, RFB_PARAM_CHOICE } rfb_param_type;

/* A table of these ends with a row whose name is NULL. A NULL table has no parameters. */
typedef struct {
    const char *name;
    rfb_param_type type;
    const char *default_value;  /* as a user would write it; NULL lets the method decide, and reads as NaN */
    double low, high;           /* the range of a number, ends included */
    bool above_low;             /* excludes `low` itself */
    const char *const *choices; /* ends with NULL */
    const char *summary;
} rfb_param;

/* Values in the order of the table. A boolean is 0 or 1, and a choice is its index. */
typedef struct {
    double values[RFB_MAX_PARAMS];
} rfb_settings;

rfb_settings rfb_settings_default(const rfb_param *params);
/* Parses `text` whole, in any locale. A failure's message names the parameter and what it accepts. */
rfb_status rfb_settings_set(const rfb_param *params, rfb_settings *settings, const char *name, const char *text,
                            rfb_error *error);
/* The defaults, overridden by "key=value;key=value". `text` may be NULL or empty. */
rfb_status rfb_settings_parse(const rfb_param *params, const char *text, rfb_settings *settings, rfb_error *error);
/* The reverse, with every value by name, defaults too, so that the text outlives a change of defaults. Release it with
 * free. It is NULL if memory runs out. */
char *rfb_settings_text(const rfb_param *params, const rfb_settings *settings);

RFB_END_DECLS

#endif
