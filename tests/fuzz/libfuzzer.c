/* What libFuzzer calls. */
#include "fuzz.h"

#include <rffbench/random.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t most);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    fuzz_run(bytes, length);
    return 0;
}

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '.' || c == '-' || c == '_';
}

/* The first word that ends after `at`. It is empty if there is none. */
static GString *word_from(const GString *text, size_t at, size_t *start)
{
    while (at < text->len && !is_in_word(text->str[at]))
        at++;
    for (*start = at; *start > 0 && is_in_word(text->str[*start - 1]);)
        --*start;
    while (is_in_word(text->str[at]))
        at++;
    return g_string_new_len(text->str + *start, (gssize)(at - *start));
}

/* Most changes of a byte only break the syntax. So half the time, one word or every copy of it becomes an edge value
 * or another word of the input, and the checks behind the syntax get their turn. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t most, unsigned seed)
{
    static const char *const edges[] = {"",
                                        "0",
                                        "1",
                                        "2",
                                        "3",
                                        "-1",
                                        "-0",
                                        "0.5",
                                        "65",
                                        "1e308",
                                        "-1e308",
                                        "1e-200",
                                        "5e-324",
                                        "1e155",
                                        "nan",
                                        "inf",
                                        "2147483647",
                                        "4294967296",
                                        "18446744073709551615"};
    rfb_rng rng = rfb_rng_stream(seed, 0, "fuzz", "mutation");
    if (!length || rfb_rng_below(&rng, 2))
        return LLVMFuzzerMutate(bytes, length, most);
    g_autoptr(GString) text = g_string_new_len((const char *)bytes, (gssize)length);
    size_t at = 0;
    g_autoptr(GString) other = word_from(text, rfb_rng_below(&rng, length), &at);
    g_autoptr(GString) word = word_from(text, rfb_rng_below(&rng, length), &at);
    const char *with = rfb_rng_below(&rng, 3) ? edges[rfb_rng_below(&rng, G_N_ELEMENTS(edges))] : other->str;
    bool is_everywhere = word->len && !rfb_rng_below(&rng, 4);
    for (;;) {
        g_string_insert(g_string_erase(text, (gssize)at, (gssize)word->len), (gssize)at, with);
        at += strlen(with);
        const char *next = is_everywhere ? memmem(text->str + at, text->len - at, word->str, word->len) : NULL;
        if (!next)
            break;
        at = (size_t)(next - text->str);
    }
    if (!text->len || text->len > most)
        return LLVMFuzzerMutate(bytes, length, most);
    memcpy(bytes, text->str, text->len);
    return text->len;
}
