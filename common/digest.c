#include "common/digest.h"

#include "common/error.h"

#include <errno.h>
#include <fcntl.h>
#include <nettle/base16.h>
#include <string.h>
#include <unistd.h>

void digest_raw(const void *bytes, size_t length, uint8_t digest[SHA256_DIGEST_SIZE])
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, length, bytes);
    sha256_digest(&hash, SHA256_DIGEST_SIZE, digest);
}

char *digest_finish(struct sha256_ctx *hash)
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(hash, sizeof digest, digest);
    char *text = g_malloc0(BASE16_ENCODE_LENGTH(sizeof digest) + 1);
    base16_encode_update(text, sizeof digest, digest);
    return text;
}

char *digest_bytes(const void *bytes, size_t length)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, length, bytes);
    return digest_finish(&hash);
}

char *digest_text(const char *text)
{
    return digest_bytes(text, strlen(text));
}

char *digest_file(const char *path, GError **error)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    uint8_t block[1 << 16];
    ssize_t count = -1;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    while (descriptor >= 0 && (count = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof block))) > 0)
        sha256_update(&hash, (size_t)count, block);
    if (count < 0)
        input_error(error, "cannot read %s: %s", path, g_strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return count == 0 ? digest_finish(&hash) : NULL;
}
