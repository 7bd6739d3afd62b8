#include "datasets/read/row_table.h"
#include "common/buffer.h"
#include "common/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, FIRST_BLOCK = 64 << 10, LARGEST_BLOCK = 16 << 20, GROWTH = 8 };

/* Neighbouring rows of one width. */
typedef struct {
    size_t first;
    raw_row row;
} row_run;

typedef struct {
    size_t first, bytes;
    void *memory;
} row_block;

static bool add_block(row_table *table, size_t least)
{
    if (!table->blocks) {
        table->blocks = g_array_new(false, false, sizeof(row_block));
        table->runs = g_array_new(false, false, sizeof(row_run));
    }
    size_t size = CLAMP(GROWTH * table->bytes, FIRST_BLOCK, LARGEST_BLOCK);
    size = MAX(size, least);
    char *block = buffer_try_new(size);
    if (!block)
        return false;
    g_array_append_vals(table->blocks, &(row_block){table->rows, size, block}, 1);
    table->free_space = block;
    table->free_bytes = size;
    return true;
}

/* Whether every value is a whole number from 0 to 255. Adding 2^52 puts such a number in the lowest bits. */
static bool narrow(const double *values, size_t count, uint8_t *restrict bytes)
{
    uint64_t others = 0;
    for (size_t i = 0; i < count; i++) {
        union {
            double value;
            uint64_t bits;
        } shift = {0x1p52}, sum = {values[i] + 0x1p52}, rest = {sum.value - 0x1p52 - values[i]};
        bytes[i] = (uint8_t)sum.bits;
        others |= (sum.bits ^ shift.bits) >> 8 | rest.bits;
    }
    return !others;
}

bool row_table_add(row_table *table, raw_row row)
{
    /* Pixels, counts and indicators take an eighth of the memory, until the first row of anything else. */
    bool starts_doubles = false;
    if (!row.is_bytes && !table->has_doubles) {
        table->narrowed = g_realloc(table->narrowed, row.width + 1);
        starts_doubles = table->has_doubles = row.is_pairs || !narrow(row.fields, row.width, table->narrowed);
        row = starts_doubles ? row : (raw_row){table->narrowed, row.width, true};
    }
    size_t size = raw_row_size(row);
    bool is_full = !table->rows || size > table->free_bytes || starts_doubles;
    if (is_full && !add_block(table, size))
        return false;
    const row_run *last = is_full ? NULL : &g_array_index(table->runs, row_run, table->runs->len - 1);
    if (!last || last->row.width != row.width || last->row.is_pairs != row.is_pairs) {
        row_run run = {table->rows, {table->free_space, row.width, row.is_bytes, row.is_pairs}};
        g_array_append_val(table->runs, run);
    }
    memcpy(table->free_space, row.fields, size);
    table->free_space += size;
    table->free_bytes -= size;
    table->bytes += size;
    table->rows++;
    return true;
}

static inline const row_run *find_run(const row_table *table, size_t row)
{
    const row_run *run = &g_array_index(table->runs, row_run, 0);
    for (size_t count = table->runs->len; count > 1; count -= count / 2)
        run += run[count / 2].first <= row ? count / 2 : 0;
    return run;
}

raw_row row_table_get(const row_table *table, size_t row)
{
    const row_run *run = find_run(table, row);
    raw_row found = run->row;
    found.fields = (const char *)found.fields + (row - run->first) * raw_row_size(found);
    return found;
}

size_t row_table_run_length(const row_table *table, size_t row)
{
    const row_run *next = find_run(table, row) + 1;
    return (next == &g_array_index(table->runs, row_run, table->runs->len) ? table->rows : next->first) - row;
}

void row_table_release(row_table *table, size_t row)
{
    for (; table->blocks && table->released_blocks < table->blocks->len; table->released_blocks++) {
        const row_block *block = &g_array_index(table->blocks, row_block, table->released_blocks);
        size_t end = table->released_blocks + 1 < table->blocks->len ? block[1].first : table->rows;
        if (end > row)
            return;
        /* malloc may keep a freed block for later. */
        madvise(block->memory, block->bytes / HUGE_PAGE * HUGE_PAGE, MADV_DONTNEED);
        free(block->memory);
    }
}

void row_table_clear(row_table *table)
{
    row_table_release(table, table->rows);
    if (table->blocks) {
        g_array_unref(table->blocks);
        g_array_unref(table->runs);
    }
    g_free(table->narrowed);
    *table = (row_table){0};
}

bool refuse_too_large(const char *what, double needed, size_t memory_limit, GError **error)
{
    g_autofree char *need = g_format_size((guint64)fmin(needed, 1e19)), *limit = g_format_size(memory_limit);
    /* Reading stops just past the limit, and then the whole need is unknown. */
    bool is_known = !g_str_equal(need, limit);
    return input_error(error,
                       "%s: as dense numbers the data needs %s %s of memory, and the limit is %s; use fewer rows "
                       "or columns, or allow more memory",
                       what, is_known ? "at least" : "more than", need, limit);
}
