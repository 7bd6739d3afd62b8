/* Data sets known by name: where they come from, and where they are kept. */
#ifndef DATASETS_SOURCES_CATALOGUE_H
#define DATASETS_SOURCES_CATALOGUE_H

#include "datasets/sources/spec.h"

/* Gives the spec the entry of its name, and the entry's settings where it has none. */
bool catalogue_apply(dataset_spec *spec, GError **error);
/* The FILE_COUNT paths, or NULLs, of the files that such a spec needs on this machine. */
char **catalogue_paths(const dataset_spec *spec, GError **error);
/* The path of the file in a folder, or NULL. */
char *catalogue_file_in(const catalogue_file *file, const char *folder);
/* Whether the file at `path` has the checksum, if there is one. A mirror may have added a header line. */
bool catalogue_check_sum(const catalogue_file *file, const char *path, GError **error);
/* Puts the entry's files in `folder`, unchecked. `mirror` and `progress` are as for cache_draft. */
bool catalogue_download(const catalogue_entry *entry, const char *mirror, const char *folder,
                        download_progress *progress, GError **error);

#endif
