#include "sweep/manifest.h"

#include "common/machine.h"
#include "sweep/folder.h"

#include <jansson.h>
#include <nettle/base16.h>

enum { FORMAT = 1 };

static void set_text(json_t *object, const char *key, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    json_object_set_new(object, key, valid ? json_string(valid) : json_null());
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

static json_t *dataset_list(const sweep_plan *plan)
{
    json_t *list = json_array();
    for (const planned_dataset *data = plan->datasets; data < plan->datasets + plan->config->dataset_count; data++) {
        json_t *object = json_object();
        set_text(object, "name", data->choice->name);
        set_text(object, "params", data->choice->params);
        set_text(object, "sha256", data->digest);
        set_text(object, "scaling", data->scaling);
        set_text(object, "summary", data->summary);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *plugin_list(const sweep_config *config)
{
    json_t *list = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < config->variant_count; i++) {
        const variant_entry *entry = config->variants[i].entry;
        if (entry->origin == ORIGIN_BUILT_IN || !g_hash_table_add(seen, (void *)entry))
            continue;
        json_t *object = json_object();
        set_text(object, "name", entry->variant->name);
        set_text(object, "kind", entry->origin == ORIGIN_PLUGIN ? "plugin" : "sampler");
        set_text(object, "source", entry->source);
        set_text(object, "sha256", entry->digest);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *build_name(const journal_maker *maker)
{
    char text[BASE16_ENCODE_LENGTH(sizeof maker->bytes)];
    base16_encode_update(text, sizeof maker->bytes, maker->bytes);
    return json_stringn(text, sizeof text);
}

static json_t *other_build_list(const sweep *run)
{
    json_t *list = json_array();
    size_t count;
    const journal_maker *makers = journal_index_makers(run->journal, &count);
    for (size_t i = 0; i < count; i++)
        if (ledger_borrows_from(run->ledger, i))
            json_array_append_new(list, build_name(&makers[i]));
    return list;
}

static int append_piece(const char *piece, size_t length, void *text)
{
    g_string_append_len(text, piece, (gssize)length);
    return 0;
}

GString *manifest_text(const sweep *run, sweep_budget budget, row_tally rows, const char *commit)
{
    const sweep_config *config = run->plan->config;
    g_autofree char *cpu = machine_cpu_name();
    gint64 now = g_get_real_time();
    json_auto_t *root = json_object();
    set_text(root, "program", "rffbench");
    set_count(root, "format", FORMAT);
    set_text(root, "version", RFFBENCH_VERSION);
    set_text(root, "commit", commit);
    set_text(root, "program_sha256", run->plan->program_digest);
    set_text(root, "name", config->name);
    set_text(root, "config", config->path);
    json_object_set_new(root, "complete", json_boolean(rows.missing == 0));
    set_text(root, "cpu", cpu);
    json_object_update(root, run->plan->maker);
    json_object_set_new(root, "build", build_name(&run->plan->program_key.maker));
    json_object_set_new(root, "other_builds", other_build_list(run));
    set_count(root, "threads", budget.threads);
    set_count(root, "workers", budget.slots);
    set_time(root, "started", run->started);
    set_time(root, "finished", now);
    json_object_set_new(root, "seconds", json_real((double)(now - run->started) / G_USEC_PER_SEC));
    json_object_set_new(root, "cells", tally_object(rows));
    json_object_set_new(root, "datasets", dataset_list(run->plan));
    json_object_set_new(root, "plugins", plugin_list(config));

    GString *text = g_string_new(NULL);
    json_dump_callback(root, append_piece, text, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    return g_string_append_c(text, '\n');
}

json_t *manifest_read(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, MANIFEST_NAME, NULL);
    json_auto_t *root = json_load_file(path, 0, NULL);
    return g_strcmp0(json_string_value(json_object_get(root, "program")), "rffbench") == 0 ? json_incref(root) : NULL;
}

manifest_state manifest_read_state(const char *folder)
{
    json_auto_t *root = manifest_read(folder);
    if (!root)
        return MANIFEST_ABSENT;
    return json_is_false(json_object_get(root, "complete")) ? MANIFEST_PARTIAL : MANIFEST_COMPLETE;
}
