/* What `export` and `fit` share: from their command line to one row of a sweep, with its map fitted. */
#ifndef CLI_ROW_COMMAND_H
#define CLI_ROW_COMMAND_H

#include "cli/command.h"
#include "model/row.h"

typedef struct {
    const char *output_name, *output_help; /* for -o */
    metric_list metrics;                   /* what `write` computes, for the memory estimate */
    /* Refuses, before the map is fitted, what `write` could not do. */
    bool (*check)(const sweep_row *row, const char *output, GError **error);
    /* Returns the exit status, and sets the error unless that is STATUS_OK. */
    int (*write)(const sweep_row *row, const variant_registry *registry, const char *output, GError **error);
    bool fits_learner; /* it takes --learner, whose metric stands in for `metrics` */
} row_command;

int row_command_run(const command *self, const row_command *how, int argc, char **argv, GError **error);

#endif
