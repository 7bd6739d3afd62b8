#include "results/manifest.h"

#include "common/error.h"
#include "common/machine.h"

enum { FORMAT = 1 };

static json_t *text_value(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, text_value(text));
}

static void set_count(json_t *object, const char *key, size_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static void set_time(json_t *object, const char *key, gint64 microseconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(microseconds / G_USEC_PER_SEC);
    g_autofree char *text = g_date_time_format_iso8601(time);
    set_text(object, key, text);
}

static json_t *tally_object(row_tally rows)
{
    json_t *object = json_object();
    set_count(object, "total", rows.total);
    set_count(object, "ok", rows.ok);
    set_count(object, "skipped", rows.skipped);
    set_count(object, "failed", rows.failed);
    set_count(object, "missing", rows.missing);
    set_count(object, "computed", rows.computed);
    set_count(object, "reused", rows.reused);
    set_count(object, "from_other_builds", rows.from_other_builds);
    return object;
}

json_t *manifest_new(const manifest_facts *facts)
{
    g_autofree char *cpu = machine_cpu_name();
    gint64 now = g_get_real_time();
    json_t *root = json_object();
    set_text(root, "program", "rffbench");
    set_count(root, "format", FORMAT);
    set_text(root, "version", RFFBENCH_VERSION);
    set_text(root, "commit", facts->commit);
    set_text(root, "program_sha256", facts->program_digest);
    set_text(root, "name", facts->name);
    set_text(root, "config", facts->config_path);
    json_object_set_new(root, "complete", json_boolean(facts->rows.missing == 0));
    set_text(root, "cpu", cpu);
    json_object_update(root, facts->maker);
    set_text(root, "build", facts->build);
    json_object_set_new(root, "other_builds", json_array());
    set_count(root, "threads", facts->threads);
    set_count(root, "workers", facts->slots);
    set_time(root, "started", facts->started);
    set_time(root, "finished", now);
    json_object_set_new(root, "seconds", json_real((double)(now - facts->started) / G_USEC_PER_SEC));
    json_object_set_new(root, "cells", tally_object(facts->rows));
    json_object_set_new(root, "datasets", json_array());
    json_object_set_new(root, "plugins", json_array());
    return root;
}

void manifest_add_other_build(json_t *manifest, const char *build)
{
    json_array_append_new(json_object_get(manifest, "other_builds"), text_value(build));
}

void manifest_add_dataset(json_t *manifest, manifest_dataset data)
{
    json_t *object = json_pack("{s:o, s:o, s:o, s:o, s:o}", "name", text_value(data.name), "params",
                               text_value(data.params), "sha256", text_value(data.digest), "scaling",
                               text_value(data.scaling), "summary", text_value(data.summary));
    json_array_append_new(json_object_get(manifest, "datasets"), object);
}

void manifest_add_label(json_t *manifest, manifest_label given)
{
    if (!json_object_get(manifest, "labels"))
        json_object_set_new(manifest, "labels", json_array());
    json_t *object = json_pack("{s:s, s:o, s:o, s:o}", "section", given.section, "name", text_value(given.name),
                               "params", text_value(given.params), "label", text_value(given.label));
    json_array_append_new(json_object_get(manifest, "labels"), object);
}

void manifest_add_guest(json_t *manifest, const char *name, const char *kind, const char *source, const char *digest)
{
    json_t *object = json_pack("{s:o, s:s, s:o, s:o}", "name", text_value(name), "kind", kind, "source",
                               text_value(source), "sha256", text_value(digest));
    json_array_append_new(json_object_get(manifest, "plugins"), object);
}

char *manifest_text(const json_t *manifest)
{
    g_autofree char *text = json_dumps(manifest, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    return g_strconcat(text, "\n", NULL);
}

bool manifest_load(const char *folder, json_t **manifest, GError **error)
{
    g_autofree char *path = g_build_filename(folder, MANIFEST_NAME, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    json_error_t cause;
    *manifest = json_load_file(path, 0, &cause);
    return json_is_object(*manifest) ||
           input_error(error, "%s:%d: %s; run the sweep again to rewrite the file", path, MAX(cause.line, 1),
                       *manifest ? "this is not a JSON object" : cause.text);
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

json_t *manifest_read(const char *folder)
{
    json_auto_t *root = NULL;
    bool is_ours = manifest_load(folder, &root, NULL) && g_str_equal(text_of(root, "program"), "rffbench");
    return is_ours ? json_incref(root) : NULL;
}

bool manifest_is_partial(const json_t *manifest)
{
    return json_is_false(json_object_get(manifest, "complete"));
}

const char *manifest_run_name(const json_t *manifest)
{
    return json_string_value(json_object_get(manifest, "name"));
}

size_t manifest_row_count(const json_t *manifest)
{
    return (size_t)json_integer_value(json_object_get(json_object_get(manifest, "cells"), "total"));
}

GArray *manifest_datasets(const json_t *manifest)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(manifest_dataset));
    const json_t *entries = json_object_get(manifest, "datasets");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        manifest_dataset data = {text_of(entry, "name"), text_of(entry, "params"), text_of(entry, "sha256"),
                                 text_of(entry, "scaling"), text_of(entry, "summary")};
        g_array_append_val(list, data);
    }
    return list;
}

GArray *manifest_labels(const json_t *manifest)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(manifest_label));
    const json_t *entries = json_object_get(manifest, "labels");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        manifest_label given = {text_of(entry, "section"), text_of(entry, "name"), text_of(entry, "params"),
                                text_of(entry, "label")};
        g_array_append_val(list, given);
    }
    return list;
}
