#include <rffbench/params.h>

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LIST_BYTES = 160, NUMBER_BYTES = 32 };

static size_t count_params(const rfb_param *params)
{
    size_t count = 0;
    while (params && count < RFB_MAX_PARAMS && params[count].name)
        count++;
    return count;
}

/* The parsers give NaN for text that they do not accept. */
static double parse_decimal(const char *text)
{
    if (text[strspn(text, "0123456789+-.eE")])
        return NAN;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NAN;
    char *end;
    double value = strtod_l(text, &end, plain);
    freelocale(plain);
    return end == text || *end || isinf(value) ? NAN : value;
}

static double parse_value(const rfb_param *param, const char *text)
{
    if (param->type == RFB_PARAM_BOOLEAN)
        return strcasecmp(text, "true") == 0 ? 1.0 : strcasecmp(text, "false") == 0 ? 0.0 : NAN;
    if (param->type == RFB_PARAM_CHOICE) {
        for (int i = 0; param->choices && param->choices[i]; i++)
            if (strcmp(text, param->choices[i]) == 0)
                return i;
        return NAN;
    }
    double value = parse_decimal(text);
    bool in_range = (param->above_low ? value > param->low : value >= param->low) && value <= param->high;
    return in_range && (param->type == RFB_PARAM_REAL || value == floor(value)) ? value : NAN;
}

static void append_item(char list[LIST_BYTES], const char *item)
{
    size_t used = strlen(list);
    snprintf(list + used, LIST_BYTES - used, "%s%s", used ? ", " : "", item);
}

static rfb_status refuse_value(const rfb_param *param, const char *text, rfb_error *error)
{
    char wanted[LIST_BYTES] = "";
    if (param->type == RFB_PARAM_BOOLEAN)
        return rfb_fail(error, RFB_INVALID, "%s must be true or false, not \"%.60s\"", param->name, text);
    if (param->type == RFB_PARAM_CHOICE) {
        for (size_t i = 0; param->choices && param->choices[i]; i++)
            append_item(wanted, param->choices[i]);
        return rfb_fail(error, RFB_INVALID, "%s must be one of %s, not \"%.60s\"", param->name, wanted, text);
    }
    int used = 0;
    if (isfinite(param->low))
        used = snprintf(wanted, sizeof wanted, " %s %.10g", param->above_low ? "above" : "of at least", param->low);
    if (isfinite(param->high))
        snprintf(wanted + used, sizeof wanted - (size_t)used, " %s at most %.10g", used ? "and" : "of", param->high);
    return rfb_fail(error, RFB_INVALID, "%s must be a %snumber%s, not \"%.60s\"", param->name,
                    param->type == RFB_PARAM_INTEGER ? "whole " : "", wanted, text);
}

rfb_settings rfb_settings_default(const rfb_param *params)
{
    rfb_settings settings = {{0}};
    for (size_t i = 0; i < count_params(params); i++)
        settings.values[i] = params[i].default_value ? parse_value(&params[i], params[i].default_value) : NAN;
    return settings;
}

rfb_status rfb_settings_set(const rfb_param *params, rfb_settings *settings, const char *name, const char *text,
                            rfb_error *error)
{
    char known[LIST_BYTES] = "";
    for (size_t i = 0; i < count_params(params); i++) {
        if (strcmp(params[i].name, name) == 0) {
            double value = parse_value(&params[i], text);
            if (isnan(value))
                return refuse_value(&params[i], text, error);
            settings->values[i] = value;
            return RFB_OK;
        }
        append_item(known, params[i].name);
    }
    return rfb_fail(error, RFB_INVALID, "unknown parameter \"%.60s\"; %s%s", name,
                    *known ? "the parameters are " : "there are none", known);
}

static char *trim(char *text)
{
    text += strspn(text, " ");
    for (size_t length = strlen(text); length && text[length - 1] == ' '; length--)
        text[length - 1] = '\0';
    return text;
}

rfb_status rfb_settings_parse(const rfb_param *params, const char *text, rfb_settings *settings, rfb_error *error)
{
    *settings = rfb_settings_default(params);
    char *copy = strdup(text ? text : ""), *rest = copy;
    if (!copy)
        return rfb_out_of_memory(error);

    rfb_status status = RFB_OK;
    while (rest && status == RFB_OK) {
        char *value = strsep(&rest, ";"), *name = trim(strsep(&value, "="));
        if (value)
            status = rfb_settings_set(params, settings, name, trim(value), error);
        else if (*name)
            status = rfb_fail(error, RFB_INVALID, "\"%.60s\" has no value; write key=value;key=value", name);
    }
    free(copy);
    return status;
}

static const char *value_text(const rfb_param *param, double value, char digits[NUMBER_BYTES])
{
    if (param->type == RFB_PARAM_CHOICE)
        return param->choices[(size_t)value];
    if (param->type == RFB_PARAM_BOOLEAN)
        return value != 0 ? "true" : "false";
    for (int count = DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
        snprintf(digits, NUMBER_BYTES, "%.*g", count, value);
        if (parse_decimal(digits) == value)
            break;
    }
    return digits;
}

char *rfb_settings_text(const rfb_param *params, const rfb_settings *settings)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    locale_t callers = uselocale(plain);
    char *text = strdup("");
    for (size_t i = 0; text && i < count_params(params); i++) {
        if (isnan(settings->values[i]))
            continue;
        char digits[NUMBER_BYTES], *earlier = text;
        const char *value = value_text(&params[i], settings->values[i], digits);
        if (asprintf(&text, "%s%s%s=%s", earlier, *earlier ? ";" : "", params[i].name, value) < 0)
            text = NULL;
        free(earlier);
    }
    uselocale(callers);
    freelocale(plain);
    return text;
}
