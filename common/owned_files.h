/* The files that a command owns in a folder. A record there, `.COMMAND-files`, has the checksum of each as it was
 * written, and only a file that still matches is ever replaced or removed. Any other is refused or moved aside.
 *
 * New versions are drafted in a hidden folder and then committed together. The record learns of a file before the file
 * appears, so a command that is killed at any moment still owns what it wrote. */
#ifndef COMMON_OWNED_FILES_H
#define COMMON_OWNED_FILES_H

#include <glib.h>
#include <stdbool.h>

typedef struct owned_files owned_files;

typedef enum {
    OWNED_DURABLE = 1,    /* a commit survives a power cut */
    OWNED_UNRECORDED = 2, /* for files that carry their own checksum; see owned_files_claim */
} owned_options;

/* Reads the record, and writes nothing. The names given below are relative to the folder. */
owned_files *owned_files_open(const char *folder, const char *command, unsigned options);
/* Discards the drafts that were not committed. */
void owned_files_free(owned_files *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_files, owned_files_free)

/* Takes on a file that version 0.1.0 seems to have written: it begins with `start`, and the folder has no full record.
 * Nothing shows whether it was edited, so where it would be lost it moves to `earlier/`. Returns whether it did. */
bool owned_files_inherit(owned_files *files, const char *name, const char *start);
/* Takes on a file as it is now, because its content proves it to be the command's. */
void owned_files_claim(owned_files *files, const char *name);
/* Refuses a name that someone else's file has, or a link, or a file that was edited. */
bool owned_files_check(const owned_files *files, const char *name, GError **error);

/* Makes the folder, and waits until no other such command is drafting there. Returns the folder of drafts, in which
 * they have their files' names. The functions below need it. */
const char *owned_files_begin(owned_files *files, GError **error);
/* Returns the path at which to write the file's next version. If none is written, the commit removes the file. */
const char *owned_files_draft(owned_files *files, const char *name);
/* Drafts every recorded file, so that the commit removes those that are not written again. */
void owned_files_draft_all(owned_files *files);
/* Adds to the end of a draft, which this makes even for no bytes. */
bool owned_files_append(owned_files *files, const char *name, const void *bytes, size_t length, GError **error);
/* Puts the drafts in place, in the order in which they were begun. A file in the way that owned_files_check would
 * refuse becomes NAME.edited-1.EXT, unless it equals its draft. More drafts may follow. `notices` gains sentences
 * that tell the user what was moved aside, even on failure. */
bool owned_files_commit(owned_files *files, GPtrArray *notices, GError **error);

/* Sets an error from errno that says what to do, and returns false. */
bool file_write_error(const char *path, GError **error);
bool file_write_all(int descriptor, const void *bytes, size_t length, const char *path, GError **error);

#endif
