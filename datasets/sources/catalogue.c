#include "common/digest.h"
#include "common/error.h"
#include "datasets/sources/sources.h"

#include <string.h>

#define LIBSVM "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/"
#define UCI "https://archive.ics.uci.edu/ml/machine-learning-databases/"
#define OPENML "https://www.openml.org/data/download/"
#define HASTIE "https://hastie.su.domains/ElemStatLearn/datasets/"
#define ZALANDO "https://github.com/zalandoresearch/fashion-mnist/raw/master/data/fashion/"
#define FILE_AT(folder, name) name, folder name

extern const unsigned char embedded_digits_csv_gz[], embedded_diabetes_csv[];
extern const unsigned embedded_digits_csv_gz_len, embedded_diabetes_csv_len;

/* The checksums are those that other projects publish for these files. For USPS they publish those of the packed files,
 * and the ones here are of what such files unpack to. */
static const catalogue_entry entries[] = {
    {
        {"digits", "handwritten digits, 8 x 8 pixels", "Alpaydin and Kaynak 1998, UCI", "built in", 1797, 64,
         TASK_CLASSIFICATION},
        .target = "last",
        .scaling = "shared",
        .bundled = embedded_digits_csv_gz,
        .bundled_size = &embedded_digits_csv_gz_len,
    },
    {
        {"diabetes", "disease progression after a year", "Efron, Hastie, Johnstone and Tibshirani 2004", "built in",
         442, 10, TASK_REGRESSION},
        .target = "last",
        .bundled = embedded_diabetes_csv,
        .bundled_size = &embedded_diabetes_csv_len,
    },
    {
        {"cpu_act", "a computer's share of time in user mode; the papers' CPU", "Delve comp-activ, via L. Torgo",
         "OpenML 197", 8192, 21, TASK_REGRESSION},
        .files = {{"cpu_act.arff.gz", OPENML "3634/dataset_2183_cpu_act.arff"}},
    },
    {
        {"cpusmall", "the same from fewer measures", "Delve comp-activ", "LIBSVM Data", 8192, 12, TASK_REGRESSION},
        .files = {{"cpusmall.gz", LIBSVM "regression/cpusmall"}},
    },
    {
        {"kin8nm", "the reach of a simulated robot arm", "Delve, via L. Torgo", "OpenML 189", 8192, 8, TASK_REGRESSION},
        .files = {{"kin8nm.arff.gz", OPENML "3626/dataset_2175_kin8nm.arff"}},
    },
    {
        {"casp", "the deviation of predicted protein structures", "UCI", "UCI", 45730, 9, TASK_REGRESSION},
        .target = "first",
        .files = {{"CASP.csv.gz", UCI "00265/CASP.csv",
                   "4277cfcb4e91a181746cbc654f001b57951c9e6a80f4f795fdb5c807e0848f40"}},
    },
    {
        {"abalone", "the age of abalone in rings", "Nash et al. 1994", "UCI", 4177, 8, TASK_REGRESSION},
        .target = "last",
        .files = {{"abalone.data", UCI "abalone/abalone.data",
                   "de37cdcdcaaa50c309d514f248f7c2302a5f1f88c168905eba23fe2fbc78449f"}},
    },
    {
        {"wine-white", "the quality of white wines", "Cortez et al. 2009", "UCI", 4898, 11, TASK_REGRESSION},
        .target = "last",
        .files = {{"winequality-white.csv", UCI "wine-quality/winequality-white.csv",
                   "76c3f809815c17c07212622f776311faeb31e87610d52c26d87d6e361b169836"}},
    },
    {
        {"airfoil", "the noise of airfoils in a wind tunnel", "Brooks, Pope and Marcolini", "UCI", 1503, 5,
         TASK_REGRESSION},
        .target = "last",
        .files = {{"airfoil_self_noise.dat", UCI "00291/airfoil_self_noise.dat",
                   "74c75fd71783f1e6b71f8a622b993dc592897a97cd689c5090a07147a1b097b3"}},
    },
    {
        {"a9a", "income from census records; the papers' Adult", "Becker and Kohavi; coded by Platt", "LIBSVM Data",
         48842, 123, TASK_CLASSIFICATION},
        .test_rows = 16281,
        .files = {{"a9a.gz", LIBSVM "binary/a9a", "f5d5ffd8d865ff41328e7ee043e4b020816914ff6843ff15b98905ddbedce906"},
                  {"a9a.t.gz", LIBSVM "binary/a9a.t",
                   "1f448a153f0320399a7e40836eb207655b0bde0f21fc941cc472193daa9f5de9"}},
    },
    {
        {"ijcnn1", "a competition's time series", "IJCNN 2001", "LIBSVM Data", 141691, 22, TASK_CLASSIFICATION},
        .test_rows = 91701,
        .files = {{FILE_AT(LIBSVM "binary/", "ijcnn1.bz2")}, {FILE_AT(LIBSVM "binary/", "ijcnn1.t.bz2")}},
    },
    {
        {"cod-rna", "the detection of non-coding RNA", "Uzilov et al. 2006", "LIBSVM Data", 331152, 8,
         TASK_CLASSIFICATION},
        .test_rows = 271617,
        .files = {{"cod-rna.gz", LIBSVM "binary/cod-rna"}, {"cod-rna.t.gz", LIBSVM "binary/cod-rna.t"}},
    },
    {
        {"magic04", "gamma rays or hadrons in a simulated telescope", "R. K. Bock", "UCI", 19020, 10,
         TASK_CLASSIFICATION},
        .target = "last",
        .files = {{"magic04.data.gz", UCI "magic/magic04.data",
                   "e9314b7ebd4b4b59a3b3d65f7316663963777b16a46786877651dbbaa640b36a"}},
    },
    {
        {"letter", "capital letters in distorted fonts", "D. Slate", "UCI", 20000, 16, TASK_CLASSIFICATION},
        .target = "first",
        .files = {{"letter-recognition.data.gz", UCI "letter-recognition/letter-recognition.data",
                   "2b89f3602cf768d3c8355267d2f13f2417809e101fc2b5ceee10db19a60de6e2"}},
    },
    {
        {"usps", "handwritten digits, 16 x 16 pixels", "Le Cun et al. 1990", "Hastie, Tibshirani and Friedman", 9298,
         256, TASK_CLASSIFICATION},
        .test_rows = 2007,
        .scaling = "shared",
        .target = "first",
        .files = {{"zip.train.gz", HASTIE "zip.train.gz",
                   "abc9f5c75b997cabe66b5d01727d5a681c69298e1641a8d37b55433a52129dc0"},
                  {"zip.test.gz", HASTIE "zip.test.gz",
                   "6bde17b4f1cd68e0630cd2751d6495b5795d9165ab2dc4a0be8b7002b732f4cc"}},
    },
    {
        {"fashion-mnist", "clothes, 28 x 28 pixels", "Xiao, Rasul and Vollgraf 2017", "Zalando Research", 70000, 784,
         TASK_CLASSIFICATION},
        .test_rows = 10000,
        .scaling = "shared",
        .files = {{FILE_AT(ZALANDO, "train-images-idx3-ubyte.gz")},
                  {FILE_AT(ZALANDO, "t10k-images-idx3-ubyte.gz")},
                  {FILE_AT(ZALANDO, "train-labels-idx1-ubyte.gz")},
                  {FILE_AT(ZALANDO, "t10k-labels-idx1-ubyte.gz")}},
        .package = "dataset-fashion-mnist",
        .package_folder = "/usr/share/datasets/fashion-mnist",
    },
};

