#include "common/number.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    MOST_DIGITS = 19,      /* fit 64 bits */
    EXACT_TENS = 22,       /* 10^22 is the last power that a double holds exactly */
    EXACT_FIVES = 27,      /* and 5^27 the last that 63 bits hold */
    HUGE_EXPONENT = 99999, /* anything larger is left to strtod */
};

/* Spreadsheets write it in Nordic locales. */
#define MINUS_SIGN "\u2212"

static const double TENS[EXACT_TENS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                            1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static inline bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

static inline const char *scan_digits(const char *at, uint64_t *digits)
{
    uint64_t sum = *digits;
    for (; is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

/* Returns `at` unchanged if no whole exponent starts there. */
static const char *scan_exponent(const char *at, long *exponent)
{
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit))
        return at;
    long size = 0;
    for (; is_digit(*digit); digit++)
        size = MIN(size * 10 + (*digit - '0'), HUGE_EXPONENT);
    *exponent = size == HUGE_EXPONENT ? G_MAXINT : *exponent + (at[1] == '-' ? -size : size);
    return digit;
}

static size_t leading_zeros(const char *at, char mark)
{
    size_t count = 0;
    for (; *at == '0' || *at == mark; at++)
        count += *at == '0';
    return count;
}

/* digits / 10^power, for the 17 to 19 digits that programs print. The quotient has ten bits to spare, and its last bit
 * records any remainder, so converting it is the only rounding. */
static double divide_exactly(uint64_t digits, int power)
{
    uint64_t divisor = 1;
    for (uint64_t square = 5, rest = (uint64_t)power; rest; rest >>= 1, square *= square)
        divisor *= rest & 1 ? square : 1;
    int raised = __builtin_clzll(digits), divisor_raised = __builtin_clzll(divisor);
    divisor <<= divisor_raised;
    unsigned __int128 dividend = (unsigned __int128)(digits << raised) << 62;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    quotient |= (unsigned __int128)quotient * divisor != dividend;
    return ldexp((double)(int64_t)quotient, divisor_raised - raised - 62 - power);
}

static double convert_slowly(const char *start, const char *end)
{
    g_autofree char *copy = g_strndup(start, (size_t)(end - start));
    return g_ascii_strtod(g_strdelimit(copy, ",", '.'), NULL);
}

const char *number_scan(const char *text, char mark, double *value)
{
    bool negative = *text == '-';
    const char *start = text + (negative || *text == '+');
    if (G_UNLIKELY(*text == *MINUS_SIGN) && g_str_has_prefix(text, MINUS_SIGN)) {
        negative = true;
        start += strlen(MINUS_SIGN);
    }
    uint64_t digits = 0;
    const char *at = scan_digits(start, &digits);
    size_t count = (size_t)(at - start);
    long exponent = 0;
    if (*at == mark) {
        const char *fraction = at + 1;
        at = scan_digits(fraction, &digits);
        exponent = fraction - at;
        count += (size_t)(at - fraction);
    }
    if (count == 0)
        return NULL;
    if (*at == 'e' || *at == 'E')
        at = scan_exponent(at, &exponent);

    bool fits = count <= MOST_DIGITS || count <= MOST_DIGITS + leading_zeros(start, mark);
    bool small = fits && digits <= UINT64_C(1) << 53;
    double size;
    if (small && exponent <= 0 && exponent >= -EXACT_TENS)
        size = (double)(int64_t)digits / TENS[-exponent];
    else if (small && exponent > 0 && exponent <= EXACT_TENS)
        size = (double)(int64_t)digits * TENS[exponent];
    else if (fits && digits && exponent <= 0 && exponent >= -EXACT_FIVES)
        size = divide_exactly(digits, (int)-exponent);
    else if (isinf(size = convert_slowly(start, at)))
        return NULL;
    /* A product, since signs in data are not predictable. */
    *value = size * (1 - 2 * negative);
    return at;
}

bool text_to_real(const char *text, double *value)
{
    /* The Unicode minus sign is accepted in data files alone. */
    return *text != *MINUS_SIGN && number_parse(text, strlen(text), '.', value);
}

/* Every whole number below this is a double. */
static const double EXACT_WHOLE = 0x1p53;

bool text_to_whole(const char *text, uint64_t *value)
{
    if (g_ascii_isdigit(*text) && g_ascii_string_to_unsigned(text, 10, 0, UINT64_MAX, value, NULL))
        return true;
    double real;
    if (!text_to_real(text, &real) || real < 0 || real >= EXACT_WHOLE || real != floor(real))
        return false;
    *value = (uint64_t)real;
    return true;
}

char *number_format(double value)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], value), NULL) == value)
            break;
    return g_strdup(text);
}

