#include "report/gnuplot.h"
#include "report/script.h"

#include <gio/gio.h>

static const char *const PICTURES[] = {".svg", ".pdf"};

static const char *file_name(const figure *self)
{
    return strchr(self->stem, '/') + 1;
}

bool gnuplot_write(figure *self, report_output *output, GError **error)
{
    self->stem = output_new_stem(output, "figures", self->name);
    g_autoptr(GString) script = g_string_new(NULL), data = g_string_new(NULL);
    script_write(self, file_name(self), script, data);
    for (size_t i = 0; i < G_N_ELEMENTS(PICTURES); i++)
        output_expect(output, self->stem, PICTURES[i]);
    return output_write(output, self->stem, ".gp", script, error) &&
           output_write(output, self->stem, ".dat", data, error);
}

bool gnuplot_is_installed(void)
{
    g_autofree char *path = g_find_program_in_path("gnuplot");
    return path != NULL;
}

/* One process for them all, since finding fonts takes longer than drawing. */
static char *run_scripts(const char *folder, figure *const *figures, size_t count)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "gnuplot", "--default-settings", NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *script = g_strconcat(file_name(figures[i]), ".gp", NULL);
        g_strv_builder_add(builder, script);
    }
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autofree char *messages = NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (g_spawn_sync(folder, arguments, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                     &messages, &status, &error) &&
        g_spawn_check_wait_status(status, &error))
        return NULL;
    return g_strdup_printf("gnuplot could not draw %s: %s", figures[0]->stem,
                           messages && *messages ? g_strstrip(messages) : error->message);
}

static char *draw_share(const report_output *output, figure *const *figures, size_t count)
{
    g_autofree char *folder = g_build_filename(output->folder, "figures", NULL);
    g_autofree char *failure = run_scripts(folder, figures, count);
    if (!failure)
        return NULL;
    /* gnuplot stops at the first script that fails, so now each gets its own try. */
    char *first = NULL;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *own = run_scripts(folder, &figures[i], 1);
        for (size_t j = 0; own && j < G_N_ELEMENTS(PICTURES); j++) {
            g_autofree char *name = g_strconcat(figures[i]->stem, PICTURES[j], NULL);
            output_remove(output, name);
        }
        if (!first)
            first = g_steal_pointer(&own);
    }
    return first;
}

char *gnuplot_draw(const GPtrArray *figures, const report_output *output, size_t processes)
{
    enum { LEAST_SHARE = 3 };
    if (figures->len == 0)
        return NULL;
    size_t shares = CLAMP(figures->len / LEAST_SHARE, 1, processes);
    g_autofree char **failures = g_new0(char *, shares);
#pragma omp parallel for num_threads((int)shares)
    for (size_t i = 0; i < shares; i++) {
        size_t start = i * figures->len / shares, end = (i + 1) * figures->len / shares;
        failures[i] = draw_share(output, (figure *const *)figures->pdata + start, end - start);
    }
    char *first = NULL;
    for (size_t i = 0; i < shares; i++) {
        if (first)
            g_free(failures[i]);
        else
            first = failures[i];
    }
    return first;
}
