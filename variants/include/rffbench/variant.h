/* The interface that built-in variants and plugins implement. */
#ifndef RFFBENCH_VARIANT_H
#define RFFBENCH_VARIANT_H

#include <rffbench/kernel.h>

RFB_BEGIN_DECLS

typedef struct rfb_context rfb_context;
typedef struct rfb_map rfb_map;

/* Rows as a variant sees them: (raw - centre) / column_sigmas, computed in float64. Either array may be NULL. */
typedef struct {
    rfb_view raw;
    const double *centre, *column_sigmas;
} rfb_rows;

/* Both fill `out`, of either precision: with the rows from `first` on, or with those that `indices` names. */
void rfb_rows_read(const rfb_rows *rows, size_t first, rfb_matrix out);
void rfb_rows_gather(const rfb_rows *rows, const size_t *indices, rfb_matrix out);
/* Fills `centre` with the rows' mean. If wild rows have moved that out of the bulk, it takes the medians of a sample's
 * columns instead. `column_sigmas` may be NULL. */
void rfb_find_centre(rfb_view rows, const double *column_sigmas, double *centre);

/* The most that d and D may be, so that their products cannot overflow a count of bytes. */
enum { RFB_MAX_COLUMNS = 1 << 28 };

typedef struct {
    const rfb_kernel *kernel;
    rfb_settings settings;   /* the variant's parameters */
    size_t dim, width;       /* d input columns and D output columns */
    rfb_precision precision; /* of the features; `fit` works in float64 */
    uint64_t seed, split;
    /* `describe` sees the shapes of these two and no data. `fit` sees data only as its traits ask. */
    rfb_rows train;
    rfb_view targets;      /* float64, for the leading training rows: one column, or +1 and -1 in a column a class */
    const void *host_data; /* for a variant that the host program defines itself */
} rfb_problem;

/* The setting of the parameter at `index` in the variant's table. One without a default may not be set, and then only
 * rfb_real_setting may read it, which gives NaN. */
static inline double rfb_real_setting(const rfb_problem *problem, size_t index)
{
    return problem->settings.values[index];
}

static inline bool rfb_is_set(const rfb_problem *problem, size_t index)
{
    return !__builtin_isnan(rfb_real_setting(problem, index));
}

static inline bool rfb_flag_setting(const rfb_problem *problem, size_t index)
{
    return rfb_real_setting(problem, index) != 0;
}

static inline size_t rfb_count_setting(const rfb_problem *problem, size_t index)
{
    return (size_t)rfb_real_setting(problem, index);
}

static inline unsigned rfb_choice_setting(const rfb_problem *problem, size_t index)
{
    return (unsigned)rfb_real_setting(problem, index);
}

enum {
    RFB_USES_DATA = 1 << 0,
    RFB_USES_TARGETS = 1 << 1,
    RFB_UNBIASED = 1 << 2,
    RFB_SHIFT_INVARIANT = 1 << 3, /* the origin does not matter, so rows are centred first */
    RFB_NESTED = 1 << 4,          /* the first D' columns are the map of width D' ... */
    RFB_AVERAGED = 1 << 5         /* ... once multiplied by sqrt(D / D') */
};

typedef struct {
    char declined[160]; /* empty, or why the variant does not apply */
    unsigned traits;
    size_t map_bytes, fit_bytes;                 /* upper estimates: kept in the map, and needed during `fit` */
    size_t scratch_bytes, scratch_bytes_per_row; /* `transform` gets their total for its rows, aligned to 64 */
} rfb_description;

__attribute__((format(printf, 1, 2))) rfb_description rfb_decline(const char *format, ...);

/* Time on one core, in flops of a large float64 matrix product. A factor of 3 is accurate enough. */
typedef struct {
    double fit;
    double per_row;        /* to make one row's features in the problem's precision */
    double mixing_per_row; /* the part of `per_row` that goes to RFB_MIXING_ARRAY */
} rfb_cost;

/* What other work costs in that unit: one random number, and one sine, cosine or exponential in float64. */
enum { RFB_COST_DRAW = 1000, RFB_COST_FEATURE = 60 };

typedef struct rfb_theory rfb_theory; /* see theory.h */

