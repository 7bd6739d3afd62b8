#include "stats/compare.h"
#include "cli/command.h"
#include "common/error.h"
#include "common/params.h"
#include "stats/cell.h"

#include <math.h>
#include <stdio.h>

static const compare_limits DEFAULT_LIMITS = {.tolerance = 0.05, .rule_out = 0.25};

static char *mean_title(const mean_comparison *mean)
{
    if (!mean->pooled_cells)
        return cell_title(mean->cells.after);
    const char *const *text = mean->cells.after->key.text;
    g_autofree char *variant = params_verbatim_label(text[KEY_VARIANT], text[KEY_VARIANT_PARAMS]);
    return g_strdup_printf("%s, %zu cells pooled", variant, mean->pooled_cells);
}

static void print_mean(const mean_comparison *mean, bool within_run)
{
    static const char *const verdicts[] = {
        [VERDICT_SAME] = "same",   [VERDICT_BETTER] = "better", [VERDICT_ALLOWED] = "allowed",
        [VERDICT_WORSE] = "WORSE", [VERDICT_UNSURE] = "UNSURE", [VERDICT_UNRANKED] = "no rank"};
    bool is_signed = column_is_signed(mean->column), unchanged = mean->is_unchanged && mean->verdict == VERDICT_SAME;
    g_autofree char *value = g_strdup_printf(is_signed ? "%+#.4g" : "%#.4g", mean->change.value);
    g_autofree char *title = mean_title(mean), *range = NULL, *bound = NULL;
    if (!unchanged && !isnan(mean->change.low)) {
        range = g_strdup_printf("[%#.4g, %#.4g]", mean->change.low, mean->change.high);
        bound = g_strdup_printf(is_signed ? "%+#.4g" : "%#.4g", mean->bound);
    }
    const char *no_range = !unchanged ? "none" : within_run ? "only rounding" : "unchanged";
    printf("%-7s %-17s %11.4g %11.4g %7s  %-18s %8s  %s\n", verdicts[mean->verdict], column_at(mean->column)->name,
           mean->pair.mean_b, mean->pair.mean_a, value, range ? range : no_range, bound ? bound : "-", title);
}

