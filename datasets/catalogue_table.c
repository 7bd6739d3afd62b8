#include "catalogue.h"

#define LIBSVM "https://www.csie.ntu.edu.tw/~cjlin/libsvmtools/datasets/"
#define UCI "https://archive.ics.uci.edu/ml/machine-learning-databases/"
#define OPENML "https://www.openml.org/data/download/"
#define HASTIE "https://hastie.su.domains/ElemStatLearn/datasets/"
#define ZALANDO "https://github.com/zalandoresearch/fashion-mnist/raw/master/data/fashion/"
#define FILE_AT(folder, name)                                                                                          \
    {                                                                                                                  \
        name, folder name                                                                                              \
    }

extern const unsigned char embedded_digits_csv_gz[], embedded_diabetes_csv[];
extern const unsigned embedded_digits_csv_gz_len, embedded_diabetes_csv_len;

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
        .files = {{"CASP.csv.gz", UCI "00265/CASP.csv"}},
    },
    {
        {"abalone", "the age of abalone in rings", "Nash et al. 1994", "UCI", 4177, 8, TASK_REGRESSION},
        .target = "last",
        .files = {FILE_AT(UCI "abalone/", "abalone.data")},
    },
    {
        {"wine-white", "the quality of white wines", "Cortez et al. 2009", "UCI", 4898, 11, TASK_REGRESSION},
        .target = "last",
        .files = {FILE_AT(UCI "wine-quality/", "winequality-white.csv")},
    },
    {
        {"airfoil", "the noise of airfoils in a wind tunnel", "Brooks, Pope and Marcolini", "UCI", 1503, 5,
         TASK_REGRESSION},
        .target = "last",
        .files = {FILE_AT(UCI "00291/", "airfoil_self_noise.dat")},
    },
    {
        {"a9a", "income from census records; the papers' Adult", "Becker and Kohavi; coded by Platt", "LIBSVM Data",
         48842, 123, TASK_CLASSIFICATION},
        .test_rows = 16281,
        .files = {{"a9a.gz", LIBSVM "binary/a9a"}, {"a9a.t.gz", LIBSVM "binary/a9a.t"}},
    },
    {
        {"ijcnn1", "a competition's time series", "IJCNN 2001", "LIBSVM Data", 141691, 22, TASK_CLASSIFICATION},
        .test_rows = 91701,
        .files = {FILE_AT(LIBSVM "binary/", "ijcnn1.bz2"), FILE_AT(LIBSVM "binary/", "ijcnn1.t.bz2")},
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
        .files = {{"magic04.data.gz", UCI "magic/magic04.data"}},
    },
    {
        {"letter", "capital letters in distorted fonts", "D. Slate", "UCI", 20000, 16, TASK_CLASSIFICATION},
        .target = "first",
        .files = {{"letter-recognition.data.gz", UCI "letter-recognition/letter-recognition.data"}},
    },
    {
        {"usps", "handwritten digits, 16 x 16 pixels", "Le Cun et al. 1990", "Hastie, Tibshirani and Friedman", 9298,
         256, TASK_CLASSIFICATION},
        .test_rows = 2007,
        .scaling = "shared",
        .target = "first",
        .files = {FILE_AT(HASTIE, "zip.train.gz"), FILE_AT(HASTIE, "zip.test.gz")},
    },
    {
        {"fashion-mnist", "clothes, 28 x 28 pixels", "Xiao, Rasul and Vollgraf 2017", "Zalando Research", 70000, 784,
         TASK_CLASSIFICATION},
        .test_rows = 10000,
        .scaling = "shared",
        .files = {FILE_AT(ZALANDO, "train-images-idx3-ubyte.gz"), FILE_AT(ZALANDO, "t10k-images-idx3-ubyte.gz"),
                  FILE_AT(ZALANDO, "train-labels-idx1-ubyte.gz"), FILE_AT(ZALANDO, "t10k-labels-idx1-ubyte.gz")},
        .package = "dataset-fashion-mnist",
        .package_folder = "/usr/share/datasets/fashion-mnist",
    },
};

const dataset_listing *dataset_catalogue_at(size_t index)
{
    return index < G_N_ELEMENTS(entries) ? &entries[index].listing : NULL;
}
