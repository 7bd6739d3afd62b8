#include "sweep/folder.h"

#include "common/error.h"
#include "measure/metric.h"
#include "sweep/manifest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CONFIG_NAME "config.yaml"
#define RESOLVED_NAME "config.resolved.yaml"
#define MANIFEST_START "{\n  \"program\": \"rffbench\""

struct run_folder {
    char *path, *journals;
    int lock;
};

char *run_folder_journals(const char *path)
{
    return g_build_filename(path, "journal", NULL);
}

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* True also of a file that is cut short within `start`. */
static bool starts_with(const char *folder, const char *name, const char *start)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t length = file ? MIN(g_mapped_file_get_length(file), strlen(start)) : 0;
    return file && (length == 0 || memcmp(g_mapped_file_get_contents(file), start, length) == 0);
}

static bool is_config_being_run(const char *folder, const char *name, const sweep_config *config)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat here, given;
    return config->path && stat(path, &here) == 0 && stat(config->path, &given) == 0 && here.st_dev == given.st_dev &&
           here.st_ino == given.st_ino;
}

const char *run_folder_config_name(const char *folder, const sweep_config *config)
{
    if (is_config_being_run(folder, RESOLVED_NAME, config))
        return NULL;
    if (!is_config_being_run(folder, CONFIG_NAME, config))
        return CONFIG_NAME;
    return starts_with(folder, CONFIG_NAME, CONFIG_START) ? NULL : RESOLVED_NAME;
}

bool run_folder_holds_config(const char *path, const sweep_config *config)
{
    return is_config_being_run(path, CONFIG_NAME, config) || is_config_being_run(path, RESOLVED_NAME, config);
}

owned_files *run_folder_files(const char *path)
{
    owned_files *files = owned_files_open(path, "run", OWNED_DURABLE);
    if (!holds(path, "journal/lock") && manifest_read_state(path) == MANIFEST_ABSENT)
        return files;
    owned_files_inherit(files, RESULTS_NAME, TABLE_START);
    owned_files_inherit(files, MANIFEST_NAME, MANIFEST_START);
    owned_files_inherit(files, CONFIG_NAME, CONFIG_START);
    owned_files_inherit(files, RESOLVED_NAME, CONFIG_START);
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        if (side_tables[i])
            owned_files_inherit(files, side_tables[i]->file_name, TABLE_START);
    return files;
}

bool run_folder_check(const char *path, const sweep_config *config, GError **error)
{
    if (!*path || (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_DIR)))
        return input_error(error, "\"%s\" is not a folder; name one with -o", path);
    g_autoptr(owned_files) files = run_folder_files(path);
    const char *resolved = run_folder_config_name(path, config);
    if (!owned_files_check(files, RESULTS_NAME, error) || !owned_files_check(files, MANIFEST_NAME, error) ||
        (resolved && !owned_files_check(files, resolved, error)))
        return false;
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        if (side_tables[i] && !owned_files_check(files, side_tables[i]->file_name, error))
            return false;
    return true;
}

/* A shard locks a byte of its own, and a whole run the whole file. The system frees the lock when its holder dies. */
static bool take_lock(run_folder *folder, shard_choice shard, GError **error)
{
    g_autofree char *path = g_build_filename(folder->journals, "lock", NULL);
    folder->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (folder->lock < 0)
        return file_write_error(path, error);
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = shard.count ? 1 : 0};
    range.l_start = (off_t)(shard.count * MOST_SHARDS + shard.index);
    /* Some cluster file systems have no locks. Shards must still run there, and each writes only its own file. */
    if (fcntl(folder->lock, F_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES))
        return true;
    return input_error(error,
                       "%s: another run is using this folder; wait for it to end, or name another folder with -o",
                       folder->path);
}

run_folder *run_folder_claim(const char *path, shard_choice shard, GError **error)
{
    run_folder *folder = g_new(run_folder, 1);
    *folder = (run_folder){g_strdup(path), run_folder_journals(path), -1};
    bool writable = g_mkdir_with_parents(folder->journals, 0777) == 0 && access(path, W_OK) == 0;
    if ((writable || file_write_error(path, error)) && take_lock(folder, shard, error))
        return folder;
    run_folder_free(folder);
    return NULL;
}

void run_folder_free(run_folder *folder)
{
    if (folder->lock >= 0)
        close(folder->lock);
    g_free(folder->journals);
    g_free(folder->path);
    g_free(folder);
}

bool run_folder_has_results(const run_folder *folder)
{
    return holds(folder->path, RESULTS_NAME);
}

bool run_folder_has_complete_results(const run_folder *folder)
{
    return run_folder_has_results(folder) && manifest_read_state(folder->path) != MANIFEST_PARTIAL;
}

static bool has_lines_of(FILE *table, FILE *published)
{
    g_autofree char *wanted = NULL, *line = NULL;
    size_t wanted_room = 0, line_room = 0;
    while (getline(&wanted, &wanted_room, published) >= 0) {
        /* A failed row is tried again, so it may change. */
        for (bool found = strstr(wanted, ",failed,"); !found; found = g_str_equal(line, wanted))
            if (getline(&line, &line_room, table) < 0)
                return false;
    }
    return true;
}

bool run_folder_rows_are_in(const run_folder *folder, const char *draft)
{
    g_autofree char *path = g_build_filename(folder->path, RESULTS_NAME, NULL);
    FILE *published = fopen(path, "re");
    if (!published)
        return errno == ENOENT;
    FILE *table = fopen(draft, "re");
    bool has_all = table && has_lines_of(table, published);
    if (table)
        fclose(table);
    fclose(published);
    return has_all;
}
