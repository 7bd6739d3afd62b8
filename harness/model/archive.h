/* The container of a saved model: a line with the format's version, a line of JSON, the arrays that the JSON lists
 * (little-endian, row by row, each padded to 8 bytes), and the SHA-256 of all that. */
#ifndef MODEL_ARCHIVE_H
#define MODEL_ARCHIVE_H

#include <glib.h>
#include <jansson.h>
#include <rffbench/saving.h>
#include <stdbool.h>

enum { ARCHIVE_CHECKSUM_BYTES = 32 };

typedef struct {
    json_t *header;
    GByteArray *values;
    GArray *arrays; /* of rfb_named_array, pointing into `values`; filled by decoding */
} model_archive;

/* Takes the header, an object. */
model_archive *model_archive_new(json_t *header);
/* Copies the array. False past the format's limit of 2 GiB. */
bool model_archive_add(model_archive *archive, const char *name, rfb_view array, GError **error);
GBytes *model_archive_encode(const model_archive *archive);
/* Whether nothing would be lost at `path` but an empty file or another model whose checksum holds. */
bool model_archive_may_replace(const char *path);

model_archive *model_archive_decode(const void *bytes, size_t length, GError **error);
/* Its data is NULL if there is no such array. */
rfb_view model_archive_array(const model_archive *archive, const char *name);
void model_archive_free(model_archive *archive);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(model_archive, model_archive_free)

#endif
