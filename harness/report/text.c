#include "report/text.h"
#include "common/params.h"

#include <stdbool.h>
#include <string.h>

enum { FILE_NAME_LENGTH = 100 };

const char *text_keep(char *text)
{
    const char *kept = intern_text(text);
    g_free(text);
    return kept;
}

const char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text_keep(text);
}

const char *text_on_one_line(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        g_string_append_unichar(out, g_unichar_isprint(letter) && !g_unichar_isspace(letter) ? letter : ' ');
    }
    return text_keep(g_string_free(out, false));
}

const char *text_for_html(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return text_keep(g_markup_escape_text(valid, -1));
}

const char *text_for_markdown(const char *text)
{
    const char *line = text_on_one_line(text);
    GString *out = g_string_new(NULL);
    for (const char *at = line; *at; at++) {
        /* Not every dialect lets a backslash escape the characters of HTML. */
        if (strchr("<>&", *at))
            g_string_append(out, text_keep(g_markup_escape_text(at, 1)));
        else
            g_string_append_printf(out, "%s%c", strchr("\\`*_[]|#~$", *at) ? "\\" : "", *at);
    }
    return text_keep(g_string_free(out, false));
}

static const struct {
    gunichar letter;
    const char *latex;
} LATEX_FORMS[] = {
    {'_', "\\_"},
    {'%', "\\%"},
    {'&', "\\&"},
    {'#', "\\#"},
    {'$', "\\$"},
    {'{', "\\{"},
    {'}', "\\}"},
    {'[', "{[}"},
    {']', "{]}"},
    {'*', "{*}"},
    {'\\', "\\textbackslash{}"},
    {'~', "\\textasciitilde{}"},
    {'^', "\\textasciicircum{}"},
    {'<', "\\textless{}"},
    {'>', "\\textgreater{}"},
    {'|', "\\textbar{}"},
    {'"', "\\texttt{\\char34}"},
    {'\'', "\\textquotesingle{}"},
    {'`', "\\textasciigrave{}"},
    {U'±', "$\\pm$"},
    {U'×', "$\\times$"},
    {U'−', "$-$"},
    {U'≤', "$\\le$"},
    {U'∞', "$\\infty$"},
    {U'–', "--"},
    {U'·', "$\\cdot$"},
    {U'…', "\\dots{}"},
    {U'’', "'"},
    {U'α', "$\\alpha$"},
    {U'β', "$\\beta$"},
    {U'γ', "$\\gamma$"},
    {U'δ', "$\\delta$"},
    {U'ε', "$\\varepsilon$"},
    {U'ζ', "$\\zeta$"},
    {U'η', "$\\eta$"},
    {U'θ', "$\\theta$"},
    {U'κ', "$\\kappa$"},
    {U'λ', "$\\lambda$"},
    {U'μ', "$\\mu$"},
    {U'ν', "$\\nu$"},
    {U'ξ', "$\\xi$"},
    {U'π', "$\\pi$"},
    {U'ρ', "$\\rho$"},
    {U'σ', "$\\sigma$"},
    {U'τ', "$\\tau$"},
    {U'φ', "$\\phi$"},
    {U'χ', "$\\chi$"},
    {U'ψ', "$\\psi$"},
    {U'ω', "$\\omega$"},
    {U'Γ', "$\\Gamma$"},
    {U'Δ', "$\\Delta$"},
    {U'Θ', "$\\Theta$"},
    {U'Λ', "$\\Lambda$"},
    {U'Σ', "$\\Sigma$"},
    {U'Φ', "$\\Phi$"},
    {U'Ψ', "$\\Psi$"},
    {U'Ω', "$\\Omega$"},
};

static char superscript_meaning(const char *at)
{
    static const char RAISED[] = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
    const char *found = *at ? g_utf8_strchr(RAISED, -1, g_utf8_get_char(at)) : NULL;
    return (char)(found ? "0123456789-"[g_utf8_pointer_to_offset(RAISED, found)] : 0);
}

