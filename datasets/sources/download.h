/* One file over HTTP or HTTPS. */
#ifndef DATASETS_SOURCES_DOWNLOAD_H
#define DATASETS_SOURCES_DOWNLOAD_H

#include <glib.h>
#include <stdbool.h>

typedef enum { DOWNLOAD_FAILED, DOWNLOAD_DONE, DOWNLOAD_NOT_FOUND } download_result;

/* Hears the bytes received so far, and the total, or 0 where the server does not give it. */
typedef void download_progress(size_t received, size_t total);

/* Writes the body to `path`. Any result but DOWNLOAD_DONE sets the error and leaves no file. `progress` may be NULL. */
download_result download(const char *url, const char *path, size_t most_bytes, download_progress *progress,
                         GError **error);

#endif
