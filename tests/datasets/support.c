#include "support.h"
#include "common/number.h"

#include <glib/gstdio.h>

static char *scratch;

void scratch_enter(void)
{
    scratch = g_dir_make_tmp("rffbench-XXXXXX", NULL);
    cr_assert(scratch && g_chdir(scratch) == 0);
}

void scratch_leave(void)
{
    g_autoptr(GDir) listing = g_dir_open(scratch, 0, NULL);
    for (const char *name; (name = g_dir_read_name(listing));)
        g_unlink(name);
    g_rmdir(scratch);
    g_free(scratch);
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    g_unlink(path);
    cr_assert(g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

dataset *try_load(const char *keys, size_t memory_limit, GError **error)
{
    g_autoptr(dataset_spec) spec = dataset_spec_new("sample", NULL);
    g_auto(GStrv) settings = g_strsplit(keys, " ", -1);
    for (char **setting = settings; *setting; setting++) {
        if (!**setting)
            continue;
        g_auto(GStrv) parts = g_strsplit_set(*setting, "=,", -1);
        if (!dataset_spec_set(spec, parts[0], (const char *const *)parts + 1, g_strv_length(parts) - 1, error))
            return NULL;
    }
    return dataset_spec_finish(spec, error) ? dataset_load(spec, memory_limit, error) : NULL;
}

dataset *load(const char *keys)
{
    g_autoptr(GError) error = NULL;
    dataset *data = try_load(keys, SIZE_MAX, &error);
    cr_assert(data, "%s", error ? error->message : "");
    return data;
}

data_split *split_of(const dataset *data, uint64_t id, size_t eval_points)
{
    g_autoptr(GError) error = NULL;
    data_split *split = data_split_new(data, id, eval_points, &error);
    cr_assert(split, "%s", error ? error->message : "");
    return split;
}

char *rows_of(const char *keys)
{
    /* Test rows keep their order, so the file also serves as its own test file. */
    g_autofree char *all = g_strconcat("path=data test_path=data scaling=none ", keys, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(dataset) data = try_load(all, SIZE_MAX, &error);
    if (!data)
        return g_strdup(error->message);
    g_autoptr(data_split) split = split_of(data, 0, 1);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < data->test_rows; i++) {
        g_string_append(text, i ? " /" : "");
        for (size_t j = 0; j < data->dim; j++) {
            g_autofree char *value = number_format(((const double *)rfb_view_row(split->x_test, i))[j]);
            g_string_append_printf(text, "%s%s", i || j ? " " : "", value);
        }
        if (!split->y_test)
            continue;
        double y = split->y_test[i];
        g_autofree char *target = data->class_names ? g_strdup(data->class_names[(size_t)y]) : number_format(y);
        g_string_append_printf(text, " | %s", target);
    }
    return g_string_free(text, false);
}

void expect_rows(const char *text, const char *keys, const char *rows)
{
    write_text("data", text);
    g_autofree char *found = rows_of(keys);
    cr_expect_str_eq(found, rows, "%.400s\ngave %.400s", text, found);
}

void expect_message(const GError *error, const char *words)
{
    g_autofree char *pattern = g_strconcat("*", words, "*", NULL);
    cr_expect(error && g_pattern_match_simple(pattern, error->message), "wanted %s, got %s", words,
              error ? error->message : "no error");
}

void expect_refusal(const char *text, const char *keys, const char *words)
{
    if (text)
        write_text("data", text);
    g_autofree char *all = g_strconcat("path=data ", keys, NULL);
    g_autoptr(GError) error = NULL;
    dataset_free(try_load(all, SIZE_MAX, &error));
    expect_message(error, words);
}
