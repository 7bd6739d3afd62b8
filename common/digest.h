/* SHA-256, by Nettle, which is several times as fast as GLib's. Hash in pieces with sha256_init and sha256_update. */
#ifndef COMMON_DIGEST_H
#define COMMON_DIGEST_H

#include <glib.h>
#include <nettle/sha2.h>

void digest_raw(const void *bytes, size_t length, uint8_t digest[SHA256_DIGEST_SIZE]);

/* These return hexadecimal text, as sha256sum prints it, for the caller to free. */
char *digest_finish(struct sha256_ctx *hash);
char *digest_bytes(const void *bytes, size_t length);
char *digest_text(const char *text);
/* NULL if the file cannot be read. */
char *digest_file(const char *path, GError **error);

#endif