const dataset_listing *dataset_catalogue_at(size_t index)
{
    return index < G_N_ELEMENTS(entries) ? &entries[index].listing : NULL;
}

const catalogue_entry *catalogue_find(const char *name, GError **error)
{
    return (const catalogue_entry *)listing_find(dataset_catalogue_at, "data set", name, error);
}

bool catalogue_apply(dataset_spec *spec, GError **error)
{
    g_autoptr(GError) cause = NULL;
    const catalogue_entry *entry = spec->entry = catalogue_find(spec->name, &cause);
    if (!entry)
        return input_error(error, "%s (data of your own needs `path` or `generator`)", cause->message);
    if (entry->test_rows && spec->values[KEY_TEST_FRACTION])
        return input_error(error, "%s comes with its own test rows; remove `test_fraction`", spec->name);
    if (entry->files[KEY_LABELS_PATH].name && spec->values[KEY_TARGET] && !spec_is(spec, KEY_TARGET, "none"))
        return input_error(error, "%s has its labels in a file of their own; remove `target`", spec->name);
    if (!spec->values[KEY_TARGET])
        spec_default(spec, KEY_TASK, dataset_task_name(entry->listing.task));
    spec_default(spec, KEY_TARGET, entry->target);
    spec_default(spec, KEY_SCALING, entry->scaling);
    return true;
}

