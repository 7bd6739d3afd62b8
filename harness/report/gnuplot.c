#include "report/gnuplot.h"
#include "report/text.h"

#include <glib/gstdio.h>

const char *const GNUPLOT_PICTURES[] = {".svg", ".pdf", NULL};

/* One process for them all, since finding fonts takes longer than drawing. */
static char *run_scripts(const char *folder, figure *const *figures, size_t count)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "gnuplot", "--default-settings", NULL);
    for (size_t i = 0; i < count; i++)
        g_strv_builder_add(builder, text_format("%s.gp", figure_file_name(figures[i])));
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autofree char *messages = NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (g_spawn_sync(text_format("%s/figures", folder), arguments, NULL,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &messages, &status, &error) &&
        g_spawn_check_wait_status(status, &error))
        return NULL;
    return g_strdup_printf("gnuplot could not draw %s: %s", figures[0]->stem,
                           messages && *messages ? g_strstrip(messages) : error->message);
}

static char *draw_share(const char *folder, figure *const *figures, size_t count)
{
    g_autofree char *failure = run_scripts(folder, figures, count);
    /* gnuplot stops at the first script that fails, so after a failure each gets its own try. */
    char *first = NULL;
    for (size_t i = 0; failure && i < count; i++) {
        g_autofree char *own = run_scripts(folder, &figures[i], 1);
        for (const char *const *extension = GNUPLOT_PICTURES; own && *extension; extension++)
            g_unlink(text_format("%s/%s%s", folder, figures[i]->stem, *extension));
        if (!first)
            first = g_steal_pointer(&own);
    }
    return first;
}

char *gnuplot_draw(const GPtrArray *figures, const char *folder, size_t processes)
{
    enum { LEAST_SHARE = 3 };
    size_t shares = CLAMP(figures->len / LEAST_SHARE, 1, processes);
    char *first = NULL;
#pragma omp parallel for ordered num_threads((int)shares)
    for (size_t i = 0; i < shares; i++) {
        size_t start = i * figures->len / shares, end = (i + 1) * figures->len / shares;
        g_autofree char *failure = draw_share(folder, (figure *const *)figures->pdata + start, end - start);
#pragma omp ordered
        if (!first)
            first = g_steal_pointer(&failure);
    }
    return first;
}
