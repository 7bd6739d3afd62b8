#include "verify/findings.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

GArray *findings_new(void)
{
    return g_array_new(false, true, sizeof(finding));
}

void findings_add(GArray *findings, check_outcome outcome, const char *kernel, const char *check, const char *format,
                  ...)
{
    finding found = {.outcome = outcome};
    g_strlcpy(found.kernel, kernel, sizeof found.kernel);
    g_strlcpy(found.check, check, sizeof found.check);
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(found.text, sizeof found.text, format, arguments);
    va_end(arguments);
    /* Part of the text may be a plugin's or a sampler's. */
    for (char *at = found.text; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    g_array_append_val(findings, found);
}

void findings_add_missed(GArray *findings, const char *kernel, size_t dim, size_t width, double missed,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    findings_add(findings, OUTCOME_NOTE, kernel, "missed", "d = %-4zu  D = %-4zu  %s", dim, width, text);
    finding *added = &g_array_index(findings, finding, findings->len - 1);
    added->dim = dim;
    added->width = width;
    added->missed = missed;
}

char *findings_figure(double value, double standard_error)
{
    if (standard_error < NO_SPREAD)
        return g_strdup_printf("%.2g", value);
    double unit = fmax(standard_error, fabs(value) / 1000) / 2;
    int decimals = (int)CLAMP(-floor(log10(unit)), 0, 12);
    return g_strdup_printf("%.*f +- %.*f", decimals, value, decimals, standard_error);
}

char *findings_mean_figure(const double *values, size_t count)
{
    return findings_figure(gsl_stats_mean(values, 1, count), gsl_stats_sd(values, 1, count) / sqrt((double)count));
}

size_t findings_count(const GArray *findings, check_outcome outcome)
{
    size_t count = 0;
    for (size_t i = 0; i < findings->len; i++)
        count += g_array_index(findings, finding, i).outcome == outcome;
    return count;
}

static char *escape(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_markup_escape_text(valid, -1);
}

char *findings_junit(const GArray *findings, const char *variant)
{
    g_autofree char *suite = escape(variant);
    GString *xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
    g_string_append_printf(
        xml, "  <testsuite name=\"%s\" tests=\"%u\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n", suite,
        findings->len, findings_count(findings, OUTCOME_FAIL), findings_count(findings, OUTCOME_SKIP));
    for (size_t i = 0; i < findings->len; i++) {
        const finding *found = &g_array_index(findings, finding, i);
        g_autofree char *kernel = escape(found->kernel), *text = escape(found->text);
        g_string_append_printf(xml, "    <testcase classname=\"%s.%s\" name=\"%s\">", suite, kernel, found->check);
        if (found->outcome == OUTCOME_FAIL)
            g_string_append_printf(xml, "<failure message=\"%s\"/>", text);
        else if (found->outcome == OUTCOME_SKIP)
            g_string_append_printf(xml, "<skipped message=\"%s\"/>", text);
        else
            g_string_append_printf(xml, "<system-out>%s</system-out>", text);
        g_string_append(xml, "</testcase>\n");
    }
    g_string_append(xml, "  </testsuite>\n</testsuites>\n");
    return g_string_free(xml, false);
}