typedef struct {
    const char *name, *summary, *citation;
    const rfb_param *params;

    rfb_description (*describe)(const rfb_problem *problem);
    rfb_status (*fit)(const rfb_problem *problem, rfb_context *context, rfb_map *map, rfb_error *error);
    /* Writes every element of z, the features of the rows x. Both have the problem's precision and may have any
     * stride. Re-entrant; cannot fail or allocate. */
    void (*transform)(const rfb_map *map, rfb_view x, rfb_matrix z, void *scratch);
    /* Whether `transform` may safely read these arrays, which came from a file. Only saving a variant that uses data
     * needs this hook, and none whose `transform` is rfb_fourier_transform. */
    bool (*check_arrays)(const rfb_map *map);

    /* The rest is optional, and sees no data. `cost` is asked only of problems that `describe` accepts. */
    rfb_cost (*cost)(const rfb_problem *problem);
    /* Fills `theory`, which starts zeroed, or returns false where no formula applies. */
    bool (*theory)(const rfb_problem *problem, rfb_theory *theory);
    /* Its estimates are lognormal, so that far from the origin rare draws make their mean. */
    bool heavy_tailed;
    /* It fits a kernel of its own, so that its distance from the given kernel is no error. */
    bool learns_kernel;
} rfb_variant;

/* What the variant's `cost` hook says. Without one, it is the cost of a dense map with D frequencies. */
rfb_cost rfb_variant_cost(const rfb_variant *variant, const rfb_problem *problem);
/* What `flops` in this precision cost: float32 is twice as fast. */
static inline double rfb_cost_in(rfb_precision precision, double flops)
{
    return precision == RFB_FLOAT32 ? flops / 2 : flops;
}

/* The table of built-in variants. Both return NULL where there is no such entry. */
const rfb_variant *rfb_variant_at(size_t index);
const rfb_variant *rfb_variant_find(const char *name);
/* The plain Monte Carlo variant for kernels of this type, which others are compared with. Every type has one. */
const rfb_variant *rfb_plain_variant(const rfb_kernel_type *type);

/* The stream for one purpose, keyed by the seed, the split and the variant's name. */
rfb_rng rfb_stream(const rfb_context *context, const char *purpose);
/* Zeroed memory that lasts until `fit` returns, or NULL (a matrix with NULL data). The matrix is float64, and
 * its rows are contiguous. */
void *rfb_scratch(rfb_context *context, size_t count, size_t size);
rfb_matrix rfb_scratch_matrix(rfb_context *context, size_t rows, size_t cols);

/* A map is a few named arrays, so that it can be measured and saved. A new one is zeroed, and its stride may exceed
 * its columns. The data is NULL when memory runs out, or when there is no such array. */
rfb_matrix rfb_map_add_array(rfb_map *map, const char *name, size_t rows, size_t cols, rfb_precision precision);
rfb_view rfb_map_array(const rfb_map *map, const char *name);
/* Whether the map has this array, with this shape and the problem's precision. */
bool rfb_map_has_array(const rfb_map *map, const char *name, size_t rows, size_t cols);
/* If a map has this array, a lower triangular D x D matrix M, its features are M times what `transform` writes. */
#define RFB_MIXING_ARRAY "mixing"
/* Makes the map signed: its estimate of the kernel is then the sum of s_j z_j(x) z_j(y). Returns the 1 x D signs, all
 * +1, for `fit` to set with rfb_set. They are kept as the array RFB_SIGNS_ARRAY, and count toward `map_bytes`. */
rfb_matrix rfb_map_add_signs(rfb_map *map);
#define RFB_SIGNS_ARRAY "estimate_signs"

/* Anything else that `transform` needs, such as an FFT plan. A handle is rebuilt by fitting again, so a variant that
 * uses data cannot be saved with one. */
void rfb_map_set_handle(rfb_map *map, void *handle, size_t bytes, void (*release)(void *handle));
const void *rfb_map_handle(const rfb_map *map);
/* The problem that was fitted, without its data. */
const rfb_problem *rfb_map_problem(const rfb_map *map);

/* Plugins of ABI 1, whose rfb_variant ends before `cost`, still load. */
enum { RFB_ABI = 2 };

/* A plugin exports one of these under the name `rfb_plugin_table`. */
typedef struct {
    unsigned abi;
    const rfb_variant *const *variants; /* ends with NULL */
} rfb_plugin;

RFB_END_DECLS

#endif
