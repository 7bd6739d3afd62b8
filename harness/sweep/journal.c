#include "sweep/journal.h"

#include "common/error.h"
#include "common/owned_files.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static const guint8 MARKER[4] = {0xf7, 'R', 'F', 0xb1};

enum {
    FORMAT = 2,
    WORD = sizeof(guint32),
    KEY_AT = sizeof MARKER + WORD,
    FRAME_BYTES = KEY_AT + sizeof(journal_key) + WORD
};

static guint32 read_word(const guint8 *bytes)
{
    guint32 word;
    memcpy(&word, bytes, WORD);
    return GUINT32_FROM_LE(word);
}

static void append_word(GByteArray *out, guint32 word)
{
    word = GUINT32_TO_LE(word);
    g_byte_array_append(out, (const guint8 *)&word, WORD);
}

static guint32 entry_checksum(const guint8 *entry, size_t payload_length)
{
    return (guint32)crc32_z(0, entry + sizeof MARKER, WORD + sizeof(journal_key) + payload_length);
}

void journal_entry_append(GByteArray *entries, const journal_key *key, const guint8 *payload, size_t length)
{
    size_t start = entries->len;
    g_byte_array_append(entries, MARKER, sizeof MARKER);
    append_word(entries, (guint32)length);
    g_byte_array_append(entries, (const guint8 *)key, sizeof *key);
    g_byte_array_append(entries, payload, (guint)length);
    append_word(entries, entry_checksum(entries->data + start, length));
}

struct journal_index {
    GPtrArray *files;
    GHashTable *keys; /* each points into its entry */
    GArray *makers;
};

static guint hash_key(const void *pointer)
{
    const journal_key *key = pointer;
    return read_word(key->settings) ^ read_word(key->seed) * 2654435761U ^ read_word(key->seed + WORD);
}

static gboolean keys_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(journal_key)) == 0;
}

journal_index *journal_index_new(void)
{
    journal_index *index = g_new(journal_index, 1);
    index->files = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    index->keys = g_hash_table_new(hash_key, keys_equal);
    index->makers = g_array_new(FALSE, FALSE, sizeof(journal_maker));
    return index;
}

void journal_index_free(journal_index *index)
{
    g_hash_table_unref(index->keys);
    g_ptr_array_unref(index->files);
    g_array_unref(index->makers);
    g_free(index);
}

static bool check_format(const guint8 *bytes, size_t length, GError **error)
{
    g_autofree char *start = g_strndup((const char *)bytes, MIN(length, sizeof JOURNAL_FIRST_LINE + 8));
    if (!g_str_has_prefix(start, JOURNAL_TITLE))
        return true;
    guint64 format =
        g_ascii_isdigit(start[strlen(JOURNAL_TITLE)]) ? g_ascii_strtoull(start + strlen(JOURNAL_TITLE), NULL, 10) : 0;
    return format <= FORMAT ||
           input_error(error,
                       "the journal has format %" G_GUINT64_FORMAT " and this version reads format %d; use a later "
                       "rffbench, or name another folder with -o",
                       format, FORMAT);
}

static void add_key(journal_index *index, const journal_key *key)
{
    g_hash_table_add(index->keys, (void *)key);
    for (size_t i = index->makers->len; i-- > 0;)
        if (memcmp(&g_array_index(index->makers, journal_maker, i), &key->maker, sizeof key->maker) == 0)
            return;
    g_array_append_vals(index->makers, &key->maker, 1);
}

bool journal_index_add(journal_index *index, GBytes *file, GError **error)
{
    size_t length;
    const guint8 *at = g_bytes_get_data(file, &length);
    if (length == 0)
        return true;
    if (!check_format(at, length, error))
        return false;
    g_ptr_array_add(index->files, g_bytes_ref(file));

    const guint8 *end = at + length;
    while ((at = memmem(at, (size_t)(end - at), MARKER, sizeof MARKER)) && end - at >= FRAME_BYTES) {
        size_t payload = read_word(at + sizeof MARKER);
        bool whole = payload <= (size_t)(end - at) - FRAME_BYTES &&
                     read_word(at + FRAME_BYTES + payload - WORD) == entry_checksum(at, payload);
        if (whole)
            add_key(index, (const journal_key *)(at + KEY_AT));
        at += whole ? FRAME_BYTES + payload : 1;
    }
    return true;
}

static bool add_file(journal_index *index, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return false;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    if (journal_index_add(index, bytes, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool journal_index_add_folder(journal_index *index, const char *folder, GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return true;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return false;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, JOURNAL_SUFFIX))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    /* Two files may hold different clock readings for one pass, and the same one must win every time. */
    g_ptr_array_sort(paths, by_name);
    for (size_t i = 0; i < paths->len; i++)
        if (!add_file(index, paths->pdata[i], error))
            return false;
    return true;
}

const guint8 *journal_index_find(const journal_index *index, const journal_key *key, size_t *length)
{
    const guint8 *found = g_hash_table_lookup(index->keys, key);
    if (!found)
        return NULL;
    *length = read_word(found - WORD);
    return found + sizeof *key;
}

const journal_maker *journal_index_makers(const journal_index *index, size_t *count)
{
    *count = index->makers->len;
    return (const journal_maker *)index->makers->data;
}

size_t journal_index_count_foreign(const journal_index *index, const journal_key *key)
{
    size_t count = 0;
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, index->keys);
    for (void *other; g_hash_table_iter_next(&entries, &other, NULL);)
        count += memcmp(&((const journal_key *)other)->maker, &key->maker, sizeof key->maker) != 0;
    return count;
}

struct journal_writer {
    char *path;
    int descriptor;
};

static bool complete_first_line(journal_writer *writer, GError **error)
{
    struct stat status;
    if (writer->descriptor < 0 || fstat(writer->descriptor, &status) != 0)
        return file_write_error(writer->path, error);
    static const char LINE[] = JOURNAL_FIRST_LINE;
    size_t present = MIN((size_t)status.st_size, strlen(LINE));
    return file_write_all(writer->descriptor, LINE + present, strlen(LINE) - present, writer->path, error);
}

journal_writer *journal_writer_open(const char *folder, const char *name, GError **error)
{
    g_autoptr(journal_writer) writer = g_new(journal_writer, 1);
    writer->path = g_strconcat(folder, G_DIR_SEPARATOR_S, name, JOURNAL_SUFFIX, NULL);
    writer->descriptor = open(writer->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    return complete_first_line(writer, error) ? g_steal_pointer(&writer) : NULL;
}

void journal_writer_free(journal_writer *writer)
{
    if (writer->descriptor >= 0)
        close(writer->descriptor);
    g_free(writer->path);
    g_free(writer);
}

bool journal_writer_append(journal_writer *writer, const GByteArray *entries, GError **error)
{
    return file_write_all(writer->descriptor, entries->data, entries->len, writer->path, error);
}

bool journal_writer_sync(journal_writer *writer, GError **error)
{
    return fdatasync(writer->descriptor) == 0 || file_write_error(writer->path, error);
}