char **catalogue_file_names(const catalogue_file *file)
{
    static const char *const endings[] = {"", ".gz", ".bz2", ".xz", ".zst"};
    int stem = (int)strlen(file->name);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(file->name, endings[i]))
            stem -= (int)strlen(endings[i]);
    char **names = g_new0(char *, G_N_ELEMENTS(endings) + 1);
    names[0] = g_strdup(file->name);
    for (size_t i = 0, count = 1; i < G_N_ELEMENTS(endings); i++)
        if (!g_str_equal(file->name + stem, endings[i]))
            names[count++] = g_strdup_printf("%.*s%s", stem, file->name, endings[i]);
    return names;
}

char *catalogue_file_in(const catalogue_file *file, const char *folder)
{
    g_auto(GStrv) names = catalogue_file_names(file);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static char **paths_in(const catalogue_entry *entry, size_t count, const char *folder, GError **error)
{
    g_auto(GStrv) paths = g_new0(char *, FILE_COUNT + 1);
    for (size_t i = 0; i < count && entry->files[i].name; i++) {
        if (!(paths[i] = catalogue_file_in(&entry->files[i], folder))) {
            input_error(error, "%s: the folder has no %s", folder, entry->files[i].name);
            return NULL;
        }
    }
    return g_steal_pointer(&paths);
}

bool catalogue_is_in(const catalogue_entry *entry, const char *folder)
{
    g_auto(GStrv) paths = folder && *folder ? paths_in(entry, FILE_COUNT, folder, NULL) : NULL;
    return paths != NULL;
}

char *catalogue_cache_folder(const catalogue_entry *entry)
{
    return g_build_filename(g_get_user_cache_dir(), "rffbench", entry->listing.name, NULL);
}

char **catalogue_paths(const dataset_spec *spec, GError **error)
{
    const catalogue_entry *entry = spec->entry;
    /* Any `target`, even none, leaves the files of labels unread. */
    size_t count = spec->values[KEY_TARGET] ? KEY_LABELS_PATH : FILE_COUNT;
    if (spec->catalogue_folder)
        return paths_in(entry, count, spec->catalogue_folder, error);
    g_autofree char *cache = catalogue_cache_folder(entry);
    const char *folders[] = {cache, entry->package_folder, g_getenv(MIRROR_VARIABLE)};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (catalogue_is_in(entry, folders[i]))
            return paths_in(entry, count, folders[i], error);
    input_error(error, "the data set %s is not on this machine; run `rffbench fetch %s`%s%s", spec->name, spec->name,
                entry->package ? ", or install Debian's " : "", entry->package ? entry->package : "");
    return NULL;
}

bool catalogue_check_sum(const catalogue_file *file, const char *path, GError **error)
{
    if (!file->sha256)
        return true;
    g_autoptr(input) in = input_open(path, NULL, NULL, error);
    if (!in)
        return false;
    struct sha256_ctx whole, below_header;
    sha256_init(&whole);
    sha256_init(&below_header);
    for (bool in_header = true; !in->at_end || input_size(in); in->start = in->end) {
        if (!input_need(in, 1, error))
            return false;
        sha256_update(&whole, input_size(in), (const uint8_t *)in->start);
        if (in_header) {
            char *line_end = memchr(in->start, '\n', input_size(in));
            in_header = !line_end;
            in->start = line_end ? line_end + 1 : in->end;
        }
        sha256_update(&below_header, input_size(in), (const uint8_t *)in->start);
    }
    g_autofree char *found = digest_finish(&whole), *found_below_header = digest_finish(&below_header);
    return g_str_equal(found, file->sha256) || g_str_equal(found_below_header, file->sha256) ||
           input_error(error, "%s: its SHA-256 checksum after unpacking is %s, but the published file's is %s", path,
                       found, file->sha256);
}
