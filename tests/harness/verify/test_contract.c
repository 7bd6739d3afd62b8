/* Registering a variant tests it: these loop over the tables of variants and kernels. */
#include "verify/verify.h"

#include <cblas.h>
#include <criterion/criterion.h>

static void use_one_blas_thread(void)
{
    openblas_set_num_threads(1);
}

TestSuite(contract, .init = use_one_blas_thread);

/* Returns how many kernels accept these settings. */
static size_t check_on_kernels(const rfb_variant *variant, rfb_settings settings, const char *choice)
{
    size_t accepted = 0;
    for (size_t k = 0; rfb_kernel_type_at(k); k++) {
        const char *name = rfb_kernel_type_at(k)->name;
        rfb_kernel *kernel = verify_kernel_new(name, NULL);
        g_autoptr(GArray) findings = findings_new();
        contract_check(&(verify_subject){variant, settings, kernel, name}, findings);
        const finding *first = &g_array_index(findings, finding, 0);
        cr_expect_eq(findings_count(findings, OUTCOME_FAIL), 0, "%s %s on %s: %s", variant->name, choice, name,
                     first->text);
        accepted += first->outcome != OUTCOME_SKIP;
        rfb_kernel_free(kernel);
    }
    return accepted;
}

static void check_choices(const rfb_variant *variant, const rfb_param *param)
{
    static const char *const booleans[] = {"false", "true", NULL};
    const char *const *values = param->type == RFB_PARAM_BOOLEAN ? booleans : param->choices;
    for (; values && *values; values++) {
        if (g_strcmp0(*values, param->default_value) == 0)
            continue;
        g_autofree char *choice = g_strdup_printf("%s=%s", param->name, *values);
        rfb_settings settings;
        cr_assert_eq(rfb_settings_parse(variant->params, choice, &settings, NULL), RFB_OK);
        cr_expect_gt(check_on_kernels(variant, settings, choice), 0, "%s %s declines every kernel", variant->name,
                     choice);
    }
}

Test(contract, every_variant_keeps_it_with_its_defaults)
{
    cr_assert_not_null(rfb_variant_at(0));
    const rfb_variant *variant;
    for (size_t i = 0; (variant = rfb_variant_at(i)); i++)
        cr_expect_gt(check_on_kernels(variant, rfb_settings_default(variant->params), ""), 0,
                     "%s declines every kernel", variant->name);
}

Test(contract, every_variant_keeps_it_with_each_other_choice)
{
    const rfb_variant *variant;
    for (size_t i = 0; (variant = rfb_variant_at(i)); i++)
        for (const rfb_param *param = variant->params; param && param->name; param++)
            check_choices(variant, param);
}
