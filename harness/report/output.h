/* The files of a report. They are drafted, and then take the place of the last report's. */
#ifndef REPORT_OUTPUT_H
#define REPORT_OUTPUT_H

#include "common/owned_files.h"

typedef struct {
    owned_files *files;
    const char *folder; /* of the drafts */
    GHashTable *stems;
} report_output;

report_output *output_open(const char *folder, GError **error);
void output_free(report_output *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(report_output, output_free)

/* `subfolder/name`, made of `words` and used by no other file of this report. The caller frees it. */
char *output_new_stem(report_output *output, const char *subfolder, const char *words);
bool output_write(report_output *output, const char *stem, const char *extension, const GString *text, GError **error);
/* Names a draft that gnuplot is about to write. */
void output_expect(report_output *output, const char *stem, const char *extension);
/* Discards a draft. */
void output_remove(const report_output *output, const char *name);
/* Puts the drafts in place. The first commit removes the last report's other files. Files that are not the report's
 * own, or were edited, move aside, and `notices` gets a sentence on each. */
bool output_commit(report_output *output, GPtrArray *notices, GError **error);

#endif
