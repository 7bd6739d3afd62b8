#include "datasets/sources/cache.h"
#include "common/error.h"

#include <gio/gio.h>

enum { MOST_CELL_BYTES = 32, MOST_HEADER_BYTES = 1 << 20 };

static bool copy_file(const catalogue_file *file, const char *mirror, const char *folder, GError **error)
{
    g_autofree char *path = catalogue_file_in(file, mirror);
    if (!path)
        return input_error(error, "%s: the folder has no %s, with that compression, another or none", mirror,
                           file->name);
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GFile) from = g_file_new_for_path(path), to = g_file_new_build_filename(folder, name, NULL);
    return g_file_copy(from, to, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, error);
}

static bool download_file(const catalogue_entry *entry, const catalogue_file *file, const char *mirror,
                          const char *folder, download_progress *progress, GError **error)
{
    size_t most_bytes = entry->listing.rows * (entry->listing.dim + 1) * MOST_CELL_BYTES + MOST_HEADER_BYTES;
    g_auto(GStrv) names = catalogue_file_names(file);
    g_autoptr(GError) cause = NULL;
    download_result result = DOWNLOAD_NOT_FOUND;
    for (char **name = names; *name && result == DOWNLOAD_NOT_FOUND && (mirror || name == names); name++) {
        g_autofree char *url = mirror ? g_build_path("/", mirror, *name, NULL) : g_strdup(file->url);
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autoptr(GError) latest = NULL;
        result = download(url, path, most_bytes, progress, &latest);
        /* Where no name is found, the error gives the usual one. */
        if (latest && (!cause || result == DOWNLOAD_FAILED)) {
            g_clear_error(&cause);
            cause = g_steal_pointer(&latest);
        }
    }
    if (result != DOWNLOAD_DONE)
        g_propagate_error(error, g_steal_pointer(&cause));
    return result == DOWNLOAD_DONE;
}

bool cache_draft(const catalogue_entry *entry, const char *mirror, const char *drafts, download_progress *progress,
                 GError **error)
{
    for (const catalogue_file *file = entry->files; file < entry->files + FILE_COUNT && file->name; file++)
        if (!(mirror && !strstr(mirror, "://") ? copy_file(file, mirror, drafts, error)
                                               : download_file(entry, file, mirror, drafts, progress, error)))
            return false;
    g_autoptr(GError) cause = NULL;
    if (catalogue_check(entry, drafts, &cause))
        return true;
    const char *message = cause->message;
    return input_error(error, "what %s gave is not the data: %s", mirror ? mirror : entry->listing.source,
                       message + (g_str_has_prefix(message, drafts) ? strlen(drafts) + 1 : 0));
}
