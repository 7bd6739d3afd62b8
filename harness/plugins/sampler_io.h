/* What a sampler's command is given, and what it must write. */
#ifndef PLUGINS_SAMPLER_IO_H
#define PLUGINS_SAMPLER_IO_H

#include "plugins/registry.h"

/* The command's own words, then m, d, a 31-bit seed and the output path. */
char **sampler_words(const variant_entry *entry, const rfb_problem *problem, const char *output_path);
/* Text that changes with the command, or with a file that it names. */
char *sampler_stamp(const variant_entry *entry);
/* This process's environment, with the kernel, the variant's parameters and the path of the training rows. */
char **sampler_environment(char *const *assignments, const rfb_kernel *kernel, const char *rows_path);
/* The bytes of a sampler_draw, or NULL. */
GBytes *sampler_read(const char *path, const rfb_problem *problem, GError **error);

#endif
