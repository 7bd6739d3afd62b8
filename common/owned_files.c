#include "common/owned_files.h"

#include "common/digest.h"
#include "common/error.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* The record's first line ends with its format. Format 1 is version 0.1.0's list of a report's figures and tables. */
#define RECORD_START "rffbench %s files "
#define RECORD_FORMAT "2\n"
/* In place of a checksum, for an inherited file. */
#define UNVERIFIED "-"
#define EARLIER_FOLDER "earlier"

typedef enum { FILE_ABSENT, FILE_OWNED, FILE_INHERITED, FILE_EDITED, FILE_FOREIGN } file_state;

typedef struct {
    char *name, *path, *destination;
    struct sha256_ctx *appended; /* NULL where the caller writes the draft itself */
    char *checksum;              /* known at the commit; NULL if the file is to go */
    file_state replaces;
} draft;

struct owned_files {
    char *folder, *command, *record_name, *scratch;
    unsigned options;
    /* From a name to its checksum. During a commit it has the old and the new one, with a comma between them. */
    GTree *record;
    bool has_full_record, made_folder, told_of_earlier;
    int lock;
    GPtrArray *drafts;
};

bool file_write_error(const char *path, GError **error)
{
    int cause = errno;
    bool full = cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
    return input_error(error, "%s: cannot write: %s; %s", path, g_strerror(cause),
                       full ? "free some space and run again, which keeps the finished work"
                            : "use a folder that you can write to");
}

bool file_write_all(int descriptor, const void *bytes, size_t length, const char *path, GError **error)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, (const char *)bytes + done, length - done));
        if (written < 0)
            return file_write_error(path, error);
        done += (size_t)written;
    }
    return true;
}

static char *path_of(const owned_files *files, const char *name)
{
    return g_build_filename(files->folder, name, NULL);
}

static bool exists(const char *path)
{
    GStatBuf status;
    return g_lstat(path, &status) == 0;
}

static bool is_plain_file(const char *path)
{
    GStatBuf status;
    return g_lstat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* NULL for a link, a folder or a file that cannot be read. */
static char *checksum_of(const char *path)
{
    return is_plain_file(path) ? digest_file(path, NULL) : NULL;
}

static void set_recorded(owned_files *files, const char *name, const char *checksums)
{
    if (checksums)
        g_tree_replace(files->record, g_strdup(name), g_strdup(checksums));
    else
        g_tree_remove(files->record, name);
}

/* A folder may come from someone else, so its record cannot name a file outside it. */
static bool stays_inside(const char *name)
{
    return *name && *name != '/' && *name != '.' && !strstr(name, "/.");
}

static void read_record(owned_files *files)
{
    g_autofree char *path = path_of(files, files->record_name), *text = NULL;
    g_autofree char *start = g_strdup_printf(RECORD_START, files->command);
    if (files->options & OWNED_UNRECORDED || !g_file_get_contents(path, &text, NULL, NULL) ||
        !g_str_has_prefix(text, start))
        return;
    files->has_full_record = g_str_has_prefix(text + strlen(start), RECORD_FORMAT);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines + 1; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", 2);
        g_autofree char *name = g_strv_length(fields) == 2 ? g_uri_unescape_string(fields[1], NULL) : NULL;
        if (name && stays_inside(name))
            set_recorded(files, name, fields[0]);
    }
}

static void free_draft(void *pointer)
{
    draft *file = pointer;
    g_free(file->name);
    g_free(file->path);
    g_free(file->destination);
    g_free(file->appended);
    g_free(file->checksum);
    g_free(file);
}

static int compare_names(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    return strcmp(left, right);
}

owned_files *owned_files_open(const char *folder, const char *command, unsigned options)
{
    owned_files *files = g_new(owned_files, 1);
    *files = (owned_files){.folder = g_strdup(folder),
                           .command = g_strdup(command),
                           .record_name = g_strdup_printf(".%s-files", command),
                           .scratch = g_strdup_printf("%s/.%s-drafts", folder, command),
                           .options = options,
                           .record = g_tree_new_full(compare_names, NULL, g_free, g_free),
                           .lock = -1,
                           .drafts = g_ptr_array_new_with_free_func(free_draft)};
    read_record(files);
    return files;
}

/* It follows no link. */
static void empty_folder(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_unlink(path) != 0 && errno == EISDIR) {
            empty_folder(path);
            g_rmdir(path);
        }
    }
}

void owned_files_free(owned_files *files)
{
    if (files->lock >= 0) {
        empty_folder(files->scratch);
        g_rmdir(files->scratch);
        close(files->lock);
    }
    /* This succeeds only if nothing was committed. */
    if (files->made_folder)
        g_rmdir(files->folder);
    g_free(files->folder);
    g_free(files->command);
    g_free(files->record_name);
    g_free(files->scratch);
    g_tree_unref(files->record);
    g_ptr_array_unref(files->drafts);
    g_free(files);
}

