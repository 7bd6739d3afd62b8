#include "sweep/notes.h"

#include "common/error.h"

#include <errno.h>
#include <string.h>

struct run_notes {
    char *folder;
    journal_index *index;
    GByteArray *unsaved;
    GMutex lock;
};

run_notes *run_notes_open(const char *journals, GError **error)
{
    run_notes *notes = g_new(run_notes, 1);
    *notes = (run_notes){g_build_filename(journals, "notes", NULL), journal_index_new(), g_byte_array_new()};
    g_mutex_init(&notes->lock);
    if (!journal_index_add_folder(notes->index, notes->folder, error))
        g_clear_pointer(&notes, run_notes_free);
    return notes;
}

void run_notes_free(run_notes *notes)
{
    g_mutex_clear(&notes->lock);
    g_byte_array_unref(notes->unsaved);
    journal_index_free(notes->index);
    g_free(notes->folder);
    g_free(notes);
}

bool run_notes_find(run_notes *notes, const journal_key *key, void *value, size_t size)
{
    size_t length;
    g_mutex_lock(&notes->lock);
    const guint8 *found = journal_index_find(notes->index, key, &length);
    g_mutex_unlock(&notes->lock);
    if (!found || length != size)
        return false;
    memcpy(value, found, size);
    return true;
}

void run_notes_add(run_notes *notes, const journal_key *key, const void *value, size_t size)
{
    GByteArray *entry = g_byte_array_new();
    journal_entry_append(entry, key, value, size);
    g_mutex_lock(&notes->lock);
    g_byte_array_append(notes->unsaved, entry->data, entry->len);
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(entry);
    journal_index_add(notes->index, bytes, NULL);
    g_mutex_unlock(&notes->lock);
}

bool run_notes_save(run_notes *notes, GError **error)
{
    if (notes->unsaved->len == 0)
        return true;
    if (g_mkdir_with_parents(notes->folder, 0777) != 0)
        return input_error(error, "%s: cannot write: %s", notes->folder, g_strerror(errno));
    /* Shards share the file. Should their writes collide, readers pass over the damage and the note is made again. */
    g_autoptr(journal_writer) writer = journal_writer_open(notes->folder, "main", error);
    return writer && journal_writer_append(writer, notes->unsaved, error);
}
