#include "verify/contract.h"
#include "verify/contract_checks.h"

/* Each size lists the widths to try, for variants that decline some. A sampler gets the first size only. */
static const struct {
    size_t dim, widths[4];
} sizes[] = {{5, {38, 40, 64}}, {1, {1, 2}}, {2, {16}}, {17, {101, 136, 256}}, {70, {66, 140, 256}}};

/* Marks the rules that applied. The first fault ends it. */
static bool check_case(contract_case *self, bool *applied, GArray *findings)
{
    const verify_subject *subject = self->trial->subject;
    for (size_t i = 0; i < CONTRACT_RULES; i++) {
        const contract_rule *rule = &contract_rules[i];
        if ((subject->costly_fit && !rule->for_samplers) || (rule->applies && !rule->applies(self)))
            continue;
        applied[i] = true;
        if (!rule->holds(self)) {
            findings_add(findings, OUTCOME_FAIL, subject->kernel_label, rule->name, "%s (d = %zu, D = %zu, %s)",
                         self->fault, self->problem.dim, self->problem.width,
                         rfb_precision_name(self->problem.precision));
            return false;
        }
    }
    return true;
}

static bool check_trial(verify_trial *trial, bool is_first, bool *applied, GArray *findings)
{
    rfb_matrix x = trial_rows(trial, CASE_ROWS), other_x = trial_rows(trial, CASE_ROWS);
    contract_case wide = {.trial = trial,
                          .problem = trial->problem,
                          .is_first = is_first,
                          .x = rfb_as_view(x),
                          .other_x = rfb_as_view(other_x)};
    contract_case narrow = wide;
    narrow.problem.precision = RFB_FLOAT32;
    narrow.float64 = &wide;
    bool skips_narrow = trial->subject->costly_fit || *rfb_describe(trial->subject->variant, &narrow.problem).declined;
    bool held = check_case(&wide, applied, findings) && (skips_narrow || check_case(&narrow, applied, findings));
    case_clear(&wide);
    case_clear(&narrow);
    g_free(x.data);
    g_free(other_x.data);
    return held;
}

void contract_check(const verify_subject *subject, GArray *findings)
{
    rfb_description first = {0};
    bool accepted = false, applied[CONTRACT_RULES] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes) && !(accepted && subject->costly_fit); i++) {
        g_auto(verify_trial) trial;
        if (trial_init(&trial, subject, sizes[i].dim, sizes[i].widths)) {
            if (!check_trial(&trial, !accepted, applied, findings))
                return;
            accepted = true;
        }
        first = i ? first : trial.description;
    }
    if (!accepted)
        findings_add(findings, OUTCOME_SKIP, subject->kernel_label, "declined", "%s", first.declined);
    for (size_t i = 0; i < CONTRACT_RULES; i++)
        if (applied[i])
            findings_add(findings, OUTCOME_PASS, subject->kernel_label, contract_rules[i].name, "%s",
                         contract_rules[i].promise);
}

bool contract_has_check(const char *name)
{
    for (size_t i = 0; i < CONTRACT_RULES; i++)
        if (g_str_equal(contract_rules[i].name, name))
            return true;
    return false;
}
