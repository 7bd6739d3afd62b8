#include "tests/datasets/support.h"

SCRATCH_SUITE(formats);

Test(formats, libsvm_width_is_decided_from_both_files)
{
    write_text("test", "1 2:5\n");
    expect_rows("1 1:1 3:2\n", "test_path=test", "0 5 0 | 1");
    expect_rows("1 1:1\n", "test_path=test", "0 5 | 1");
}

Test(formats, libsvm_index_base_is_decided_once)
{
    write_text("test", "1 2:5\n");
    expect_rows("1 0:1 2:2\n", "test_path=test", "0 0 5 | 1");
    write_text("test", "1 0:5\n");
    expect_rows("1 2:2\n", "test_path=test", "5 0 0 | 1");
}

Test(formats, a_label_may_be_spelt_in_several_ways)
{
    write_text("test", "1 1:5\n-1 1:6\n");
    expect_rows("1.0 1:1\n+1 1:2\n-1.0 1:3\n", "test_path=test", "5 | 1 / 6 | -1");
    g_autoptr(dataset) data = load("path=data test_path=test");
    cr_expect_eq(data->class_count, 2);
}

Test(formats, libsvm_as_it_is_written)
{
    expect_rows("# note\n0.5 qid:3 1:2.5 \t 3:-1e1 # why\r\n\n1.5\n2.5 2:0 ", "",
                "2.5 0 -10 | 0.5 / 0 0 0 | 1.5 / 0 0 0 | 2.5");
    expect_rows("1:2 3:4\n2:1\n", "target=none drop=2", "2 4 / 0 0");
    expect_rows("0.5 3:1 1:2\n1.5 2:3 3:4 1:5\n2.5 2:1\n", "", "2 0 1 | 0.5 / 5 3 4 | 1.5 / 0 1 0 | 2.5");
    expect_refusal("1 1:1\n1 3:1 2:1 3:2\n", "", "data:2*repeats index 3");
    expect_refusal("1 1:1 1:1 1:1 1:1 1:1 1:1 1:1 1:1\n", "", "data:1*repeats index 1");
    expect_rows("0,1 1:1 2:2\n2 2:1\n 1:4\n", "target=none", "1 2 / 0 1 / 4 0");
    expect_refusal("1 1:1\nword 1:1\n", "", "data:2*not a label");
    expect_refusal("1,2 1:1\n", "", "data:1*several labels*target: none");
    expect_refusal("1 1:1\n1 1:nan\n", "", "data:2*finite");
    expect_refusal("1 1:1\n1 1:1 2:\n", "", "data:2*index:value");
    expect_refusal("1:1 2:1\n", "", "data:1*no label");
}

Test(formats, a_wide_libsvm_file_costs_what_it_holds)
{
    enum { ROWS = 400, WIDTH = 50000 };
    g_autoptr(GString) text = g_string_new("0.5 1:1\n");
    for (int i = 1; i < ROWS; i++)
        g_string_append_printf(text, "%d.5 %d:%d 1000:7 %d:0.25\n", i, i + 1, -i, WIDTH);
    write_text("data", text->str);
    g_autoptr(GError) error = NULL;
    g_autoptr(dataset) data =
        try_load("path=data max_train=20 test_fraction=0 scaling=none drop=1000", 16 << 20, &error);
    cr_assert(data, "%s", error->message);
    cr_expect_lt(data->bytes, 4 * text->len);
    g_autoptr(data_split) split = split_of(data, 0, 1);
    for (size_t i = 0; i < split->x_train.rows; i++) {
        size_t line = (size_t)split->y_train[i];
        const double *x = rfb_view_row(split->x_train, i);
        for (size_t j = 0; j < WIDTH - 1; j++) {
            double wanted = line == 0 ? j == 0 : j == line ? -(double)line : j == WIDTH - 2 ? 0.25 : 0;
            if (x[j] != wanted)
                cr_assert_fail("row %zu has %g in column %zu", line, x[j], j);
        }
    }
    cr_expect_null(try_load("path=data", 16 << 20, &error));
    expect_message(error, "memory");
}

#define ARFF_HEADER                                                                                                    \
    "% note\n@RELATION 'a b'\n\n@attribute 'x y' REAL\n@attribute c{'dark red',blue}\n@attribute\ty\t{no, "            \
    "yes}\n@DATA\n"

Test(formats, arff_as_it_is_written)
{
    const char *rows = "1.5 0 1 | yes / 0 1 0 | no";
    expect_rows(ARFF_HEADER "1.5,'dark red',yes\n% note\n0 , \"blue\" , no % why\n", "", rows);
    expect_rows(ARFF_HEADER "1.5 'dark red' yes\r\n0\tblue\tno\r\n", "", rows);
    expect_rows(ARFF_HEADER "{0 1.5, 2 yes}\n{1 blue}\n", "", rows);
    expect_refusal(ARFF_HEADER "?,blue,no\n", "", "data:8: column 1 (x y)*missing");
    expect_refusal(ARFF_HEADER "1,bleu,no\n", "", "data:8: column 2 (c)*\"blue\"");
    expect_refusal(ARFF_HEADER "1,blue\n", "", "data:8*2 of the 3");
    expect_refusal(ARFF_HEADER "1,blue,no,{2}\n", "", "data:8*weights");
    expect_refusal(ARFF_HEADER "{3 1}\n", "", "data:8*0 to 2");
}

static void write_npy(const char *path, const char *type, const char *order, const char *shape, const void *elements,
                      size_t size)
{
    g_autofree char *header =
        g_strdup_printf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", type, order, shape);
    g_autoptr(GString) file = g_string_new_len("\x93NUMPY\1\0\0\0", 10);
    file->str[8] = (char)strlen(header);
    g_string_append_len(g_string_append(file, header), elements, (gssize)size);
    write_bytes(path, file->str, file->len);
}

Test(formats, npy_that_cannot_be_used)
{
    static const char zeros[48];
    write_npy("data", "<f8", "False", "4, 2", zeros, sizeof zeros);
    expect_refusal(NULL, "target=last", "cut short");
    write_npy("data", "<f8", "False", "2, 2", zeros, sizeof zeros);
    expect_refusal(NULL, "target=last", "goes on after");
    write_npy("data", "|O", "False", "3, 2", zeros, sizeof zeros);
    expect_refusal(NULL, "target=last", "plain numbers");
    write_npy("data", ">f4", "False", "1, 2", "\0\0\0\0\x7f\xc0\0\0", 8);
    expect_refusal(NULL, "target=first", "row 1: column 2*NaN");
    write_npy("data", "<f8", "True", "4611686018427387904, 4", zeros, sizeof zeros);
    expect_refusal(NULL, "target=last", "memory");
}

Test(formats, idx_with_labels)
{
    const char images[] = "\0\0\x08\3\0\0\0\2\0\0\0\1\0\0\0\2\0\xff\7\x80", labels[] = "\0\0\x08\1\0\0\0\2\x09\1";
    write_bytes("data", images, sizeof images - 1);
    write_bytes("labels", labels, sizeof labels - 1);
    g_autofree char *rows = rows_of("labels_path=labels test_labels_path=labels");
    cr_expect_str_eq(rows, "0 255 | 9 / 7 128 | 1");
    write_text("labels", "cat\ndog\ncat\ndog\ncat\n");
    expect_refusal(NULL, "labels_path=labels", "ends after 2 rows*labels has more");
    write_bytes("data", images, sizeof images - 2);
    expect_refusal(NULL, "", "cut short");
}
