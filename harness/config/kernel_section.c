#include "common/params.h"
#include "config/section.h"

#include <math.h>

#define DEFAULT_NEIGHBOUR 50

const struct bandwidth_key bandwidth_keys[] = {
    {"sigma", "a number; median, of distances between training rows (the default); knn; tuned; or tuned-each"},
    {"gamma", "for the Gaussian, 1/(2 sigma^2), in place of sigma"},
    {"neighbour",
     "with sigma: knn, sigma is the mean distance to this neighbour (default: " G_STRINGIFY(DEFAULT_NEIGHBOUR) ")"},
    {"sigma_factor", "multiplies sigma (default: 1)"},
    {"column_sigmas", "a list that divides the input columns; sigma then defaults to 1"},
    {NULL},
};

static bool is_list(const char *key)
{
    return g_str_equal(key, "column_sigmas");
}

const char **kernel_names(void)
{
    GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (size_t i = 0; rfb_kernel_type_at(i); i++)
        g_ptr_array_add(names, (void *)rfb_kernel_type_at(i)->name);
    return (const char **)g_ptr_array_free(names, false);
}

static void add_number(combination *given, const char *key, const char *written)
{
    g_autofree char *text = text_canonical(written);
    params_append(given->params, key, text);
}

static bool read_gamma(combination *given, const config_node *node, kernel_choice *choice, GError **error)
{
    const unsigned gaussian = RFB_KERNEL_SHIFT_INVARIANT | RFB_KERNEL_NORMAL_LAW;
    if ((choice->type->traits & gaussian) != gaussian)
        return error_at_position(error, node->at, "gamma is for the Gaussian kernel; give %s a sigma", given->name);
    if (node_get(given->values, "sigma"))
        return error_at_position(error, node->at, "give sigma or gamma = 1/(2 sigma^2), not both");
    if (node->kind == NODE_SCALAR && (g_str_equal(node->text, "scale") || g_str_equal(node->text, "auto")))
        return error_at_position(error, node->at,
                                 "gamma takes a positive number; for a bandwidth from the data, write sigma: median");
    double gamma;
    if (!value_positive(node, "gamma", &gamma, error))
        return false;
    choice->sigma = sqrt(0.5 / gamma);
    add_number(given, "gamma", node->text);
    return true;
}

static bool read_sigma(combination *given, kernel_choice *choice, GError **error)
{
    const config_node *gamma = node_get(given->values, "gamma"), *sigma = node_get(given->values, "sigma");
    if (gamma)
        return read_gamma(given, gamma, choice, error);

    const char *text = node_get(given->values, "column_sigmas") ? "1" : "median";
    if (sigma)
        text = sigma->kind == NODE_SCALAR ? sigma->text : "";
    if (g_str_equal(text, "tuned"))
        choice->tuning = TUNING_SHARED;
    else if (g_str_equal(text, "tuned-each"))
        choice->tuning = TUNING_EACH;
    if (g_str_equal(text, "median") || choice->tuning != TUNING_NONE)
        choice->rule = SIGMA_MEDIAN;
    else if (g_str_equal(text, "knn"))
        choice->rule = SIGMA_NEIGHBOUR;
    else if (!text_to_real(text, &choice->sigma) || choice->sigma <= 0)
        return value_refuse(sigma, "sigma", "a positive number, median, knn, tuned or tuned-each", error);
    add_number(given, "sigma", text);
    return true;
}

static bool read_neighbour(combination *given, kernel_choice *choice, GError **error)
{
    const config_node *node = node_get(given->values, "neighbour");
    uint64_t neighbour = DEFAULT_NEIGHBOUR;
    if (node) {
        if (choice->rule != SIGMA_NEIGHBOUR)
            return error_at_position(error, node->at, "neighbour applies only to an entry with sigma: knn");
        if (!value_whole(node, "neighbour", 1, G_MAXINT, &neighbour, error))
            return false;
        add_number(given, "neighbour", node->text);
    }
    choice->neighbour = neighbour;
    return true;
}

static bool read_factor(combination *given, kernel_choice *choice, GError **error)
{
    const config_node *node = node_get(given->values, "sigma_factor");
    choice->sigma_factor = 1;
    if (!node)
        return true;
    if (!value_positive(node, "sigma_factor", &choice->sigma_factor, error))
        return false;
    add_number(given, "sigma_factor", node->text);
    return true;
}

static bool read_column_sigmas(combination *given, kernel_choice *choice, GError **error)
{
    config_node *list = node_get(given->values, "column_sigmas");
    if (!list)
        return true;
    choice->column_sigma_count = node_length(list);
    choice->column_sigmas = g_new(double, choice->column_sigma_count);
    g_autoptr(GString) shown = g_string_new(NULL);
    for (size_t i = 0; i < choice->column_sigma_count; i++) {
        if (!value_positive(node_item(list, i), "column_sigmas", &choice->column_sigmas[i], error))
            return false;
        g_autofree char *text = text_canonical(node_item(list, i)->text);
        g_string_append_printf(shown, "%s%s", i ? "," : "", text);
    }
    params_append(given->params, "column_sigmas", shown->str);
    return value_check_list(list, "column_sigmas", error);
}

static bool read_kernel(combination *given, void *out, GError **error)
{
    const char *keys[1 + G_N_ELEMENTS(bandwidth_keys)] = {"name"};
    for (size_t i = 0; bandwidth_keys[i].name; i++)
        keys[1 + i] = bandwidth_keys[i].name;
    kernel_choice *choice = out;
    const config_node *name = combination_name(given, "kernel", error);
    if (!name)
        return false;
    choice->type = rfb_kernel_type_find(name->text);
    if (!choice->type) {
        g_autofree const char **names = kernel_names();
        return value_refuse_name(name, "kernel", names, error);
    }
    given->name = choice->type->name;
    if (!combination_read_settings(given, choice->type->params, keys, &choice->settings, error) ||
        !read_sigma(given, choice, error) || !read_neighbour(given, choice, error) ||
        !read_factor(given, choice, error) || !read_column_sigmas(given, choice, error))
        return false;
    choice->params = g_strdup(given->params->str);
    choice->position = position_text(given->entry->at);
    return true;
}

const config_section kernel_section = {
    .key = "kernels",
    .noun = "kernel",
    .duplicate_cure = "remove the duplicate",
    .is_list = is_list,
    .choice_bytes = sizeof(kernel_choice),
    .read = read_kernel,
};
