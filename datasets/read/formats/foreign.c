/* Names the files that people take for tables and that no format here reads. */
#include "common/error.h"
#include "datasets/read/formats/reader.h"

#include <string.h>

enum { TAR_MAGIC_AT = 257 };

static const char SAVE[] = "save the table as CSV, or its arrays as .npz",
                  UNPACK[] = "unpack it and name the file to read";

static const struct {
    size_t at;
    const char *magic, *name, *cure;
} binary_files[] = {
    {0, "MATLAB ", "a MATLAB .mat file", "save it as CSV with writematrix"},
    {0, "\x89HDF\r\n", "an HDF5 file", SAVE},
    {0, "CDF\1", "a netCDF file", SAVE},
    {0, "CDF\2", "a netCDF file", SAVE},
    {0, "PAR1", "a Parquet file", SAVE},
    {0, "ARROW1", "an Arrow or Feather file", SAVE},
    {0, "FEA1", "a Feather file", SAVE},
    {0, "\x80\2", "a Python pickle", SAVE},
    {0, "\x80\3", "a Python pickle", SAVE},
    {0, "\x80\4", "a Python pickle", SAVE},
    {0, "\x80\5", "a Python pickle", SAVE},
    {0, "RDX", "an R data file", "save it as CSV with write.csv"},
    {0, "X\n", "an R data file", "save it as CSV with write.csv"},
    {0, "<stata_dta>", "a Stata file", SAVE},
    {0, "$FL", "an SPSS file", SAVE},
    {12, "\xc2\xea\x81\x60", "a SAS file", SAVE},
    {0, "SQLite format", "an SQLite database", SAVE},
    {0, "\xd0\xcf\x11\xe0", "an Excel workbook or another Office file", "save the sheet as CSV"},
    {0, "7z\xbc\xaf", "a 7-Zip archive", UNPACK},
    {0, "Rar!", "a RAR archive", UNPACK},
    {0, "\x04\x22\x4d\x18", "an LZ4 file", UNPACK},
    {TAR_MAGIC_AT, "ustar", "a tar archive", UNPACK},
};

/* A header such as "PAR1,PAR2" starts with a magic string too, but no text holds a NUL. */
static bool check_not_binary(const input *in, GError **error)
{
    if (!memchr(in->start, '\0', input_size(in)))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(binary_files); i++)
        if (input_size(in) > binary_files[i].at &&
            g_str_has_prefix(in->start + binary_files[i].at, binary_files[i].magic))
            return input_error(error, "%s: this is %s; %s", in->name, binary_files[i].name, binary_files[i].cure);
    return in->start[strcspn(in->start, "\n")] ||
           input_error(
               error, "%s:1: this is neither UTF-8 text nor .npy, .npz or IDX; save it as CSV, LIBSVM or ARFF in UTF-8",
               in->name);
}

bool check_is_text(const input *in, GError **error)
{
    if (!input_size(in))
        return input_error(error, "%s: the file is empty", in->name);
    const char *first = in->start + strspn(in->start, " \t\r\n");
    if (g_ascii_strncasecmp(first, "<!doctype", strlen("<!doctype")) == 0 ||
        g_ascii_strncasecmp(first, "<html", strlen("<html")) == 0)
        return input_error(error, "%s: this is a web page, not data; the download may have failed", in->name);
    const char *inner = first + strspn(first, "[ \t\r\n");
    if (*inner == '{' && inner[1 + strspn(inner + 1, " \t\r\n")] == '"')
        return input_error(error, "%s: this is JSON; save the table as CSV", in->name);
    if (g_str_has_prefix(first, "version https://git-lfs"))
        return input_error(error, "%s: this is a Git LFS pointer, not the data; run `git lfs pull`", in->name);
    return check_not_binary(in, error);
}
