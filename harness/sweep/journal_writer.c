#include "common/owned_files.h"
#include "sweep/journal.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
