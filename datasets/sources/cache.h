/* Gets a catalogue entry's files for the user's cache. */
#ifndef DATASETS_SOURCES_CACHE_H
#define DATASETS_SOURCES_CACHE_H

#include "datasets/sources/catalogue.h"
#include "datasets/sources/download.h"

/* Takes the files from `mirror`, a URL or a folder, or from their own addresses if it is NULL. It puts them in the
 * empty folder `drafts`, and checks them there. */
bool cache_draft(const catalogue_entry *entry, const char *mirror, const char *drafts, download_progress *progress,
                 GError **error);

#endif
