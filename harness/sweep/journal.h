/* Finished passes, in files that only ever grow.
 *
 * A file is the line "rffbench journal 2" and then entries: a marker, the payload's length, a key, the payload, and a
 * CRC-32 of the three before it. Lengths and checksums take four bytes, least significant first. A reader passes over
 * whatever is not a whole entry, so a torn tail or a damaged byte costs only the entries that it touches. */
#ifndef SWEEP_JOURNAL_H
#define SWEEP_JOURNAL_H

#include <glib.h>
#include <stdbool.h>

#define JOURNAL_TITLE "rffbench journal "
#define JOURNAL_FIRST_LINE JOURNAL_TITLE "2\n"
#define JOURNAL_SUFFIX ".journal"

typedef struct {
    guint8 bytes[8];
} journal_maker;

typedef struct {
    journal_maker maker; /* who made the pass; see key.h */
    guint8 settings[16]; /* what the pass is, but for its seed */
    guint8 seed[8];
} journal_key;

typedef struct journal_index journal_index;

journal_index *journal_index_new(void);
void journal_index_free(journal_index *index);
/* Adds one file's entries, and keeps a reference to its bytes. Any bytes will do, but for a later format. */
bool journal_index_add(journal_index *index, GBytes *file, GError **error);
/* Adds every journal in a folder, which need not exist. */
bool journal_index_add_folder(journal_index *index, const char *folder, GError **error);

/* Threads may call these at once. The payload, or NULL, lasts as long as the index. */
const guint8 *journal_index_find(const journal_index *index, const journal_key *key, size_t *length);
/* The entries whose maker is not that of `key`. */
size_t journal_index_count_foreign(const journal_index *index, const journal_key *key);
/* Every maker that has entries, in the order in which they first occur. */
const journal_maker *journal_index_makers(const journal_index *index, size_t *count);

void journal_entry_append(GByteArray *entries, const journal_key *key, const guint8 *payload, size_t length);

typedef struct journal_writer journal_writer;

/* Opens or creates NAME.journal in the folder. The caller must be its only writer. */
journal_writer *journal_writer_open(const char *folder, const char *name, GError **error);
void journal_writer_free(journal_writer *writer);
/* Once it returns, the entries outlive the process; after a sync, the machine too. One thread appends at a time,
 * and any may sync meanwhile. */
bool journal_writer_append(journal_writer *writer, const GByteArray *entries, GError **error);
bool journal_writer_sync(journal_writer *writer, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(journal_index, journal_index_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(journal_writer, journal_writer_free)

#endif