static void print_means(const comparison *result, const char *before, const char *after)
{
    bool has_differences = false;
    if (result->means->len)
        printf("%-7s %-17s %11s %11s %7s  %-18s %8s  %s\n", "verdict", "metric", before, after, "ratio", "interval",
               "at worst", "cell");
    for (size_t i = 0; i < result->means->len; i++) {
        const mean_comparison *mean = &g_array_index(result->means, mean_comparison, i);
        has_differences |= column_is_signed(mean->column);
        print_mean(mean, result->within_run);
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

/* Says how many seeds, or splits, would settle the UNSURE means that rest on those. */
static void print_advice(const comparison *result, bool by_splits, double rule_out)
{
    size_t unsure = 0;
    double needed = NAN;
    for (size_t i = 0; i < result->means->len; i++) {
        const mean_comparison *mean = &g_array_index(result->means, mean_comparison, i);
        if (mean->verdict == VERDICT_UNSURE && mean->by_splits == by_splits) {
            unsure++;
            needed = fmax(needed, mean->replicates_needed);
        }
    }
    if (!unsure)
        return;
    const char *unit = by_splits ? "splits" : "seeds", *where = result->within_run ? "" : " in each run";
    printf("FAIL: unsure, with too few %s to rule out a rise of %g%% in %zu of %u means; ", unit, 100 * rule_out,
           unsure, result->means->len);
    if (isnan(needed))
        printf("try 10 %s%s, which will show how many it takes\n", unit, where);
    else
        printf("about %.0f %s%s would settle it\n", needed, unit, where);
}

static int conclude(const comparison *result, compare_limits limits, bool exact)
{
    size_t worse = comparison_count(result, VERDICT_WORSE);
    for (size_t i = 0; i < result->notices->len; i++)
        printf("Note: %s.\n", (const char *)result->notices->pdata[i]);
    for (size_t i = 0; i < result->problems->len; i++)
        printf("FAIL: %s\n", (const char *)result->problems->pdata[i]);
    if (worse)
        printf("FAIL: %zu of %u means are worse, beyond noise and a tolerance of %g%%\n", worse, result->means->len,
               100 * limits.tolerance);
    print_advice(result, false, limits.rule_out);
    print_advice(result, true, limits.rule_out);
    if (!comparison_passes(result))
        return STATUS_FAILED;
    bool all_errors = true;
    for (size_t i = 0; i < result->means->len; i++)
        all_errors &= !column_at(g_array_index(result->means, mean_comparison, i).column)->higher_is_better;
    if (exact)
        printf("PASS: all %zu values are the same up to rounding\n", result->exact_values);
    else
        printf("PASS: %s of %g%% is ruled out, and no mean %s beyond noise and a tolerance of %g%%; %zu of %u %s\n",
               all_errors ? "a rise" : "a worsening", 100 * limits.rule_out, all_errors ? "rose" : "got worse",
               100 * limits.tolerance, comparison_count(result, VERDICT_BETTER), result->means->len,
               all_errors ? "fell" : "got better");
    return STATUS_OK;
}

/* A limit that was not given makes way for one that was. */
static bool read_limits(const char *tolerance, const char *rule_out, compare_limits *limits, GError **error)
{
    *limits = (compare_limits){tolerance ? params_number(tolerance) : DEFAULT_LIMITS.tolerance,
                               rule_out ? params_number(rule_out) : DEFAULT_LIMITS.rule_out};
    if (!(limits->tolerance >= 0))
        return input_error(error, "--tolerance takes a share from 0 up, such as 0.05");
    if (!(limits->rule_out > 0))
        return input_error(error, "--rule-out takes a share above 0, such as 0.25");
    if (!tolerance)
        limits->tolerance = fmin(limits->tolerance, limits->rule_out / 2);
    if (!rule_out && limits->tolerance >= limits->rule_out)
        limits->rule_out = 2 * limits->tolerance;
    return limits->tolerance < limits->rule_out || input_error(error, "--rule-out must be above --tolerance");
}

static bool check_options(int folders, char **variants, GError **error)
{
    if (variants && (g_strv_length(variants) != 2 || g_str_equal(variants[0], variants[1])))
        return input_error(error, "--variants takes two different variants, as in --variants rff-paired,orf");
    if (folders != (variants ? 1 : 2))
        return input_error(error, "give two run folders, or one with --variants A,B");
    return true;
}

int compare_main(const command *self, int argc, char **argv, GError **error)
{
    gboolean exact = false;
    g_autofree char *pair = NULL, *tolerance = NULL, *rule_out = NULL;
    const GOptionEntry entries[] = {
        {"rule-out", 0, 0, G_OPTION_ARG_STRING, &rule_out, "The rise that a pass must have excluded (0.25)", "SHARE"},
        {"tolerance", 0, 0, G_OPTION_ARG_STRING, &tolerance, "The share by which a mean error may rise (0.05)",
         "SHARE"},
        {"exact", 0, 0, G_OPTION_ARG_NONE, &exact, "Demand the same values in every row, up to rounding", NULL},
        {"variants", 0, 0, G_OPTION_ARG_STRING, &pair, "Within one run, ask whether B is worse than A", "A,B"},
        G_OPTION_ENTRY_NULL,
    };
    if (!command_parse(self, entries, NULL, 1, 2, &argc, &argv, error))
        return STATUS_BAD_INPUT;
    g_auto(GStrv) variants = pair ? g_strsplit(pair, ",", 0) : NULL;
    compare_limits limits;
    if (!read_limits(tolerance, rule_out, &limits, error) || !check_options(argc - 1, variants, error))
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
        compare_means(result, limits);
    print_means(result, variants ? variants[0] : "old", variants ? variants[1] : "new");
    return conclude(result, limits, exact);
}