static void append_latex_letter(GString *out, const char *at)
{
    gunichar letter = g_utf8_get_char(at);
    for (size_t i = 0; i < G_N_ELEMENTS(LATEX_FORMS); i++) {
        if (LATEX_FORMS[i].letter == letter) {
            g_string_append(out, LATEX_FORMS[i].latex);
            return;
        }
    }
    /* pdfLaTeX stops at a letter that its fonts lack; the Unicode engines, which define \Umathchar, do not. */
    if (letter < 0x80 || (letter >= U'À' && letter <= U'ÿ' && !g_utf8_strchr("ÐÞðþ", -1, letter)))
        g_string_append_unichar(out, letter);
    else
        g_string_append_printf(out, "\\ifdefined\\Umathchar{%.*s}\\else{[U+%04X]}\\fi{}",
                               (int)(g_utf8_next_char(at) - at), at, letter);
    if (at[0] == '-' && at[1] == '-')
        g_string_append(out, "{}");
}

const char *text_for_latex(const char *text)
{
    const char *line = text_on_one_line(text);
    GString *out = g_string_new(NULL);
    for (const char *at = line; *at;) {
        if (!superscript_meaning(at)) {
            append_latex_letter(out, at);
            at = g_utf8_next_char(at);
            continue;
        }
        g_string_append(out, "$^{");
        for (; superscript_meaning(at); at = g_utf8_next_char(at))
            g_string_append_c(out, superscript_meaning(at));
        g_string_append(out, "}$");
    }
    return text_keep(g_string_free(out, false));
}

const char *text_for_gnuplot(const char *text)
{
    const char *line = text_on_one_line(text);
    GString *out = g_string_new("\"");
    for (const char *at = line; *at; at++) {
        /* gnuplot runs backticks and expands @ before it reads escapes, so neither may appear as itself. */
        if (*at == '`' || *at == '@')
            g_string_append_printf(out, "\\%o", (unsigned)*at);
        else
            g_string_append_printf(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
        /* Its SVG terminal passes "&#x" and "]]>" through unescaped. A word joiner, which has no width, parts them. */
        if (g_str_has_prefix(at, "&#") || g_str_has_prefix(at, "]>"))
            g_string_append_unichar(out, 0x2060);
    }
    return text_keep(g_string_free(g_string_append_c(out, '"'), false));
}

const char *text_for_file_name(const char *text)
{
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at && out->len < FILE_NAME_LENGTH; at++) {
        bool decimal_point = *at == '.' && at > text && g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[1]);
        if (g_ascii_isalnum(*at) || *at == '_' || decimal_point)
            g_string_append_c(out, g_ascii_tolower(*at));
        else if (out->len && out->str[out->len - 1] != '-')
            g_string_append_c(out, '-');
    }
    if (out->len && strchr("-.", out->str[out->len - 1]))
        g_string_truncate(out, out->len - 1);
    return text_keep(g_string_free(out, false));
}

static double letter_width(const char *at)
{
    gunichar letter = g_utf8_get_char(at);
    if (g_unichar_iswide(letter) || strchr("mwMW@%", *at))
        return 1.65;
    if (strchr("ijlft.,:;'!|()[]- ", *at))
        return 0.62;
    return g_unichar_isupper(letter) || strchr("=#&<>+", *at) ? 1.3 : 1.03;
}

double text_width(const char *text)
{
    double width = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        width += letter_width(at);
    return width;
}

const char *text_shortened(const char *text, double width)
{
    if (text_width(text) <= width)
        return intern_text(text);
    const char *head = text, *tail = text + strlen(text);
    for (double used = 2; used + letter_width(head) < width / 2; head = g_utf8_next_char(head))
        used += letter_width(head);
    for (double used = 0; tail > head && used + letter_width(g_utf8_prev_char(tail)) < width / 2;
         tail = g_utf8_prev_char(tail))
        used += letter_width(g_utf8_prev_char(tail));
    return text_format("%.*s…%s", (int)(head - text), text, tail);
}

const char *text_take_line(const char **rest, double width)
{
    const char *start = *rest, *end = start, *space = NULL;
    if (text_width(start) <= width)
        end += strlen(start);
    for (double used = 0; *end && (end == start || used + letter_width(end) <= width); end = g_utf8_next_char(end)) {
        used += letter_width(end);
        space = *g_utf8_next_char(end) == ' ' || *end == '_' || *end == '-' ? g_utf8_next_char(end) : space;
    }
    end = *end && space ? space : end;
    *rest = end + (*end == ' ');
    return text_format("%.*s", (int)(end - start), start);
}
