/* A run folder, as `report` and `compare` read it. Parts: results.csv; then, if wanted, run.json, profile.csv,
 * gram.csv, and a line each for --baseline, --select and the two of --variants. */
#include "fuzz.h"
#include "report/report.h"
#include "stats/compare.h"

#include <string.h>

enum { LIMIT = 8, OPTION_LINES = 4 };

static const char *const FILES[] = {"results.csv", "run.json", "profile.csv", "gram.csv"};
static const compare_limits LIMITS = {.tolerance = 0.05, .rule_out = 0.25};

static void check_comparisons(const run_results *run, const char *first, const char *second)
{
    g_autoptr(comparison) with_itself = comparison_of_runs(run, run);
    compare_means(with_itself, LIMITS);
    g_assert(!comparison_count(with_itself, VERDICT_WORSE) && !comparison_count(with_itself, VERDICT_BETTER));
    compare_exactly(with_itself);
    if (!first || !second)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(comparison) of_variants = comparison_of_variants(run, first, second, &error);
    if (!fuzz_outcome(of_variants != NULL, &error))
        return;
    compare_means(of_variants, LIMITS);
    compare_exactly(of_variants);
}

/* The seeds and the dictionary put this tag in users' texts. */
static void check_page(void)
{
    g_autofree char *path = g_build_filename(fuzz_folder(), "report.html", NULL), *page = NULL;
    size_t length = 0;
    bool is_read = g_file_get_contents(path, &page, &length, NULL);
    g_assert(is_read && g_utf8_validate_len(page, length, NULL) && !strstr(page, "<fuzz"));
}

bool fuzz_target(GBytes *input)
{
    g_autoptr(GPtrArray) parts = fuzz_parts(input, G_N_ELEMENTS(FILES) + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++)
        fuzz_file(FILES[i], parts->pdata[i]);
    g_autofree char *text = fuzz_text(parts->pdata[G_N_ELEMENTS(FILES)]);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    const char *given[OPTION_LINES] = {NULL};
    for (size_t i = 0; i < OPTION_LINES && lines[i]; i++)
        given[i] = *lines[i] ? lines[i] : NULL;
    g_auto(GStrv) selected = given[1] ? g_strsplit(given[1], ",", -1) : NULL;

    report_options options = {
        .study.block = {.baseline = (char *)given[0], .select = selected}, .limit = LIMIT, .processes = 1};
    g_autoptr(GError) error = NULL;
    g_autoptr(run_report) report = report_write(fuzz_folder(), &options, &error);
    if (!fuzz_outcome(report != NULL, &error))
        return false;
    check_page();
    check_comparisons(report->results, given[2], given[3]);
    return true;
}