bool owned_files_inherit(owned_files *files, const char *name, const char *start)
{
    g_autofree char *path = path_of(files, name);
    if (files->has_full_record || !is_plain_file(path))
        return false;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    size_t length = strlen(start);
    if (!file || g_mapped_file_get_length(file) < length ||
        (length && memcmp(g_mapped_file_get_contents(file), start, length) != 0))
        return false;
    set_recorded(files, name, UNVERIFIED);
    return true;
}

void owned_files_claim(owned_files *files, const char *name)
{
    g_autofree char *path = path_of(files, name), *checksum = checksum_of(path);
    set_recorded(files, name, checksum);
}

/* `found` is the file's present checksum, or NULL. */
static file_state state_of(const owned_files *files, const char *name, const char *found)
{
    g_autofree char *path = path_of(files, name);
    const char *recorded = g_tree_lookup(files->record, name);
    if (!exists(path))
        return FILE_ABSENT;
    if (!recorded || !found)
        return FILE_FOREIGN;
    if (strstr(recorded, found))
        return FILE_OWNED;
    return g_str_has_prefix(recorded, UNVERIFIED) ? FILE_INHERITED : FILE_EDITED;
}

bool owned_files_check(const owned_files *files, const char *name, GError **error)
{
    g_autofree char *path = path_of(files, name);
    g_autofree char *found = g_tree_lookup(files->record, name) ? checksum_of(path) : NULL;
    file_state state = state_of(files, name, found);
    if (state != FILE_EDITED && state != FILE_FOREIGN)
        return true;
    return input_error(
        error, "%s: `rffbench %s` would overwrite this file, %s; move it, or name another folder with -o", path,
        files->command, state == FILE_EDITED ? "which was edited after it was written" : "which it did not write");
}

/* Whoever holds the lock removes the folder of drafts when done, so one who waited may have to make it again. */
static bool lock_scratch(owned_files *files)
{
    for (;;) {
        if (g_mkdir_with_parents(files->scratch, 0777) != 0)
            return false;
        int lock = open(files->scratch, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (lock < 0 && errno == ENOENT)
            continue;
        if (lock < 0)
            return false;
        /* Some network file systems have no locks. */
        bool locked = TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) == 0;
        GStatBuf held, present;
        if (!locked ||
            (fstat(lock, &held) == 0 && g_stat(files->scratch, &present) == 0 && held.st_ino == present.st_ino)) {
            files->lock = lock;
            return true;
        }
        close(lock);
    }
}

const char *owned_files_begin(owned_files *files, GError **error)
{
    if (files->lock >= 0)
        return files->scratch;
    files->made_folder = !exists(files->folder);
    if (!lock_scratch(files)) {
        file_write_error(files->folder, error);
        return NULL;
    }
    /* Any drafts are a killed command's, and another may have committed while this one waited. */
    empty_folder(files->scratch);
    read_record(files);
    return files->scratch;
}

static bool make_parent(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return g_mkdir_with_parents(parent, 0777) == 0;
}

static draft *find_draft(owned_files *files, const char *name)
{
    g_assert(files->lock >= 0);
    for (guint i = 0; i < files->drafts->len; i++)
        if (g_str_equal(((draft *)files->drafts->pdata[i])->name, name))
            return files->drafts->pdata[i];
    draft *file = g_new(draft, 1);
    *file = (draft){g_strdup(name), g_build_filename(files->scratch, name, NULL), path_of(files, name)};
    /* A failure shows when the draft is written. */
    make_parent(file->path);
    g_ptr_array_add(files->drafts, file);
    return file;
}

const char *owned_files_draft(owned_files *files, const char *name)
{
    return find_draft(files, name)->path;
}

void owned_files_draft_all(owned_files *files)
{
    for (GTreeNode *node = g_tree_node_first(files->record); node; node = g_tree_node_next(node))
        find_draft(files, g_tree_node_key(node));
}

static bool append_to(const char *path, const void *bytes, size_t length, const char *shown_path, GError **error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return file_write_error(shown_path, error);
    if (file_write_all(descriptor, bytes, length, shown_path, error))
        return close(descriptor) == 0 || file_write_error(shown_path, error);
    close(descriptor);
    return false;
}

bool owned_files_append(owned_files *files, const char *name, const void *bytes, size_t length, GError **error)
{
    draft *file = find_draft(files, name);
    if (!file->appended) {
        file->appended = g_new(struct sha256_ctx, 1);
        sha256_init(file->appended);
    }
    sha256_update(file->appended, length, bytes);
    return append_to(file->path, bytes, length, file->destination, error);
}

static bool sync_if_durable(const owned_files *files, const char *path)
{
    if (!(files->options & OWNED_DURABLE))
        return true;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool synced = fdatasync(descriptor) == 0;
    close(descriptor);
    return synced;
}

