/* Tells whether the files from which a sampler's command may take its code have changed. */
#ifndef PLUGINS_SAMPLER_SOURCES_H
#define PLUGINS_SAMPLER_SOURCES_H

/* A digest of the size and times of the program, the files that the command names, and the code in their folders, the
 * current folder and PYTHONPATH. NULL if those hold too many files to look through. */
char *sampler_sources_stamp(const char *command);

#endif
