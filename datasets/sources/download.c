/* Gets a catalogue entry's files, over HTTP or HTTPS or from a folder. */
#include "common/error.h"
#include "datasets/sources/sources.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { CONNECT_SECONDS = 30, STALLED_SECONDS = 60, MOST_REDIRECTS = 10 };
enum { HTTP_OK = 200, HTTP_FORBIDDEN = 403, HTTP_NOT_FOUND = 404 };
enum { MOST_FIELD_BYTES = 32, MOST_HEADER_BYTES = 1 << 20 };

typedef enum { DOWNLOAD_FAILED, DOWNLOAD_DONE, DOWNLOAD_NOT_FOUND } download_result;

/* libcurl is loaded only when it is needed. Linking it and its thirty libraries would nearly double the time that every
 * command and every worker takes to start. */
static void *libcurl;
#define CURL_CALL(name, ...) ((__typeof__(name) *)dlsym(libcurl, #name))(__VA_ARGS__)
#define SET_OPTION(...) CURL_CALL(curl_easy_setopt, __VA_ARGS__)

typedef struct {
    FILE *file;
    size_t received, most_bytes;
    download_progress *progress;
    int write_error;
    long status;
    bool is_binary, ends_mid_line;
    char cause[CURL_ERROR_SIZE];
} transfer;

static size_t keep_bytes(char *bytes, G_GNUC_UNUSED size_t one, size_t count, void *opaque)
{
    transfer *self = opaque;
    self->received += count;
    if (self->received > self->most_bytes)
        return 0;
    for (size_t i = 0; i < count && !self->is_binary; i++) {
        self->is_binary = (unsigned char)bytes[i] > 127;
        self->ends_mid_line = !self->is_binary && bytes[i] != '\n';
    }
    size_t written = fwrite(bytes, 1, count, self->file);
    if (written < count)
        self->write_error = errno;
    return written;
}

static int tell_progress(void *opaque, curl_off_t total, curl_off_t received, G_GNUC_UNUSED curl_off_t to_send,
                         G_GNUC_UNUSED curl_off_t sent)
{
    ((transfer *)opaque)->progress((size_t)received, (size_t)total);
    return 0;
}

/* Otherwise only the closing of the connection ends the body, and a cut looks the same. */
static bool marks_its_end(CURL *handle)
{
    long version = 0;
    struct curl_header *unused = NULL;
    CURL_CALL(curl_easy_getinfo, handle, CURLINFO_HTTP_VERSION, &version);
    return version >= CURL_HTTP_VERSION_2_0 ||
           CURL_CALL(curl_easy_header, handle, "Content-Length", 0, CURLH_HEADER, -1, &unused) == CURLHE_OK ||
           CURL_CALL(curl_easy_header, handle, "Transfer-Encoding", 0, CURLH_HEADER, -1, &unused) == CURLHE_OK;
}