static bool write_record(const owned_files *files, GError **error)
{
    if (files->options & OWNED_UNRECORDED)
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, RECORD_START RECORD_FORMAT, files->command);
    for (GTreeNode *node = g_tree_node_first(files->record); node; node = g_tree_node_next(node)) {
        g_string_append_printf(text, "%s ", (const char *)g_tree_node_value(node));
        g_string_append_c(g_string_append_uri_escaped(text, g_tree_node_key(node), "/", true), '\n');
    }
    g_autofree char *path = path_of(files, files->record_name);
    g_autofree char *next = g_build_filename(files->scratch, files->record_name, NULL);
    return append_to(next, text->str, text->len, path, error) &&
           ((sync_if_durable(files, next) && g_rename(next, path) == 0) || file_write_error(path, error));
}

/* A subfolder may be a link to another file system. */
static bool move_file(const char *from, const char *to, GError **error)
{
    if (make_parent(to) && g_rename(from, to) == 0)
        return true;
    if (errno != EXDEV)
        return file_write_error(to, error);
    g_autoptr(GFile) source = g_file_new_for_path(from), destination = g_file_new_for_path(to);
    return g_file_move(source, destination, G_FILE_COPY_OVERWRITE | G_FILE_COPY_NOFOLLOW_SYMLINKS, NULL, NULL, NULL,
                       error);
}

/* The first of STEM.WORD-1.EXT, STEM.WORD-2.EXT and so on that no file has. */
static char *spare_path(const char *path, const char *word)
{
    const char *dot = strrchr(strrchr(path, '/'), '.'), *extension = dot ? dot : path + strlen(path);
    for (int number = 1;; number++) {
        char *spare = g_strdup_printf("%.*s.%s-%d%s", (int)(extension - path), path, word, number, extension);
        if (!exists(spare))
            return spare;
        g_free(spare);
    }
}

static bool move_to_earlier(owned_files *files, const draft *file, GPtrArray *notices, GError **error)
{
    g_autofree char *earlier = path_of(files, EARLIER_FOLDER), *usual = g_build_filename(earlier, file->name, NULL);
    g_autofree char *kept = exists(usual) ? spare_path(usual, "copy") : g_strdup(usual);
    if (!files->told_of_earlier)
        g_ptr_array_add(notices,
                        g_strdup_printf("Earlier files with no recorded checksum are now in %s. You may delete those "
                                        "that you did not edit.",
                                        earlier));
    files->told_of_earlier = true;
    return move_file(file->destination, kept, error);
}

static bool move_aside(const draft *file, GPtrArray *notices, GError **error)
{
    g_autofree char *kept = spare_path(file->destination, "edited");
    g_ptr_array_add(notices,
                    g_strdup_printf("%s %s, so it is kept as %s.", file->destination,
                                    file->replaces == FILE_EDITED ? "was edited" : "was not rffbench's", kept));
    return move_file(file->destination, kept, error);
}

/* Decides what becomes of the file in the draft's place, and records the versions that a crash could leave there. */
static bool prepare(owned_files *files, draft *file, GError **error)
{
    g_autofree char *found = checksum_of(file->destination);
    if (exists(file->path)) {
        file->checksum = file->appended ? digest_finish(file->appended) : checksum_of(file->path);
        if (!file->checksum || !sync_if_durable(files, file->path))
            return file_write_error(file->destination, error);
    }
    file->replaces = found && g_strcmp0(found, file->checksum) == 0 ? FILE_OWNED : state_of(files, file->name, found);
    const char *old = file->replaces == FILE_OWNED ? found : "";
    g_autofree char *both = g_strjoin(",", file->replaces == FILE_INHERITED ? UNVERIFIED : old, file->checksum, NULL);
    set_recorded(files, file->name, both);
    return true;
}

static bool place(owned_files *files, const draft *file, GPtrArray *notices, GError **error)
{
    if (file->replaces == FILE_INHERITED && !move_to_earlier(files, file, notices, error))
        return false;
    if ((file->replaces == FILE_EDITED || file->replaces == FILE_FOREIGN) && !move_aside(file, notices, error))
        return false;
    set_recorded(files, file->name, file->checksum);
    if (file->checksum)
        return move_file(file->path, file->destination, error);
    return file->replaces != FILE_OWNED || g_unlink(file->destination) == 0 ||
           file_write_error(file->destination, error);
}

bool owned_files_commit(owned_files *files, GPtrArray *notices, GError **error)
{
    for (guint i = 0; i < files->drafts->len; i++)
        if (!prepare(files, files->drafts->pdata[i], error))
            return false;
    if (!write_record(files, error))
        return false;
    for (guint i = 0; i < files->drafts->len; i++)
        if (!place(files, files->drafts->pdata[i], notices, error))
            return false;
    g_ptr_array_set_size(files->drafts, 0);
    return write_record(files, error);
}
