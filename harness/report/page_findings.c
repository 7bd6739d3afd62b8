#include "report/findings.h"
#include "report/number.h"
#include "report/page.h"

#include <math.h>

static void append_standings(GString *out, const finding *found)
{
    static const char *const verdicts[] = {
        [ORDER_UNKNOWN] = "untested", [ORDER_LOWER] = "lower", [ORDER_TIED] = "unclear", [ORDER_HIGHER] = "higher"};
    if (found->standings->len == 0)
        return;
    g_string_append_printf(out, "<table class=\"standings\">\n<tr><th>Variant</th><th colspan=\"2\">%s</th></tr>\n",
                           found->ratios);
    for (guint i = 0; i < found->standings->len; i++) {
        const standing *place = &g_array_index(found->standings, standing, i);
        const char *verdict = place->is_baseline                                ? "baseline"
                              : place->tied_at_floor                            ? "tied"
                              : place->ratio.low == 1 && place->ratio.high == 1 ? "equal"
                                                                                : verdicts[place->order];
        g_autofree char *ratio =
            place->is_baseline || isnan(place->ratio.value) ? g_strdup("") : number_with_range(place->ratio);
        page_append_element(g_string_append(out, "<tr>"), "td", NULL, place->label);
        page_append_element(out, "td", NULL, ratio);
        page_append_element(out, "td", verdict, verdict);
        g_string_append(out, "</tr>\n");
    }
    if (found->unlisted)
        g_string_append_printf(out, "<tr><td colspan=\"3\">and %zu more</td></tr>\n", found->unlisted);
    g_string_append(out, "</table>\n");
}

void page_append_findings(GString *out, const run_report *report)
{
    page_append_sentences(out, report->cautions);
    if (report->findings->len)
        g_string_append(out, "<div class=\"grid\">\n");
    for (guint i = 0; i < report->findings->len; i++) {
        const finding *found = report->findings->pdata[i];
        page_append_element(g_string_append(out, "<div class=\"card\">\n"), "p", "problem", found->panel->label);
        page_append_element(out, "h3", NULL, found->subject);
        page_append_element(out, "p", NULL, found->headline);
        append_standings(out, found);
        g_string_append(out, "</div>\n");
    }
    if (report->findings->len)
        g_string_append(out,
                        "</div>\n<p class=\"faint\">Lower is better. Values are means, and ranges are 95% intervals. A "
                        "ratio is called lower or higher only if its interval leaves out 1. Each comparison stands "
                        "alone, so among many equal variants about one in twenty will seem to differ.</p>\n");
    if (report->selected) {
        g_autofree char *names = g_strjoinv(" and ", (char **)report->study->options.selected);
        g_autofree char *note = g_strdup_printf("Ridge metrics use the %s with the least validation error in each "
                                                "split, variant and D. selected.csv lists the choices.",
                                                names);
        page_append_element(out, "p", "faint", note);
    }
}
