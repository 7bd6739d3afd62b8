#include "support.h"

#define NO_D "datasets: [digits]\nvariants: [rff-paired]\n"
#define LEAST NO_D "D: [8]\n"
#define DATA(entries) "datasets: " entries "\nvariants: [rff-paired]\nD: [8]\n"
#define VARIANTS(entries) "variants: " entries "\ndatasets: [digits]\nD: [8]\n"

static void expect_refusal(const char *text, const char *position, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(sweep_config) config = config_try(text, strlen(text), &error);
    cr_assert_null(config, "accepted: %.300s", text);
    g_autofree char *start = g_strconcat("sweep.yaml:", position, NULL);
    cr_expect(g_str_has_prefix(error->message, start) && strstr(error->message, cause), "wanted %s and %s, got %s",
              start, cause, error->message);
}

Test(config_refusals, name_the_place_and_the_cause)
{
    const char *cases[][3] = {
        {"", "1:1:", "datasets is missing"},
        {NO_D, "1:1:", "D is missing"},
        {"a,b\n1,2\n", "1:1:", "a config takes keys"},
        {VARIANTS("[rff]"), "1:12:", "did you mean \"rff-offset\"?"},
        {VARIANTS("[rff-pairde]"), "1:12:", "unknown variant \"rff-pairde\"; did you mean \"rff-paired\"?"},
        {VARIANTS("rff-paired, rff-offset"), "1:11:", "[brackets]"},
        {VARIANTS("[]"), "1:11:", "empty list"},
        {VARIANTS("[{phase: true}]"), "1:12:", "has no name"},
        {VARIANTS("[{name: rff-offset, phas: true}]"), "1:31:", "did you mean \"phase\"?"},
        {VARIANTS("[{name: rff-offset, phase: maybe}]"), "1:38:", "true or false"},
        {VARIANTS("[{name: rff-offset, phase: []}]"), "1:38:", "empty list"},
        {VARIANTS("[{name: rff-offset, phase: [true, yes]}]"), "1:12:", "phase=true is listed twice"},
        {VARIANTS("[rff-paired, rff-paired]"), "1:24:", "listed twice"},
        {VARIANTS("[{name: mine, 'a=b': 1}]"), "1:25:", "letters, digits"},
        {VARIANTS("[{name: mine, a: {b: 1}}]"), "1:28:", "not a mapping"},
        {DATA("[digit]"), "1:12:", "did you mean \"digits\"?"},
        {DATA("[{name: digits, scalling: none}]"), "1:27:", "did you mean \"scaling\"?"},
        {DATA("[{name: digits, test_fraction: 1.5}]"), "1:42:", "test_fraction"},
        {DATA("[{path: a/t.csv}, {path: b/t.csv}]"), "1:29:", "its own name"},
        {DATA("[{name: [a, b], path: t.csv}]"), "1:19:", "one name"},
        {DATA("[{path: a, test_path: b, splits: 3}]"), "1:44:", "one split"},
        {DATA("[{path: }]"), "1:", "path has no value"},
        {LEAST "seed: 3", "4:1:", "did you mean \"seeds\"?"},
        {LEAST "D: [16]", "4:1:", "repeated key \"D\", first given on line 3"},
        {LEAST "seeds:", "4:", "seeds has no value"},
        {LEAST "seeds: 0", "4:8:", "a count of 1 or more"},
        {LEAST "seeds: [1, -2]", "4:12:", "whole number"},
        {LEAST "seeds: [1, 2, 1.0]", "4:15:", "twice"},
        {NO_D "D: [8, 0]", "3:8:", "whole numbers from 1"},
        {NO_D "D: [8.5]", "3:5:", "whole numbers from 1"},
        {NO_D "D: [2d, 8, 2d]", "3:12:", "twice"},
        {LEAST "precision: float16", "4:12:", "unknown precision"},
        {LEAST "precision: [float32, float32]", "4:22:", "twice"},
        {LEAST "metrics: [kernel_mes]", "4:11:", "did you mean \"kernel_mse\"?"},
        {LEAST "eval_points: [1, 2]", "4:14:", "not a list"},
        {"datasets: digits\nvariants: orf\nD: [512, 1,024]", "3:12:", "leading zero"},
        {LEAST "ridge: {lambda: [1e-6x]}", "4:18:", "not \"1e-6x\""},
        {LEAST "ridge: {lambda: .inf}", "4:17:", "positive number"},
        {LEAST "ridge: {lambda: 0x10}", "4:17:", "positive number"},
        {LEAST "ridge: {lambda: 1e999}", "4:17:", "positive number"},
        {LEAST "ridge: {lambda: 1,5}", "4:19:", "a decimal a point"},
        {LEAST "ridge: {lambda:1}", "4:9:", "space after the colon"},
        {LEAST "ridge: {validation_fraction: 1}", "4:30:", "below 1"},
        {LEAST "ridge: {validation_fraction: 0}", "4:30:", "give one lambda"},
        {LEAST "kernels: {name: gaussian, sigma: 1, gamma: 0.5}", "4:44:", "not both"},
        {LEAST "kernels: {name: laplacian, gamma: 0.5}", "4:35:", "for the Gaussian"},
        {LEAST "kernels: {name: gaussian, sigma: -1}", "4:34:", "median, knn, tuned or tuned-each"},
        {LEAST "kernels: {name: gaussian, neighbour: 5}", "4:38:", "sigma: knn"},
        {LEAST "kernels: {name: gaussian, nu: 5}", "4:27:", "unknown key \"nu\" for gaussian"},
        {LEAST "kernels: {name: matern, nu: 0}", "4:29:", "nu"},
        {LEAST "kernels: [gaussian, {name: gaussian, sigma: median}]", "4:21:", "listed twice"},
        {LEAST "report: {base: orf}", "4:10:", "unknown key"},
        {LEAST "report: {baseline: rff-pairs}", "4:20:", "did you mean \"rff-paired\"?"},
        {LEAST "report: {select: nu}", "4:18:", "unknown parameter"},
        {LEAST "ridge:\n\tlambda: 1", "5:1:", "tab"},
        {LEAST "ridge:\n\xC2\xA0lambda: 1", "5:1:", "<U+00A0>"},
        {LEAST "ridge:\n  lambda:\xC2\xA0.1\n  intercept: no", "6:12:", "line 5 has a no-break space"},
        {LEAST "seeds: [1, 2\n", "5:1:", "starts on line 4"},
        {LEAST "# caf\xE9\nseeds: 1", "4:", "UTF-8"},
        {LEAST "---\n" LEAST, "4:1:", "second YAML document"},
        {LEAST "seeds: !!python/name:os.system 3", "4:8:", "tags"},
        {LEAST "seeds: &a [*a]", "4:12:", "finished anchor"},
        {LEAST "seeds: \"1\\0\"", "4:8:", "NUL"},
        {LEAST "<<: 3", "4:5:", "takes a mapping"},
        {LEAST "[a]: 3", "4:1:", "a key must be a name"},
        {LEAST "seeds: 10000001", "4:8:", "10000001 rows, past the limit of 10 million"},
        {LEAST "seeds: 18446744073709551615", "4:8:", "10 million"},
        {DATA("{name: digits, splits: 1000001}"), "1:11:", "10 million"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_refusal(cases[i][0], cases[i][1], cases[i][2]);
}

static char *repeated(const char *before, const char *piece, size_t count, const char *after)
{
    GString *text = g_string_new(before);
    for (size_t i = 0; i < count; i++)
        g_string_append(text, piece);
    return g_string_free(g_string_append(text, after), false);
}

Test(config_refusals, size_is_limited_to_one_mebibyte)
{
    g_autofree char *largest = repeated(LEAST, "#", (1 << 20) - strlen(LEAST), "");
    config_free(config_accepted(largest));
    g_autofree char *larger = g_strconcat(largest, "#", NULL);
    expect_refusal(larger, "1:1:", "1 MiB");

    g_autofree char *anchor = repeated("a: &a ", "x", 100000, "\nb: [");
    g_autofree char *aliased = repeated(anchor, "*a, ", 20, "]");
    expect_refusal(aliased, "2:", "1 MiB after alias expansion");
}

Test(config_refusals, nesting_is_limited_with_and_without_aliases)
{
    g_autofree char *open = repeated("a: ", "[", 500000, "");
    expect_refusal(open, "1:35:", "32 levels");
    g_autofree char *half = repeated("a: &a ", "[", 31, "");
    g_autofree char *deepest = repeated(half, "]", 31, "\n");
    expect_refusal(deepest, "1:1:", "unknown key");
    g_autofree char *deeper = g_strconcat(deepest, "b: [*a]", NULL);
    expect_refusal(deeper, "2:5:", "32 levels");
}

Test(config_refusals, alias_and_merge_bombs)
{
    g_autoptr(GString) lists = g_string_new("a0: &a0 [x, x]\n");
    g_autoptr(GString) merges = g_string_new("a0: &a0 {x: x}\n");
    for (int i = 1; i < 12; i++) {
        g_autofree char *alias = g_strdup_printf("*a%d,", i - 1), *aliases = repeated("[", alias, 10, "]");
        g_string_append_printf(lists, "a%d: &a%d %s\n", i, i, aliases);
        g_string_append_printf(merges, "a%d: &a%d {<<: %s}\n", i, i, aliases);
    }
    expect_refusal(lists->str, "6:", "100,000 nodes");
    expect_refusal(merges->str, "6:", "100,000 nodes");
}

Test(config_refusals, a_product_that_overflows_is_still_counted)
{
    g_autoptr(GString) text = g_string_new("datasets: digits\nD: 8\nvariants:\n- name: mine\n");
    for (int i = 0; i < 64; i++)
        g_string_append_printf(text, "  key%d: [a, b]\n", i);
    expect_refusal(text->str, "4:1:", "10 million");
}
