#include "fuzz.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_FOLDERS = 4 };

static const char DIVIDER[] = "\n====\n";

static char *folder;
static variant_registry *registry;

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void set_up(void)
{
    /* GLib only warns of a misuse, such as an error set twice. */
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    /* The report then finds no gnuplot, and writes its scripts without drawing them. */
    g_setenv("PATH", "/nonexistent", true);
    folder = g_dir_make_tmp("rffbench-fuzz-XXXXXX", NULL);
    registry = variant_registry_new((guest_sources){0}, 0, NULL);
    g_assert(folder && registry);
    atexit(remove_folder);
}

bool fuzz_run(const void *bytes, size_t length)
{
    if (!folder)
        set_up();
    g_autoptr(GBytes) input = g_bytes_new(bytes, length);
    return fuzz_target(input);
}

GPtrArray *fuzz_parts(GBytes *input, size_t count)
{
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    size_t left = 0;
    const char *at = g_bytes_get_data(input, &left);
    while (parts->len < count) {
        const char *end = left && parts->len + 1 < count ? memmem(at, left, DIVIDER, strlen(DIVIDER)) : NULL;
        size_t length = end ? (size_t)(end - at) : left;
        /* A copy, so that reading past a part is reading past an allocation. */
        g_ptr_array_add(parts, g_bytes_new(at, length));
        left = end ? left - length - strlen(DIVIDER) : 0;
        at = end ? end + strlen(DIVIDER) : NULL;
    }
    return parts;
}

char *fuzz_text(GBytes *part)
{
    size_t length = 0;
    const char *bytes = g_bytes_get_data(part, &length);
    return length ? g_strndup(bytes, strnlen(bytes, length)) : g_strdup("");
}

const char *fuzz_folder(void)
{
    return folder;
}

const char *fuzz_file(const char *name, GBytes *part)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    size_t length = 0;
    const char *bytes = g_bytes_get_data(part, &length);
    remove(path);
    if (!length)
        return NULL;
    bool written = g_file_set_contents_full(path, bytes, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    g_assert(written);
    return g_intern_string(path);
}

const variant_registry *fuzz_registry(void)
{
    return registry;
}
