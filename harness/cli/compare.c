#include "stats/compare.h"
#include "cli/command.h"
#include "common/error.h"
#include "stats/cell.h"

#include <math.h>
#include <stdio.h>

static void print_means(const comparison *result, const char *before, const char *after)
{
    static const char *const verdicts[] = {[VERDICT_SAME] = "same",
                                           [VERDICT_BETTER] = "better",
                                           [VERDICT_WORSE] = "WORSE",
                                           [VERDICT_UNSURE] = "UNSURE",
                                           [VERDICT_UNRANKED] = "no rank"};
    bool has_differences = false;
    if (result->means->len)
        printf("%-7s %-17s %11s %11s %7s  %-18s %s\n", "verdict", "metric", before, after, "ratio", "interval", "cell");
    for (size_t i = 0; i < result->means->len; i++) {
        const mean_comparison *mean = &g_array_index(result->means, mean_comparison, i);
        has_differences |= column_is_signed(mean->column);
        g_autofree char *value =
            g_strdup_printf(column_is_signed(mean->column) ? "%+#.4g" : "%#.4g", mean->change.value);
        g_autofree char *title = cell_title(mean->cells.after);
        g_autofree char *range = isnan(mean->change.low)
                                     ? g_strdup("none")
                                     : g_strdup_printf("[%#.4g, %#.4g]", mean->change.low, mean->change.high);
        printf("%-7s %-17s %11.4g %11.4g %7s  %-18s %s\n", verdicts[mean->verdict], column_at(mean->column)->name,
               mean->before, mean->after, value, range, title);
    }
    if (result->means->len)
        printf("\nRatios are %s over %s. Their intervals are corrected for %u comparison%s.\n", after, before,
               result->means->len, result->means->len == 1 ? "" : "s");
    if (has_differences)
        printf("An entry with a sign is a difference, %s minus %s, since that metric may be negative.\n", after,
               before);
    if (comparison_count(result, VERDICT_UNRANKED))
        printf("With \"no rank\", the ratio does not show which variant is better: K is nearly the identity or nearly "
               "constant, or rare draws dominate the true mean of %s.\n",
               after);
}

static int conclude(const comparison *result, double tolerance, bool exact)
{
    size_t worse = comparison_count(result, VERDICT_WORSE), unsure = comparison_count(result, VERDICT_UNSURE);
    for (size_t i = 0; i < result->problems->len; i++)
        printf("FAIL: %s\n", (const char *)result->problems->pdata[i]);
    if (worse)
        printf("FAIL: %zu of %u means are worse, beyond noise and a tolerance of %g%%\n", worse, result->means->len,
               100 * tolerance);
    if (unsure)
        printf("FAIL: too few seeds to notice even a doubling in %zu of %u means; add seeds (or splits, if there are "
               "several), or use --exact\n",
               unsure, result->means->len);
    if (!comparison_passes(result))
        return STATUS_FAILED;
    bool all_errors = true;
    for (size_t i = 0; i < result->means->len; i++)
        all_errors &= !column_at(g_array_index(result->means, mean_comparison, i).column)->higher_is_better;
    if (exact)
        printf("PASS: all %zu values are the same up to rounding\n", result->exact_values);
    else
        printf("PASS: no mean %s beyond noise and a tolerance of %g%%; %zu of %u %s\n",
               all_errors ? "rose" : "got worse", 100 * tolerance, comparison_count(result, VERDICT_BETTER),
               result->means->len, all_errors ? "fell" : "got better");
    return STATUS_OK;
}

static bool check_options(int folders, char **variants, double tolerance, GError **error)
{
    if (!(tolerance >= 0) || isinf(tolerance))
        return input_error(error, "--tolerance takes a share from 0 up, such as 0.05");
    if (variants && (g_strv_length(variants) != 2 || g_str_equal(variants[0], variants[1])))
        return input_error(error, "--variants takes two different variants, as in --variants rff-paired,orf");
    if (folders != (variants ? 1 : 2))
        return input_error(error, "give two run folders, or one with --variants A,B");
    return true;
}

int compare_main(const command *self, int argc, char **argv, GError **error)
{
    double tolerance = 0.05;
    gboolean exact = false;
    g_autofree char *pair = NULL;
    const GOptionEntry entries[] = {
        {"tolerance", 0, 0, G_OPTION_ARG_DOUBLE, &tolerance, "The share by which a mean error may rise (0.05)",
         "SHARE"},
        {"exact", 0, 0, G_OPTION_ARG_NONE, &exact, "Demand the same values in every row, up to rounding", NULL},
        {"variants", 0, 0, G_OPTION_ARG_STRING, &pair, "Within one run, ask whether B is worse than A", "A,B"},
        G_OPTION_ENTRY_NULL,
    };
    if (!command_parse(self, entries, NULL, 1, 2, &argc, &argv, error))
        return STATUS_BAD_INPUT;
    g_auto(GStrv) variants = pair ? g_strsplit(pair, ",", 0) : NULL;
    if (!check_options(argc - 1, variants, tolerance, error))
        return STATUS_BAD_INPUT;

    g_autoptr(run_results) before = results_load(argv[1], error);
    g_autoptr(run_results) after = before && !variants ? results_load(argv[2], error) : NULL;
    if (!before || (!variants && !after))
        return STATUS_BAD_INPUT;
    g_autoptr(comparison) result =
        variants ? comparison_of_variants(before, variants[0], variants[1], error) : comparison_of_runs(before, after);
    if (!result)
        return STATUS_BAD_INPUT;
    if (after && !(before->manifest && after->manifest))
        fprintf(stderr, "%s has no run.json, so only the sizes of the data can be compared, not its hashes\n",
                argv[before->manifest ? 2 : 1]);

    if (exact)
        compare_exactly(result);
    else
        compare_means(result, tolerance);
    print_means(result, variants ? variants[0] : "old", variants ? variants[1] : "new");
    return conclude(result, tolerance, exact);
}
