#include "report/style.h"

/* The colours are mostly Paul Tol's and Okabe and Ito's. The first six are about 10 or more apart in CIE lightness, so
 * they differ in grey, and they stay apart under each kind of colour blindness. A style goes to its owner where it can,
 * so that a paper can take figures from several runs. */
static const struct {
    line_style style;
    const char *owner;
} STYLES[STYLE_COUNT] = {
    {{"#CC3311", 11}, "nystrom"},   {{"#004488", 5}, "orf"},        {{"#000000", 4}, "qmc"},
    {{"#56B4E9", 13}, "sorf"},      {{"#EEC643", 9}, "rff-offset"}, {{"#888888", 7}, "rff-paired"},
    {{"#009E73", 6}, "fastfood"},   {{"#CC79A7", 8}, "leverage"},   {{"#E69F00", 2}, "positive"},
    {{"#882255", 12}, "circulant"}, {{"#7B68EE", 1}, "adaptive"},   {{"#8C6D31", 10}, "quadrature"},
};
enum { DISTINCT_STYLES = 6, HIGHLIGHT_STYLE = 0 };

/* A few variants stay within the distinct styles. The highlighted one chooses first, and then the owners. */
static void style_few(study_variant *const *variants, size_t count, line_style *styles)
{
    bool taken[STYLE_COUNT] = {false};
    for (size_t style = 0; style < (count <= DISTINCT_STYLES ? DISTINCT_STYLES : STYLE_COUNT); style++) {
        size_t taker = count;
        for (size_t i = count; i-- > 0;)
            if (!styles[i].colour && g_str_equal(variants[i]->key.text[KEY_VARIANT], STYLES[style].owner))
                taker = i;
        for (size_t i = count; style == HIGHLIGHT_STYLE && i-- > 0;)
            if (variants[i]->highlighted)
                taker = i;
        taken[style] = taker < count;
        if (taken[style])
            styles[taker] = STYLES[style].style;
    }
    for (size_t i = 0, next = 0; i < count; i++) {
        if (styles[i].colour)
            continue;
        while (taken[next])
            next++;
        styles[i] = STYLES[next++].style;
    }
}

line_style *styles_of(const study *source)
{
    study_variant *const *variants = (study_variant *const *)source->variants->pdata;
    line_style *styles = g_new0(line_style, source->variants->len);
    size_t hidden = 0;
    while (hidden < source->variants->len && variants[hidden]->listed < 0)
        hidden++;
    size_t count = source->variants->len - hidden;
    if (count > 0 && count <= STYLE_COUNT)
        style_few(variants + hidden, count, styles + hidden);
    for (size_t i = 0; count > STYLE_COUNT && i < count; i++)
        styles[hidden + i] = (line_style){STYLES[i % STYLE_COUNT].style.colour,
                                          STYLES[(i + i / STYLE_COUNT) % STYLE_COUNT].style.marker};
    return styles;
}