enum { INTEGER_DIGITS = 20 };

/* Writes the digits just before `end`, and returns where they start. */
static char *write_digits(uint64_t value, char *end)
{
    do
        *--end = (char)('0' + value % 10);
    while (value /= 10);
    return end;
}

void number_append_whole(GString *out, uint64_t value)
{
    char buffer[INTEGER_DIGITS];
    const char *first = write_digits(value, buffer + INTEGER_DIGITS);
    g_string_append_len(out, first, buffer + INTEGER_DIGITS - first);
}

typedef struct {
    uint64_t digits;
    int exponent; /* the number is digits x 10^exponent */
} decimal;

/* Between these, a double's rounding interval, scaled to 17 digits, is exact in 128 bits. */
static const double LEAST_SCALABLE = 1e-14, GREATEST_SCALABLE = 1e15;

static decimal shortest_decimal(double value)
{
    int binary_exponent;
    const uint64_t unit_bit = UINT64_C(1) << 52;
    uint64_t mantissa = (uint64_t)(frexp(value, &binary_exponent) * (double)(2 * unit_bit));
    int scale = 16 - (int)floor((binary_exponent - 1) * (M_LN2 / M_LN10));
    int shift = 55 - binary_exponent - scale;
    unsigned __int128 fives = 1;
    for (int i = 0; i < scale; i++)
        fives *= 5;

    /* In quarters of the last place. The gap below a power of two is half as wide as the one above. */
    unsigned __int128 middle = fives * (4 * mantissa);
    uint64_t least = (uint64_t)((middle - fives * (mantissa == unit_bit ? 1 : 2)) >> shift) + 1;
    uint64_t greatest = (uint64_t)((middle + 2 * fives - 1) >> shift);
    uint64_t step = 1;
    for (; (least + 9) / 10 <= greatest / 10; scale--, step *= 10) {
        least = (least + 9) / 10;
        greatest /= 10;
    }
    uint64_t nearest = ((uint64_t)(middle >> (shift - 1)) + step) / (2 * step);
    return (decimal){CLAMP(nearest, least, greatest), -scale};
}

/* In the notation of printf's %g. */
static void append_decimal(GString *out, decimal number)
{
    static const char ZEROS[] = "0000000000000000";
    char buffer[INTEGER_DIGITS];
    const char *digits = write_digits(number.digits, buffer + INTEGER_DIGITS);
    int count = (int)(buffer + INTEGER_DIGITS - digits), point = count + number.exponent;
    bool scientific = point < -3;
    int whole = scientific ? 1 : CLAMP(point, 0, count);

    g_string_append_len(out, whole ? digits : ZEROS, MAX(whole, 1));
    if (point > count)
        g_string_append_len(out, ZEROS, point - count);
    if (whole < count) {
        g_string_append_c(out, '.');
        if (whole == 0)
            g_string_append_len(out, ZEROS, -point);
        g_string_append_len(out, digits + whole, count - whole);
    }
    if (scientific) {
        g_string_append(out, 1 - point < 10 ? "e-0" : "e-");
        number_append_whole(out, (uint64_t)(1 - point));
    }
}

void number_append(GString *out, double value)
{
    double size = fabs(value);
    if (size == 0) {
        g_string_append(out, signbit(value) ? "-0" : "0");
    } else if (size >= LEAST_SCALABLE && size < GREATEST_SCALABLE) {
        if (value < 0)
            g_string_append_c(out, '-');
        append_decimal(out, shortest_decimal(size));
    } else {
        g_autofree char *text = number_format(value);
        g_string_append(out, text);
    }
}

char *text_canonical(const char *text)
{
    uint64_t whole;
    double real;
    if (text_to_whole(text, &whole))
        return g_strdup_printf("%" PRIu64, whole);
    if (!text_to_real(text, &real))
        return g_strdup(text);
    GString *out = g_string_new(NULL);
    number_append(out, real);
    return g_string_free(out, false);
}
