/* Text that its byte-order mark declares as UTF-16, as Excel's "Unicode text" and PowerShell's output do. */
#include "common/error.h"
#include "datasets/read/input/decoder.h"

enum { LONGEST_CHARACTER = 4 };

static bool utf16_open(input *in, GError **error)
{
    GIConv converter = g_iconv_open("UTF-8", "UTF-16");
    in->state = (intptr_t)converter == -1 ? NULL : converter;
    return in->state || input_error(error, "%s: this system cannot read UTF-16; save the file as UTF-8", in->name);
}

static ssize_t utf16_read(input *in, char *to, size_t size, GError **error)
{
    gsize room = size;
    while (room == size) {
        if (!input_need(in->under, LONGEST_CHARACTER, error))
            return -1;
        gsize before = input_size(in->under), left = before;
        if (!before)
            return 0;
        g_iconv(in->state, &in->under->start, &left, &to, &room);
        if (left == before)
            return decoder_damaged(in, "it is not the UTF-16 that its first bytes declare", error);
    }
    return (ssize_t)(size - room);
}

static void utf16_close(void *state)
{
    g_iconv_close(state);
}

const decoder utf16_decoder = {utf16_open, utf16_read, utf16_close};
