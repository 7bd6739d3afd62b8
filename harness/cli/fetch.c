#include "cli/command.h"
#include "common/error.h"
#include "common/owned_files.h"
#include "datasets/datasets.h"

#include <stdio.h>
#include <unistd.h>

extern const command fetch_command;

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
    bool is_filled = cache_draft(entry, mirror, drafts, shows_progress ? show_progress : NULL, error) &&
                     owned_files_commit(files, error);
    if (shows_progress)
        fputs("\r\033[K", stderr);
    g_autoptr(GPtrArray) notices = owned_files_take_notices(files);
    command_print_notices(notices);
    return is_filled;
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

static int run(int argc, char **argv)
{
    g_autofree char *given_mirror = NULL;
    gboolean is_dry = false;
    const GOptionEntry entries[] = {
        {"mirror", 0, 0, G_OPTION_ARG_FILENAME, &given_mirror,
         "Take the files from here instead (default: $" MIRROR_VARIABLE ")", "URL|FOLDER"},
        {"dry-run", 0, 0, G_OPTION_ARG_NONE, &is_dry, "Only print each file's name and original address"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GError) error = NULL;
    if (!command_parse(&fetch_command, entries, NULL, 1, G_MAXINT, &argc, &argv, &error))
        return command_refuse(error);
    for (int i = 1; i < argc; i++)
        if (!catalogue_find(argv[i], &error))
            return command_refuse(error);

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

const command fetch_command = {"fetch", "NAME...", "Download data sets of the catalogue to your cache", run};