static CURLcode perform(const char *url, transfer *self)
{
    CURL *handle = CURL_CALL(curl_easy_init, );
    if (!handle)
        return CURLE_FAILED_INIT;
    SET_OPTION(handle, CURLOPT_URL, url);
    SET_OPTION(handle, CURLOPT_USERAGENT, "rffbench/" RFFBENCH_VERSION);
    SET_OPTION(handle, CURLOPT_FOLLOWLOCATION, 1L);
    SET_OPTION(handle, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    SET_OPTION(handle, CURLOPT_FAILONERROR, 1L);
    SET_OPTION(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    SET_OPTION(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    SET_OPTION(handle, CURLOPT_LOW_SPEED_TIME, (long)STALLED_SECONDS);
    SET_OPTION(handle, CURLOPT_ERRORBUFFER, self->cause);
    SET_OPTION(handle, CURLOPT_WRITEFUNCTION, keep_bytes);
    SET_OPTION(handle, CURLOPT_WRITEDATA, self);
    SET_OPTION(handle, CURLOPT_XFERINFOFUNCTION, tell_progress);
    SET_OPTION(handle, CURLOPT_XFERINFODATA, self);
    SET_OPTION(handle, CURLOPT_NOPROGRESS, (long)!self->progress);
    /* A redirect may not give up encryption. */
    CURLcode code = SET_OPTION(handle, CURLOPT_PROTOCOLS_STR, g_str_has_prefix(url, "https:") ? "https" : "http,https");
    if (code == CURLE_OK)
        code = CURL_CALL(curl_easy_perform, handle);
    /* Counting rows cannot show a cut within the last one. Compressed files have checksums. */
    if (code == CURLE_OK && self->ends_mid_line && !marks_its_end(handle))
        code = CURLE_PARTIAL_FILE;
    CURL_CALL(curl_easy_getinfo, handle, CURLINFO_RESPONSE_CODE, &self->status);
    CURL_CALL(curl_easy_cleanup, handle);
    return code;
}

/* Writes the body to `path`. Any result but DOWNLOAD_DONE sets the error and leaves no file. */
static download_result download(const char *url, const char *path, size_t most_bytes, download_progress *progress,
                                GError **error)
{
    transfer self = {fopen(path, "wbe"), .most_bytes = most_bytes, .progress = progress};
    CURLcode code = self.file ? perform(url, &self) : CURLE_WRITE_ERROR;
    if (!self.file || fflush(self.file) != 0 || fsync(fileno(self.file)) != 0)
        self.write_error = errno;
    if (self.file)
        fclose(self.file);

    if (self.write_error)
        input_error(error, "%s: cannot write the file: %s", path, g_strerror(self.write_error));
    else if (self.received > most_bytes)
        input_error(error, "%s: the server sends far more than the data set can hold", url);
    else if (code == CURLE_HTTP_RETURNED_ERROR || (code == CURLE_OK && self.status != HTTP_OK))
        input_error(error, "%s: the server answered with HTTP status %ld", url, self.status);
    else if (code == CURLE_PARTIAL_FILE)
        input_error(error, "%s: the download was cut short after %zu bytes", url, self.received);
    else if (code != CURLE_OK)
        input_error(error, "%s: cannot download the file: %s", url,
                    *self.cause ? self.cause : CURL_CALL(curl_easy_strerror, code));
    else
        return DOWNLOAD_DONE;
    g_unlink(path);
    /* A store such as S3 answers 403 for an absent name, unless its files may be listed. */
    return self.status == HTTP_NOT_FOUND || self.status == HTTP_FORBIDDEN ? DOWNLOAD_NOT_FOUND : DOWNLOAD_FAILED;
}

static bool download_file(const catalogue_entry *entry, const catalogue_file *file, const char *mirror,
                          const char *folder, download_progress *progress, GError **error)
{
    /* curl_easy_header is the newest of the functions that are called. */
    libcurl = dlopen("libcurl.so.4", RTLD_NOW);
    if (!libcurl || !dlsym(libcurl, "curl_easy_header"))
        return input_error(error, "downloading needs libcurl (Debian's libcurl4): %s", dlerror());
    size_t most_bytes = entry->listing.rows * (entry->listing.dim + 1) * MOST_FIELD_BYTES + MOST_HEADER_BYTES;
    g_auto(GStrv) names = catalogue_file_names(file);
    g_autoptr(GError) cause = NULL;
    download_result result = DOWNLOAD_NOT_FOUND;
    for (char **name = names; *name && result == DOWNLOAD_NOT_FOUND && (mirror || name == names); name++) {
        g_autofree char *url = mirror ? g_build_path("/", mirror, *name, NULL) : g_strdup(file->url);
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autoptr(GError) latest = NULL;
        result = download(url, path, most_bytes, progress, &latest);
        /* Where no name is found, the error gives the usual one. */
        if (latest && (!cause || result == DOWNLOAD_FAILED)) {
            g_clear_error(&cause);
            cause = g_steal_pointer(&latest);
        }
    }
    if (result != DOWNLOAD_DONE)
        g_propagate_error(error, g_steal_pointer(&cause));
    return result == DOWNLOAD_DONE;
}

static bool copy_file(const catalogue_file *file, const char *mirror, const char *folder, GError **error)
{
    g_autofree char *path = catalogue_file_in(file, mirror);
    if (!path)
        return input_error(error, "%s: the folder has no %s, with that compression, another or none", mirror,
                           file->name);
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GFile) from = g_file_new_for_path(path), to = g_file_new_build_filename(folder, name, NULL);
    return g_file_copy(from, to, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, error);
}

bool catalogue_download(const catalogue_entry *entry, const char *mirror, const char *folder,
                        download_progress *progress, GError **error)
{
    bool is_local = mirror && !strstr(mirror, "://"), is_done = true;
    for (const catalogue_file *file = entry->files; is_done && file < entry->files + FILE_COUNT && file->name; file++)
        is_done = is_local ? copy_file(file, mirror, folder, error)
                           : download_file(entry, file, mirror, folder, progress, error);
    return is_done;
}
