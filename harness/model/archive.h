/* The container of a saved model: a line with the format's version, a line of JSON, the arrays that the JSON lists
 * (little-endian, row by row, each padded to 8 bytes), and the SHA-256 of all that. */
#ifndef MODEL_ARCHIVE_H
#define MODEL_ARCHIVE_H

#include <glib.h>
#include <jansson.h>
#include <rffbench/matrix.h>
#include <stdbool.h>

enum { ARCHIVE_CHECKSUM_BYTES = 32 };

typedef struct {
    json_t *header;
    GByteArray *values;
    GArray *starts; /* of each array in `values` */
} model_archive;

/* Takes the header, an object. */
model_archive *model_archive_new(json_t *header);
/* Copies the array. False past the format's limit of 2 GiB. */
bool model_archive_add(model_archive *archive, const char *name, rfb_view array, GError **error);
GBytes *model_archive_encode(const model_archive *archive);
/* Whether nothing would be lost at `path` but an empty file or another model whose checksum holds. */
bool model_archive_may_replace(const char *path);

model_archive *model_archive_decode(const void *bytes, size_t length, GError **error);
/* Both give NULL data where there is no such array. */
rfb_view model_archive_array_at(const model_archive *archive, size_t index, const char **name);
rfb_view model_archive_array(const model_archive *archive, const char *name);
void model_archive_free(model_archive *archive);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(model_archive, model_archive_free)

#endif
