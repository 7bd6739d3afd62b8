#include "datasets/prepare/loading.h"

void load_ask(const part_load *load, dataset_source *source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *question = g_strjoin(": ", load->file->in->name, text, NULL);
    source_ask(source, question);
}

void load_conclude(part_load *loads, size_t count, dataset *data)
{
    const column_layout *layout = &data->source->layout;
    if (!loads->spec->entry) {
        load_identifiers(loads, data->source);
        load_scaling(loads, data);
    }
    g_autoptr(GByteArray) digests = g_byte_array_new();
    size_t dropped = 0, filled = 0;
    for (part_load *load = loads; load < loads + count; load++) {
        load->part->plan = row_plan_new(layout, load->sources);
        dropped += load->dropped_rows;
        filled += load->filled_rows;
        for (reader *const *file = (reader *const[]){load->file, load->labels, NULL}; *file; file++) {
            uint8_t digest[DIGEST_BYTES];
            input_digest((*file)->in, digest);
            g_byte_array_append(digests, digest, sizeof digest);
        }
    }
    /* One file has the digest that sha256sum gives; several have the digest of theirs. */
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < digests->len; i++)
        g_string_append_printf(text, "%02x", digests->data[i]);
    data->digest = digests->len == DIGEST_BYTES ? g_strdup(text->str)
                                                : g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    g_string_free(text, true);
    if (dropped || filled)
        g_string_append_printf(data->source->notes, "; %zu row%s with missing values %s", dropped + filled,
                               dropped + filled == 1 ? "" : "s", dropped ? "dropped" : "filled with training means");
}
