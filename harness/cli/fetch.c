#include "cli/command.h"
#include "common/error.h"
#include "datasets/datasets.h"

#include <stdio.h>
#include <unistd.h>

static void show_progress(size_t received, size_t total)
{
    fprintf(stderr, total ? "\r%.1f of %.1f MB\033[K" : "\r%.1f MB\033[K", (double)received / 1e6, (double)total / 1e6);
}

static void print_addresses(const catalogue_entry *entry)
{
    for (const catalogue_file *file = entry->files; file < entry->files + FILE_COUNT && file->name; file++)
        printf("%s\t%s\n", file->name, file->url);
}

/* Where runs will find a sound copy, or NULL. They look in the cache first, so a damaged copy there must be replaced.
 */
static const char *find_copy(const catalogue_entry *entry, const char *cache)
{
    const char *folder = catalogue_is_in(entry, cache) ? cache : entry->package_folder;
    return catalogue_is_in(entry, folder) && catalogue_check(entry, folder, NULL) ? folder : NULL;
}

/* The files appear together, and only once they are checked. A copy under another compression's name goes too, since
 * runs might read that one instead. */
static bool fill_cache(const catalogue_entry *entry, const char *mirror, const char *cache, GError **error)
{
    g_autoptr(owned_files) files = owned_files_open(cache, "fetch", OWNED_DURABLE);
    const char *drafts = owned_files_begin(files, NULL);
    if (!drafts)
        return input_error(error, "%s: cannot write to the cache; XDG_CACHE_HOME moves it", cache);
    for (const catalogue_file *file = entry->files; file < entry->files + FILE_COUNT && file->name; file++) {
        g_auto(GStrv) names = catalogue_file_names(file);
        for (char **name = names; *name; name++)
            owned_files_draft(files, *name);
    }
    bool shows_progress = isatty(STDERR_FILENO);
    bool is_drafted = cache_draft(entry, mirror, drafts, shows_progress ? show_progress : NULL, error);
    if (shows_progress)
        fputs("\r\033[K", stderr);
    return is_drafted && command_commit(files, error);
}

static bool fetch(const catalogue_entry *entry, const char *mirror)
{
    const dataset_listing *listing = &entry->listing;
    g_autofree char *cache = catalogue_cache_folder(entry);
    const char *copy = entry->bundled ? "the program" : find_copy(entry, cache);
    if (copy) {
        printf("%s is already in %s\n", listing->name, copy);
        return true;
    }
    fprintf(stderr, "Fetching %s from %s\n", listing->name, mirror ? mirror : listing->source);
    g_autoptr(GError) error = NULL;
    bool is_fetched = fill_cache(entry, mirror, cache, &error);
    if (is_fetched)
        printf("%s is now in %s: %zu rows, %zu features. Credit: %s\n", listing->name, cache, listing->rows,
               listing->dim, listing->credit);
    else
        fprintf(stderr, "%s\n%s was not fetched; try again, or give --mirror a URL or a folder that has its files\n",
                error->message, listing->name);
    return is_fetched;
}

int fetch_main(const command *self, int argc, char **argv, GError **error)
{
    g_autofree char *given_mirror = NULL;
    gboolean is_dry = false;
    const GOptionEntry entries[] = {
        {"mirror", 0, 0, G_OPTION_ARG_FILENAME, &given_mirror,
         "Take the files from here instead (default: $" MIRROR_VARIABLE ")", "URL|FOLDER"},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry, "Only print each file's name and original address"},
        G_OPTION_ENTRY_NULL,
    };
    if (!command_parse(self, entries, NULL, 1, G_MAXINT, &argc, &argv, error))
        return STATUS_BAD_INPUT;
    for (int i = 1; i < argc; i++)
        if (!catalogue_find(argv[i], error))
            return STATUS_BAD_INPUT;

    const char *mirror = given_mirror ? given_mirror : g_getenv(MIRROR_VARIABLE);
    int status = STATUS_OK;
    for (int i = 1; i < argc; i++) {
        const catalogue_entry *entry = catalogue_find(argv[i], NULL);
        if (is_dry)
            print_addresses(entry);
        else if (!fetch(entry, mirror && *mirror ? mirror : NULL))
            status = STATUS_BAD_INPUT;
    }
    return status;
}
