#include "report/output.h"
#include "report/text.h"

#include <glib/gstdio.h>

/* Version 0.1.0 listed its figures and tables, but not these. */
static void inherit_summaries(owned_files *files, const char *folder)
{
    static const char *const SUMMARIES[] = {"summary.csv", "slopes.csv", "targets.csv", "selected.csv"};
    g_autofree char *list = g_build_filename(folder, ".report-files", NULL);
    if (!g_file_test(list, G_FILE_TEST_EXISTS))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(SUMMARIES); i++)
        owned_files_inherit(files, SUMMARIES[i], "dataset,dataset_params,");
    owned_files_inherit(files, "report.html", "<!DOCTYPE html>\n<html lang=\"en\">");
}

static bool make_subfolder(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_mkdir_with_parents(path, 0777) == 0 || file_write_error(path, error);
}

report_output *output_open(const char *folder, GError **error)
{
    g_autoptr(report_output) output = g_new(report_output, 1);
    *output = (report_output){.files = owned_files_open(folder, "report", 0),
                              .stems = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    output->folder = owned_files_begin(output->files, error);
    if (!output->folder || !make_subfolder(folder, "figures", error) || !make_subfolder(folder, "tables", error))
        return NULL;
    inherit_summaries(output->files, folder);
    owned_files_draft_all(output->files);
    /* The page comes last, but it should be able to say where an earlier one went. */
    owned_files_draft(output->files, "report.html");
    return g_steal_pointer(&output);
}

void output_free(report_output *output)
{
    owned_files_free(output->files);
    g_hash_table_unref(output->stems);
    g_free(output);
}

char *output_new_stem(report_output *output, const char *subfolder, const char *words)
{
    g_autofree char *name = text_for_file_name(words);
    char *stem = g_strdup_printf("%s/%s", subfolder, name);
    for (int number = 2; g_hash_table_contains(output->stems, stem); number++) {
        g_free(stem);
        stem = g_strdup_printf("%s/%s-%d", subfolder, name, number);
    }
    g_hash_table_add(output->stems, g_strdup(stem));
    return stem;
}

bool output_write(report_output *output, const char *stem, const char *extension, const GString *text, GError **error)
{
    g_autofree char *name = g_strconcat(stem, extension, NULL);
    return owned_files_append(output->files, name, text->str, text->len, error);
}

void output_expect(report_output *output, const char *stem, const char *extension)
{
    g_autofree char *name = g_strconcat(stem, extension, NULL);
    owned_files_draft(output->files, name);
}

bool output_commit(report_output *output, GPtrArray *notices, GError **error)
{
    bool committed = owned_files_commit(output->files, error);
    g_ptr_array_extend_and_steal(notices, owned_files_take_notices(output->files));
    return committed;
}

void output_remove(const report_output *output, const char *name)
{
    g_autofree char *path = g_build_filename(output->folder, name, NULL);
    g_unlink(path);
}
