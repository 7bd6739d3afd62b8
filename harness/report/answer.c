#include "report/answer.h"
#include "report/findings.h"
#include "report/number.h"
#include "report/wording.h"

#include <math.h>

static const char *label_of(const overview *view, const overall_standing *own)
{
    return text_keep(study_series_label(view->study, &own->variant->key));
}

static const char *leader_sentence(const overview *view, const overall_result *result)
{
    const overall_standing *best = result->best;
    g_autoptr(GPtrArray) tied = g_ptr_array_new();
    size_t ranked = 0, untested = 0;
    for (guint i = 0; i < result->standings->len; i++) {
        const overall_standing *other = &g_array_index(result->standings, overall_standing, i);
        if (other == best || isnan(other->mean_rank))
            continue;
        ranked++;
        untested += other->order == ORDER_UNKNOWN;
        if (best->order == ORDER_TIED ? other->order == ORDER_TIED : other->mean_rank == best->mean_rank)
            g_ptr_array_add(tied, (gpointer)label_of(view, other));
    }
    const char *name = label_of(view, best), *ties = wording_list(tied);
    if (ranked == 0)
        return text_format("Only %s can be ranked on every data set.", name);
    if (best->order != ORDER_TIED)
        return text_format("%s has the best mean rank, %.2f%s%s. Ranks are not tested against chance.", name,
                           best->mean_rank, tied->len ? ", equalled by " : "", ties);
    const char *baseline = wording_overview_baseline(view);
    const char *ratio =
        g_str_equal(name, baseline) ? "" : text_format("at %s times %s and ", number_with_range(best->ratio), baseline);
    const char *doubt = untested    ? ", but there are too few repeats to tell that from chance"
                        : tied->len ? text_format(", but cannot be told from %s", ties)
                                    : "";
    return text_format("%s is %s overall, %swith a mean rank of %.2f%s.", name, wording_best(view->column), ratio,
                       best->mean_rank, doubt);
}

static void sum_up(answer *self)
{
    const overview *view = self->view;
    width_choice width = overview_main_width(view);
    g_auto(overall_result) result = overall_result_of(view, width);
    self->subject = wording_overview(view);
    if (!result.best)
        return;
    self->subject = text_format("%s, on %s at D = %s", self->subject, wording_count(result.datasets, "data set"),
                                wording_width(width));
    g_autoptr(GPtrArray) partial = g_ptr_array_new();
    for (guint i = 0; i < result.standings->len; i++)
        if (isnan(g_array_index(result.standings, overall_standing, i).mean_rank))
            g_ptr_array_add(partial, (gpointer)label_of(view, &g_array_index(result.standings, overall_standing, i)));
    const char *left_out = partial->len ? text_format(" This leaves out %s, which cannot be ranked on every data set.",
                                                      wording_list(partial))
                                        : "";
    self->headline = text_format("%s%s%s", leader_sentence(view, &result), left_out, wording_overview_caveats(view));
}

bool answer_is_main(const answer *self)
{
    bool is_ranked = false;
    for (guint i = 0; i < self->view->panels->len; i++)
        is_ranked |= !panel_is_unranked(self->view->panels->pdata[i], self->view->column);
    return is_ranked && column_at(self->view->column)->role == ROLE_SCORE;
}

/* Test errors come first, then the other scores, and then the rest. */
static int importance(const answer *self)
{
    if (!answer_is_main(self))
        return 0;
    return column_at(self->view->column)->validation ? 2 : 1;
}

static int compare_importance(gconstpointer a, gconstpointer b)
{
    return importance(b) - importance(a);
}

GArray *answers_of(const GPtrArray *overviews, size_t limit)
{
    GArray *answers = g_array_new(false, false, sizeof(answer));
    for (guint i = 0; i < overviews->len; i++)
        g_array_append_vals(answers, &(answer){overviews->pdata[i]}, 1);
    g_array_sort(answers, compare_importance);
    for (guint i = 0; i < MIN(answers->len, limit); i++) {
        answer *made = &g_array_index(answers, answer, i);
        if (made->view->several_datasets) {
            sum_up(made);
            continue;
        }
        const study_panel *panel = made->view->panels->pdata[0];
        finding *found = finding_new(made->view->study, panel, made->view->column, false);
        made->subject = text_format("%s, on %s", found->subject, panel->label);
        made->headline = found->headline;
        finding_free(found);
    }
    return answers;
}
