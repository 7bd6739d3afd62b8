#include "report/style.h"

#include <rffbench/variant.h>

/* Mostly Paul Tol's and Okabe and Ito's. The first six are at least 10 apart in CIE lightness, so they differ in grey,
 * and they stay apart under each kind of colour blindness. */
static const char *const COLOURS[STYLE_COUNT] = {"#EEC643", "#888888", "#004488", "#56B4E9", "#000000", "#CC3311",
                                                 "#009E73", "#CC79A7", "#E69F00", "#882255", "#7B68EE", "#8C6D31"};
static const int MARKERS[STYLE_COUNT] = {9, 7, 5, 13, 11, 4, 6, 8, 2, 12, 1, 10};
enum { DISTINCT_COLOURS = 6, RED = 5 };
/* The order in which spare styles are given out: the strongest colours first. */
static const size_t SPARES[STYLE_COUNT] = {RED, 2, 4, 3, 0, 1, 6, 7, 8, 9, 10, 11};

static size_t place_among_built_ins(const study_variant *variant)
{
    for (size_t i = 0; rfb_variant_at(i); i++)
        if (g_str_equal(rfb_variant_at(i)->name, variant->key.text[KEY_VARIANT]))
            return i;
    return SIZE_MAX;
}

/* Gives each of at most STYLE_COUNT variants a number under `limit`: the one that it wishes for if that is free, and
 * else a spare one. A wish for `first` is granted before the others. */
static void grant_wishes(size_t *wishes, size_t count, size_t limit, size_t first)
{
    bool taken[STYLE_COUNT] = {false};
    for (size_t i = 0; i < count; i++) {
        if (i == first)
            continue;
        if (wishes[i] >= limit || taken[wishes[i]] || (first < count && wishes[i] == wishes[first]))
            wishes[i] = SIZE_MAX;
        else
            taken[wishes[i]] = true;
    }
    if (first < count)
        taken[wishes[first]] = true;
    for (size_t i = 0, next = 0; i < count; i++) {
        while (wishes[i] == SIZE_MAX && taken[SPARES[next]])
            next++;
        if (wishes[i] == SIZE_MAX)
            wishes[i] = SPARES[next++];
    }
}

/* A built-in has the same style in every run, so that a paper can take figures from several. Its colour gives way to
 * the highlighted variant's red, and to keeping a few variants within the distinct colours. */
static void style_few(study_variant *const *variants, size_t count, line_style *styles)
{
    size_t markers[STYLE_COUNT], colours[STYLE_COUNT], highlighted = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        markers[i] = colours[i] = place_among_built_ins(variants[i]);
        if (variants[i]->highlighted && highlighted == SIZE_MAX)
            colours[highlighted = i] = RED;
    }
    grant_wishes(markers, count, STYLE_COUNT, SIZE_MAX);
    grant_wishes(colours, count, count <= DISTINCT_COLOURS ? DISTINCT_COLOURS : STYLE_COUNT, highlighted);
    for (size_t i = 0; i < count; i++)
        styles[i] = (line_style){COLOURS[colours[i]], MARKERS[markers[i]]};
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
        styles[hidden + i] = (line_style){COLOURS[i % STYLE_COUNT], MARKERS[(i + i / STYLE_COUNT) % STYLE_COUNT]};
    return styles;
}
