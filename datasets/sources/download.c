#include "datasets/sources/download.h"
#include "common/error.h"

#include <curl/curl.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <gmodule.h>
#include <unistd.h>

enum { CONNECT_SECONDS = 30, STALLED_SECONDS = 60, MOST_REDIRECTS = 10 };
enum { HTTP_OK = 200, HTTP_FORBIDDEN = 403, HTTP_NOT_FOUND = 404 };

/* libcurl is loaded when it is needed: linking it, with its thirty libraries, would slow the start of every command. */
typedef struct {
    __typeof__(curl_easy_init) *init;
    __typeof__(curl_easy_setopt) *set;
    __typeof__(curl_easy_perform) *perform;
    __typeof__(curl_easy_getinfo) *get;
    __typeof__(curl_easy_header) *header;
    __typeof__(curl_easy_strerror) *explain;
    __typeof__(curl_easy_cleanup) *cleanup;
} curl_calls;

static bool load_curl(curl_calls *curl, GError **error)
{
    GModule *module = g_module_open("libcurl.so.4", G_MODULE_BIND_LOCAL);
    if (module && g_module_symbol(module, "curl_easy_init", (void **)&curl->init) &&
        g_module_symbol(module, "curl_easy_setopt", (void **)&curl->set) &&
        g_module_symbol(module, "curl_easy_perform", (void **)&curl->perform) &&
        g_module_symbol(module, "curl_easy_getinfo", (void **)&curl->get) &&
        g_module_symbol(module, "curl_easy_header", (void **)&curl->header) &&
        g_module_symbol(module, "curl_easy_strerror", (void **)&curl->explain) &&
        g_module_symbol(module, "curl_easy_cleanup", (void **)&curl->cleanup))
        return true;
    input_error(error, "downloading needs libcurl (Debian's libcurl4): %s", g_module_error());
    return false;
}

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
static bool marks_its_end(const curl_calls *curl, CURL *handle)
{
    long version = 0;
    struct curl_header *unused = NULL;
    curl->get(handle, CURLINFO_HTTP_VERSION, &version);
    return version >= CURL_HTTP_VERSION_2_0 ||
           curl->header(handle, "Content-Length", 0, CURLH_HEADER, -1, &unused) == CURLHE_OK ||
           curl->header(handle, "Transfer-Encoding", 0, CURLH_HEADER, -1, &unused) == CURLHE_OK;
}

static CURLcode perform(const curl_calls *curl, const char *url, transfer *self)
{
    CURL *handle = curl->init();
    if (!handle)
        return CURLE_FAILED_INIT;
    curl->set(handle, CURLOPT_URL, url);
    curl->set(handle, CURLOPT_USERAGENT, "rffbench/" RFFBENCH_VERSION);
    curl->set(handle, CURLOPT_FOLLOWLOCATION, 1L);
    curl->set(handle, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS);
    curl->set(handle, CURLOPT_FAILONERROR, 1L);
    curl->set(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl->set(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl->set(handle, CURLOPT_LOW_SPEED_TIME, (long)STALLED_SECONDS);
    curl->set(handle, CURLOPT_ERRORBUFFER, self->cause);
    curl->set(handle, CURLOPT_WRITEFUNCTION, keep_bytes);
    curl->set(handle, CURLOPT_WRITEDATA, self);
    curl->set(handle, CURLOPT_XFERINFOFUNCTION, tell_progress);
    curl->set(handle, CURLOPT_XFERINFODATA, self);
    curl->set(handle, CURLOPT_NOPROGRESS, (long)!self->progress);
    /* A redirect may not give up encryption. */
    CURLcode code = curl->set(handle, CURLOPT_PROTOCOLS_STR, g_str_has_prefix(url, "https:") ? "https" : "http,https");
    if (code == CURLE_OK)
        code = curl->perform(handle);
    /* Counting rows cannot show a cut within the last one. Compressed files have checksums. */
    if (code == CURLE_OK && self->ends_mid_line && !marks_its_end(curl, handle))
        code = CURLE_PARTIAL_FILE;
    curl->get(handle, CURLINFO_RESPONSE_CODE, &self->status);
    curl->cleanup(handle);
    return code;
}

download_result download(const char *url, const char *path, size_t most_bytes, download_progress *progress,
                         GError **error)
{
    curl_calls curl = {0};
    if (!load_curl(&curl, error))
        return DOWNLOAD_FAILED;
    transfer self = {fopen(path, "wbe"), .most_bytes = most_bytes, .progress = progress};
    CURLcode code = self.file ? perform(&curl, url, &self) : CURLE_WRITE_ERROR;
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
        input_error(error, "%s: cannot download the file: %s", url, *self.cause ? self.cause : curl.explain(code));
    else
        return DOWNLOAD_DONE;
    g_unlink(path);
    /* A store such as S3 answers 403 for an absent name, unless its files may be listed. */
    return self.status == HTTP_NOT_FOUND || self.status == HTTP_FORBIDDEN ? DOWNLOAD_NOT_FOUND : DOWNLOAD_FAILED;
}
