#include "plugins/sampler_sources.h"

#include "common/digest.h"

#include <glib/gstdio.h>
#include <stdbool.h>
#include <string.h>

enum { DEEPEST_FOLDER = 4, MOST_ENTRIES = 50000 };

typedef struct {
    GPtrArray *lines; /* one per file of code */
    size_t entries;
} source_walk;

/* Other files are left out because results and logs change during every run. */
static bool is_code(const char *name, const GStatBuf *file)
{
    static const char *const endings[] = {".py",  ".pyx", ".R",  ".r",   ".jl", ".m", ".sh", ".bash", ".pl", ".rb",
                                          ".lua", ".js",  ".so", ".jar", ".c",  ".h", ".cc", ".cpp",  NULL};
    const char *ending = strrchr(name, '.');
    return (file->st_mode & S_IXUSR) || (ending && g_strv_contains(endings, ending));
}

static void add_file(source_walk *walk, const char *path, const GStatBuf *file)
{
    g_ptr_array_add(walk->lines, g_strdup_printf("%s %jd %jd.%09ld", path, (intmax_t)file->st_size,
                                                 (intmax_t)file->st_ctim.tv_sec, file->st_ctim.tv_nsec));
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded. */
static void add_folder(source_walk *walk, const char *folder, int depth)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing)) && ++walk->entries <= MOST_ENTRIES;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf file;
        if (*name == '.' || g_stat(path, &file) != 0)
            continue;
        if (S_ISDIR(file.st_mode) && depth < DEEPEST_FOLDER)
            add_folder(walk, path, depth + 1);
        else if (S_ISREG(file.st_mode) && is_code(name, &file))
            add_file(walk, path, &file);
    }
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *sampler_sources_stamp(const char *command)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    source_walk walk = {lines};
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(folders, g_get_current_dir());
    g_auto(GStrv) searched = g_strsplit(g_getenv("PYTHONPATH") ? g_getenv("PYTHONPATH") : "", ":", 0);
    for (char **folder = searched; *folder; folder++)
        g_hash_table_add(folders, g_canonicalize_filename(*folder, NULL));

    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(command, NULL, &words, NULL);
    for (char **word = words; *word; word++) {
        g_autofree char *path = word == words ? g_find_program_in_path(*word) : g_canonicalize_filename(*word, NULL);
        GStatBuf file;
        if (!path || g_stat(path, &file) != 0 || !S_ISREG(file.st_mode))
            continue;
        add_file(&walk, path, &file);
        /* The neighbours of a program on the PATH are not its own. */
        if (word != words || strchr(*word, '/'))
            g_hash_table_add(folders, g_path_get_dirname(path));
    }
    g_autoptr(GList) distinct = g_hash_table_get_keys(folders);
    for (const GList *folder = distinct; folder; folder = folder->next)
        add_folder(&walk, folder->data, 0);
    if (walk.entries > MOST_ENTRIES)
        return NULL;
    g_ptr_array_sort(lines, by_text);
    g_ptr_array_add(lines, NULL);
    g_autofree char *text = g_strjoinv("\n", (char **)lines->pdata);
    return digest_text(text);
}
