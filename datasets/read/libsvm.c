/* LIBSVM and SVMlight: a label, then index:value pairs. */
#include "common/number.h"
#include "datasets/read/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_WIDTH_FOR_PAIRS = 1024 };

typedef struct {
    raw_pair *pairs; /* of the last row, from its label on */
    size_t count;
    size_t capacity; /* of those, and of the reader's fields */
    bool is_sorted;
} libsvm_state;

static inline bool ends_line(char c)
{
    return !c || c == '#';
}

static const char *word_end(const char *at)
{
    return at + strcspn(at, " \t#");
}

static bool is_pair(const char *at)
{
    size_t key = g_str_has_prefix(at, "qid") ? strlen("qid") : strspn(at, "0123456789");
    const char *colon = strchr(at, ':');
    return key && colon == at + key && colon + 1 + strcspn(colon + 1, " \t#,;:") == word_end(at);
}

/* The first line with more than a label decides. */
static bool libsvm_recognises(G_GNUC_UNUSED const input *in, GBytes *sample)
{
    g_autoptr(input) lines = input_of_sample(sample);
    for (const char *first = NULL; input_content_line(lines, '#', &first, NULL) == READ_OK;) {
        const char *second = skip_blanks(word_end(first));
        if (!ends_line(*second) || is_pair(first))
            return is_pair(ends_line(*second) ? first : second);
    }
    return false;
}

static bool libsvm_open(reader *self, G_GNUC_UNUSED GBytes *sample, G_GNUC_UNUSED GError **error)
{
    libsvm_state *state = self->state = g_new0(libsvm_state, 1);
    self->width = state->capacity = 1;
    self->fields = g_new0(double, 1);
    state->pairs = g_new0(raw_pair, 1);
    g_string_assign(self->notes, "LIBSVM");
    return true;
}

static const char *refuse_word(reader *self, const char *at, const char *problem, GError **error)
{
    g_autofree char *word = g_strndup(at, (size_t)(word_end(at) - at));
    reader_error(self, NO_COLUMN, error, "\"%s\" %s", text_shown(word).text, problem);
    return NULL;
}

/* As in "0,3,7", which starts a line of a multilabel file. */
static bool is_label_list(const char *at)
{
    double unused;
    while ((at = number_scan(at, '.', &unused)) && *at == ',')
        at++;
    return at && (is_blank(*at) || ends_line(*at));
}

/* Each returns the end of what it has read, or NULL. */
static const char *take_label(reader *self, const char *at, GError **error)
{
    const char *end = number_scan(at, '.', &self->fields[0]);
    if (end && (is_blank(*end) || ends_line(*end))) {
        if (is_large(self->fields[0]))
            reader_keep_digits(self, at);
        return end;
    }
    self->fields[0] = NAN;
    if (is_pair(at))
        return self->needs_labels ? refuse_word(self, at,
                                                "has no label before it; add one, set `target: none`, or use `rffbench "
                                                "fit` and `rffbench predict` for unlabelled rows",
                                                error)
                                  : at;
    if (is_label_list(at))
        return self->needs_labels ? refuse_word(self, at,
                                                "lists several labels, where a row can have one target; keep one, or "
                                                "set `target: none`",
                                                error)
                                  : word_end(at);
    return refuse_word(self, at, "is not a label; a LIBSVM line starts with one number", error);
}

static const char *take_pair(reader *self, libsvm_state *state, const char *start, GError **error)
{
    const char *at = start;
    size_t index = 0;
    for (; *at >= '0' && *at <= '9'; at++)
        index = MIN(index * 10 + (size_t)(*at - '0'), MOST_COLUMNS);
    if (at == start && g_str_has_prefix(at, "qid:"))
        return word_end(at);
    double value;
    at = at > start && *at == ':' ? number_scan(at + 1, '.', &value) : NULL;
    if (!at || !(is_blank(*at) || ends_line(*at)))
        return refuse_word(self, start, "is not index:value, with a whole index and a finite number; correct it",
                           error);
    if (index >= MOST_COLUMNS) {
        g_autofree char *problem = g_strdup_printf("has an index past the limit of %d columns", MOST_COLUMNS);
        return refuse_word(self, start, problem, error);
    }
    size_t slot = index + 1;
    state->is_sorted &= slot > state->pairs[state->count - 1].at;
    if (MAX(slot, state->count) >= state->capacity) {
        state->capacity = 2 * MAX(slot, state->count);
        self->fields = g_renew(double, self->fields, state->capacity);
        state->pairs = g_renew(raw_pair, state->pairs, state->capacity);
    }
    if (index == 0 && !self->zero_index_line)
        self->zero_index_line = self->line;
    state->pairs[state->count++] = (raw_pair){slot, value};
    return at;
}

static int compare_pairs(const void *a, const void *b)
{
    size_t first = ((const raw_pair *)a)->at, second = ((const raw_pair *)b)->at;
    return (first > second) - (first < second);
}

static bool sort_pairs(reader *self, libsvm_state *state, GError **error)
{
    qsort(state->pairs, state->count, sizeof *state->pairs, compare_pairs);
    for (size_t i = 1; i < state->count; i++)
        if (state->pairs[i].at == state->pairs[i - 1].at)
            return reader_error(self, NO_COLUMN, error, "the line repeats index %zu; keep one of its values",
                                state->pairs[i].at - 1);
    return true;
}

/* A wide row that is mostly zeros stays as pairs, so that loading costs what the file does. */
static raw_row make_row(reader *self, libsvm_state *state)
{
    state->pairs->value = self->fields[0];
    self->width = MAX(self->width, state->pairs[state->count - 1].at + 1);
    raw_row pairs = {state->pairs, state->count, .is_pairs = true};
    if (self->width >= LEAST_WIDTH_FOR_PAIRS && raw_row_size(pairs) < self->width)
        return pairs;
    memset(self->fields, 0, self->width * sizeof(double));
    for (size_t i = 0; i < state->count; i++)
        self->fields[state->pairs[i].at] = state->pairs[i].value;
    return (raw_row){self->fields, self->width};
}

static read_result libsvm_next(reader *self, raw_row *row, GError **error)
{
    libsvm_state *state = self->state;
    const char *at = NULL;
    read_result result = input_content_line(self->in, '#', &at, error);
    if (result != READ_OK)
        return result;
    self->line = self->in->line;
    state->count = 1;
    state->is_sorted = true;
    at = take_label(self, at, error);
    while (at && !ends_line(*(at = skip_blanks(at))))
        at = take_pair(self, state, at, error);
    if (!at || !(state->is_sorted || sort_pairs(self, state, error)))
        return READ_FAILED;
    *row = make_row(self, state);
    return READ_OK;
}

static void libsvm_close(void *state)
{
    g_free(((libsvm_state *)state)->pairs);
}

const file_format libsvm_format = {
    "libsvm", {"svmlight"}, TARGET_IS_LABEL, false, libsvm_recognises, libsvm_open, libsvm_next, libsvm_close,
};
