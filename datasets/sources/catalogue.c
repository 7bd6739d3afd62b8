#include "datasets/sources/catalogue.h"
#include "common/error.h"
#include "datasets/prepare/source.h"
#include "datasets/read/input/input.h"

#include <string.h>

const catalogue_entry *catalogue_find(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (const dataset_listing *listing; (listing = dataset_catalogue_at(names->len));) {
        if (g_str_equal(name, listing->name))
            return (const catalogue_entry *)listing;
        g_ptr_array_add(names, (char *)listing->name);
    }
    g_autofree char *suggestion = suggest_name(name, (const char *const *)names->pdata);
    input_error(error, "unknown data set \"%s\"%s", name, suggestion);
    return NULL;
}

bool catalogue_apply(dataset_spec *spec, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const catalogue_entry *entry = spec->entry = catalogue_find(spec->name, &cause);
    if (!entry)
        return input_error(error, "%s (data of your own needs `path` or `generator`)", cause->message);
    if (entry->test_rows && spec->values[KEY_TEST_FRACTION])
        return input_error(error, "%s comes with its own test rows; remove `test_fraction`", spec->name);
    if (entry->files[KEY_LABELS_PATH].name && spec->values[KEY_TARGET] && !spec_is(spec, KEY_TARGET, "none"))
        return input_error(error, "%s has its labels in a file of their own; remove `target`", spec->name);
    if (!spec->values[KEY_TARGET])
        spec_default(spec, KEY_TASK, dataset_task_name(entry->listing.task));
    spec_default(spec, KEY_TARGET, entry->target);
    spec_default(spec, KEY_SCALING, entry->scaling);
    spec->has_labels_file = entry->files[KEY_LABELS_PATH].name && !spec->values[KEY_TARGET];
    return true;
}

char **catalogue_file_names(const catalogue_file *file)
{
    static const char *const endings[] = {"", ".gz", ".bz2", ".xz", ".zst"};
    int stem = (int)strlen(file->name);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(file->name, endings[i]))
            stem -= (int)strlen(endings[i]);
    char **names = g_new0(char *, G_N_ELEMENTS(endings) + 1);
    names[0] = g_strdup(file->name);
    for (size_t i = 0, count = 1; i < G_N_ELEMENTS(endings); i++)
        if (!g_str_equal(file->name + stem, endings[i]))
            names[count++] = g_strdup_printf("%.*s%s", stem, file->name, endings[i]);
    return names;
}

char *catalogue_file_in(const catalogue_file *file, const char *folder)
{
    g_auto(GStrv) names = catalogue_file_names(file);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

bool catalogue_is_in(const catalogue_entry *entry, const char *folder)
{
    bool is_there = folder && *folder;
    for (size_t i = 0; is_there && i < FILE_COUNT && entry->files[i].name; i++) {
        g_autofree char *path = catalogue_file_in(&entry->files[i], folder);
        is_there = path != NULL;
    }
    return is_there;
}

char *catalogue_cache_folder(const catalogue_entry *entry)
{
    return g_build_filename(g_get_user_cache_dir(), "rffbench", entry->listing.name, NULL);
}

static bool check_shape(const catalogue_entry *entry, const char *path, const dataset_source *source, GError **error)
{
    size_t test_rows = source->parts[PART_TEST].table.rows, rows = source->parts[PART_MAIN].table.rows;
    size_t dim = source->layout.count - !entry->files[KEY_LABELS_PATH].name;
    size_t wanted_rows = entry->listing.rows - entry->test_rows;
    if (rows == wanted_rows && test_rows == entry->test_rows && dim == entry->listing.dim)
        return true;
    return input_error(error,
                       "%s: %s should have %zu rows, %zu test rows and %zu features, but has %zu, %zu and %zu; this "
                       "copy is incomplete or is other data",
                       path, entry->listing.name, wanted_rows, entry->test_rows, entry->listing.dim, rows, test_rows,
                       dim);
}

static bool read_folder(const dataset_spec *spec, const char *folder, size_t memory_limit, dataset *data,
                        GError **error)
{
    const catalogue_entry *entry = spec->entry;
    size_t count = spec->has_labels_file ? FILE_COUNT : KEY_LABELS_PATH;
    g_auto(GStrv) paths = g_new0(char *, FILE_COUNT + 1);
    for (size_t i = 0; i < count && entry->files[i].name; i++)
        if (!(paths[i] = catalogue_file_in(&entry->files[i], folder)))
            return input_error(error, "%s: the folder has no %s", folder, entry->files[i].name);
    return source_read_files(spec, (const char *const *)paths, NULL, memory_limit, data, error) &&
           check_shape(entry, paths[KEY_PATH], data->source, error);
}

bool catalogue_read(const dataset_spec *spec, size_t memory_limit, dataset *data, GError **error)
{
    const catalogue_entry *entry = spec->entry;
    if (entry->bundled) {
        g_autoptr(GBytes) bytes = g_bytes_new_static(entry->bundled, *entry->bundled_size);
        return source_read_files(spec, (const char *[FILE_COUNT]){spec->name}, bytes, memory_limit, data, error);
    }
    if (spec->catalogue_folder)
        return read_folder(spec, spec->catalogue_folder, memory_limit, data, error);

    g_autofree char *cache = catalogue_cache_folder(entry);
    const char *folders[] = {cache, entry->package_folder, g_getenv(MIRROR_VARIABLE)};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (catalogue_is_in(entry, folders[i]))
            return read_folder(spec, folders[i], memory_limit, data, error);
    return input_error(error, "the data set %s is not on this machine; run `rffbench fetch %s`%s%s", spec->name,
                       spec->name, entry->package ? ", or install Debian's " : "",
                       entry->package ? entry->package : "");
}

bool catalogue_check_sum(const catalogue_file *file, const char *path, GError **error)
{
    if (!file->sha256)
        return true;
    g_autoptr(input) in = input_open(path, NULL, NULL, error);
    if (!in)
        return false;
    g_autoptr(GChecksum) whole = g_checksum_new(G_CHECKSUM_SHA256), below_header = g_checksum_new(G_CHECKSUM_SHA256);
    for (bool in_header = true; !in->at_end || input_size(in); in->start = in->end) {
        if (!input_need(in, 1, error))
            return false;
        g_checksum_update(whole, (const guchar *)in->start, (gssize)input_size(in));
        if (in_header) {
            char *line_end = memchr(in->start, '\n', input_size(in));
            in_header = !line_end;
            in->start = line_end ? line_end + 1 : in->end;
        }
        g_checksum_update(below_header, (const guchar *)in->start, (gssize)input_size(in));
    }
    return g_str_equal(g_checksum_get_string(whole), file->sha256) ||
           g_str_equal(g_checksum_get_string(below_header), file->sha256) ||
           input_error(error, "%s: its SHA-256 checksum after unpacking is %s, but the published file's is %s", path,
                       g_checksum_get_string(whole), file->sha256);
}

bool catalogue_check(const catalogue_entry *entry, const char *folder, GError **error)
{
    g_autoptr(dataset_spec) spec = dataset_spec_new(entry->listing.name, NULL);
    spec->catalogue_folder = folder;
    g_autoptr(dataset) data = dataset_spec_finish(spec, error) ? dataset_load(spec, SIZE_MAX, error) : NULL;
    bool is_sound = data != NULL;
    for (size_t i = 0; is_sound && i < FILE_COUNT && entry->files[i].name; i++) {
        g_autofree char *path = catalogue_file_in(&entry->files[i], folder);
        is_sound = catalogue_check_sum(&entry->files[i], path, error);
    }
    return is_sound;
}
