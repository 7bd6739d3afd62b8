#include "datasets/read/splitter.h"
#include "tests/datasets/support.h"

SCRATCH_SUITE(delimited);

Test(delimited, one_table_in_many_spellings)
{
    static const char *const spellings[] = {
        "a,b,y\n1.5,-2,0.25\n3,4e2,1.5\n5,0.125,7\n",
        "1.5,-2,0.25\n3,400,1.5\n5,.125,7",
        "a;b;y\r\n1,5;-2;0,25\r\n3;400;1,5\r\n5;0,125;7\r\n;;\r\n",
        "sep=;\na;b;y\n1,5;\u22122;0,25\n3;4,00E+02;1,5\n5;0,125;7\n",
        "a\tb\ty\t\r1.5\t-2\t0.25\t\r3\t400\t1.5\t\r5\t0.125\t7\t\r",
        "a|b|y\n1.5|-2|0.25\n3|400|1.5\n5|0.125|7\n",
        "\xef\xbb\xbf\"a\",\"b, or \"\"c\"\"\",\"y\"\n\"1.5\",\"-2\",\"0.25\"\n\"3\",400,1.5\n5,0.125,\"7\"\n",
        "a,b,y\n\"1,5\",-2,\"0,25\"\n3,400,\"1,5\"\n5,\"0,125\",7\n",
        "Trial 7 of 2020,,\n,,\n\"a\n(mm)\",b,y\n\n 1.5 , -2 ,0.25 \n,,\n+3,400.,1.5\n5,0.125,7\n\n\n",
        "My results\n1.5,-2,0.25\n3,400,1.5\n5,0.125,7\n",
        "# a b y\n1.500000000000000000e+00 -2.0e+00 2.5e-01\n3.0 4.0e+02 1.5\n# a remark\n5 1.25e-01 7\n",
        "% 3 rows from MATLAB\n   1.5000000e+00  -2.0000000e+00   2.5000000e-01\n   3   400   1.5\n   5 \t 0.125   7\n",
        "a\t\tb\t\ty\n1.5\t\t-2\t0.25\n3\t400\t\t1.5\n5\t0.125\t7\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        expect_rows(spellings[i], "target=last", "1.5 -2 | 0.25 / 3 400 | 1.5 / 5 0.125 | 7");
}

Test(delimited, columns_by_name_number_or_end)
{
    const char *table = "Age,Pay,note\n1,2.5,x\n3,4.5,y\n5,6.5,z\n";
    expect_rows(table, "target=pay drop=NOTE", "1 | 2.5 / 3 | 4.5 / 5 | 6.5");
    expect_rows(table, "target=2 drop=last", "1 | 2.5 / 3 | 4.5 / 5 | 6.5");
    expect_rows(table, "target=none drop=first,3", "2.5 / 4.5 / 6.5");
    expect_refusal(table, "", "data:1*target: last*note");
    expect_refusal(table, "target=Pat", "did you mean \"Pay\"");
    expect_refusal(table, "target=4", "from 1 to 3");
    expect_refusal(table, "target=Pay drop=2", "this is the target");
    expect_refusal("y,y,x\n1,2,3\n", "target=y", "2 columns are named");
    expect_refusal(",0,1\n0,1.5,2\n1,3,4\n", "target=1 header=true", "both a column's name and another's place");
}

Test(delimited, text_is_one_hot_coded_in_sorted_order)
{
    expect_rows("M,1,yes\n\"F\",2,no\n M ,3,yes\nI,4,no\nF,5,no\n", "target=last",
                "0 0 1 1 | yes / 1 0 0 2 | no / 0 0 1 3 | yes / 0 1 0 4 | no / 1 0 0 5 | no");
    expect_rows("zip,x\n10,1\n9,2\n10.0,3\n", "target=none categorical=zip", "0 1 0 1 / 1 0 0 2 / 0 0 1 3");
}

Test(delimited, a_test_file_is_matched_by_name)
{
    write_text("test", "y;C;x\n1,5;green;2\n");
    expect_rows("x,c,y\n1,red,0.5\n2,blue,2\n3,red,3\n", "target=y test_path=test", "2 0 1 0 | 1.5");
    write_text("test", "x,d,y\n1,red,2\n");
    expect_refusal(NULL, "target=y test_path=test", "test:1*named \"c\"");
    write_text("test", "x,y\n1,cat\n2,cow\n");
    expect_refusal("x,y\n1,cat\n2,dog\n", "target=y test_path=test",
                   "test:3: column 2 (y)*\"cow\" is not in the train");
}

Test(delimited, labels_in_a_file_of_their_own)
{
    write_text("labels", "red oak\nwhite oak\nred oak\n");
    expect_rows("1\n2\n3\n", "labels_path=labels test_labels_path=labels", "1 | red oak / 2 | white oak / 3 | red oak");
    write_text("labels", "0\n5\n7\n");
    expect_rows("0,1\n1,2\n3,4\n", "labels_path=labels test_labels_path=labels header=true", "1 2 | 5 / 3 4 | 7");
    write_text("labels", "0 5\n1 7\n");
    expect_refusal("1\n2\n", "labels_path=labels", "one column");
}

Test(delimited, missing_values)
{
    const char *table = "a,b,y\n1,,0.5\n2,4,1.5\nNA,8,2.5\n6,None,3.5\n";
    expect_refusal(table, "target=y", "data:2: column 2 (b)*empty*missing: drop*missing: mean");
    expect_rows(table, "target=y missing=drop", "2 4 | 1.5");
    expect_rows(table, "target=y missing=mean", "1 6 | 0.5 / 2 4 | 1.5 / 3 8 | 2.5 / 6 6 | 3.5");
    expect_refusal("a,y\n1,2\n3,\n", "target=y missing=mean", "data:3: column 2 (y)*missing: drop");
}

Test(delimited, ambiguous_files_name_the_line_the_column_and_the_cure)
{
    static const char *const cases[][2] = {
        {"a,y\n1,2\noops,4\n5,6\n", "data:3: column 1 (a): \"oops\" is not a number*drop"},
        {"a,y\n1,2\nNaN,4\n", "data:3: column 1 (a)*missing"},
        {"a,y\n1,2\n1e999,4\n3,4\n", "data:3: column 1 (a)*finite"},
        {"a,y\n1,2\n3\n5,6\n", "data:3:*1 cell*2 columns"},
        {"a,y\n1,2\n3,4,5\n5,6\n", "data:3:*3 cells*quote"},
        {"a,y\n1,2\n\"3,4\n5,6\n", "data:3:*never closed"},
        {",a,y\n0,1.5,2\n1,3,4\n", "data: column 1*pandas*drop: first"},
        {"\"a\" \"y\"\n\"1\" 1.5 2\n\"2\" 3 4\n", "data: column 1*drop: first"},
        {"Unnamed: 0,a,y\n0,1.5,2\n1,3,4\n", "data: column 1*drop: first"},
        {"0,1,2\n1.5,2,3\n4,5,6.5\n", "data:1*pandas*header"},
        {",0,1\n0,7,2\n1,3,4\n", "data:1*pandas*header"},
        {"400,410,420,430,440\n3,1,4,1,5\n9,2,6,5,3\n", "data:1*header"},
        {"2001,2002,2003\n3000,1,4\n9,2600,6\n", "data:1*header"},
        {"rank,y\ntop,1.5\n# 1,2.5\ntop,3\n", "data:3: column 1 (rank)*comment*quotes"},
        {"a,y\n-,1\n-,2\n1.5,3\n", "data:4: column 1 (a)*\"1.5\"*\"-\"*empty cell"},
        {"a,y\n1.5,1\n(2),2\n(3),3\n", "data:2: column 1 (a)*is a number, but most*brackets"},
        {"a,y\nEU,1\nNA,2\n", "data:3: column 1 (a)*missing*categorical"},
        {"[{\"a\": 1, \"y\": 2}]", "JSON"},
        {"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", "git lfs pull"},
        {"a,y\n1,5,2,5\n3,5,4,5\n6,5,7,5\n", "data:1*2 names*4 cells"},
        {"a,b,c,y\n1,2,3\n4,5,6\n7,8,9\n", "data:1*4 names*3 cells"},
        {"M,red,,yes\nM,red,2,no\nF,red,3,yes\n", "data:1: column 3*empty"},
        {",,no\n1,2,no\n3,4,yes\n", "data:1: column 1*empty"},
        {"a\ty\n1,234\t2\n5\t6\n", "data:2: column 1 (a)*thousands*decimal: comma"},
        {"a;y\n1.234;2\n5;6\n", "data:2: column 1 (a)*thousands*decimal: point"},
        {"a;y\n1,5;2\n2,5;3\n4.5;6\n", "data:4: column 1 (a)*decimal"},
        {"a,y\n12 kg,1\n13 kg,2\n", "data:2: column 1 (a)*units"},
        {"a,y\nred,1\nRed,2\n", "data:3: column 1 (a)*nearly the same"},
        {"a,y\nred,1\nblue,2\nred,3\nTotal,6\n", "data:5*totals"},
        {"a,y\n1,2\n3,4\na,y\n5,6\n", "data:4*repeats the header of line 1"},
        {"a,y\n1,cat\n2,cat\n", "one class"},
        {"a,y\n1,1\n2,2\n3,3\n", "3 different whole numbers*task"},
        {"a,y\n", "no rows"},
        {"", "empty"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_refusal(cases[i][0], "target=last", cases[i][1]);
}

Test(delimited, the_cures_work)
{
    expect_rows(",0,1\n0,7,2\n1,3,4\n", "target=last header=true drop=first", "7 | 2 / 3 | 4");
    expect_rows("0,1,2\n1.5,2,3\n", "target=none header=false", "0 1 2 / 1.5 2 3");
    expect_rows("Results, revised\n1,2,3\n4,5,6\n", "target=none header=false", "1 2 3 / 4 5 6");
    expect_rows("a;y\n1.234;2\n5;6\n", "target=none decimal=. separator=; header=yes", "1.234 2 / 5 6");
    expect_rows("a\ty\n1,234\t2\n5\t6\n", "target=none decimal=comma", "1.234 2 / 5 6");
    expect_rows("a,y\n\"# 1\",1\n# a remark\ntop,2\n", "target=none", "1 0 1 / 0 1 2");
    expect_rows("a,y\n1,2\n# 3,4\n5,6\n", "target=none", "1 2 / 5 6");
    expect_rows("a,y\nNA,1\nEU,2\n", "target=none categorical=a", "0 1 1 / 1 0 2");
}

Test(delimited, long_tables_that_mislead)
{
    g_autoptr(GString) labelled = g_string_new("1990,2005,kind\n"), numbered = g_string_new("id,x\n");
    g_autoptr(GString) named = g_string_new("who,x\n"), spectra = g_string_new("400.5,402.1,409\n");
    for (int i = 0; i < 2000; i++) {
        g_string_append_printf(labelled, "%d,%d,%s\n", i % 7, i % 5, i % 2 ? "cat" : "dog");
        g_string_append_printf(numbered, "%d,%d\n", i + 1, i % 5);
        g_string_append_printf(spectra, "0.%d,0.%d,0.%d\n", i % 7, i % 5, i % 9);
        g_string_append_printf(named, "user%d,%d\n", i, i % 5);
    }
    expect_refusal(labelled->str, "target=last", "data:1*header");
    expect_refusal(spectra->str, "target=last", "data:1*header");
    expect_refusal(named->str, "target=none", "column 1 (who)*drop");
    expect_refusal(numbered->str, "target=none", "column 1 (id) numbers the rows");
    expect_refusal(g_string_append(numbered, "7,late\n")->str, "target=none", "data:2002: column 2 (x)");
}

Test(delimited, quoting_follows_rfc_4180)
{
    static const char *const cases[][2] = {
        {"x,\"here, there\",007", "[x][here, there][007]"},        {"1,\"\",\"\"\r\n", "[1][][]"},
        {"1,\"say \"\"no\"\" twice\"\n", "[1][say \"no\" twice]"}, {"\"two \r\nlines\",5\r\n", "[two \r\nlines][5]"},
        {"1,\"a\n\"\"b\"\"\n\nc\"\n", "[1][a\n\"b\"\n\nc]"},       {"4,\u03c3\n", "[4][\u03c3]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_text("data", cases[i][0]);
        g_autoptr(input) in = input_open("data", NULL, NULL, NULL);
        g_auto(splitter) split;
        splitter_init(&split, in, ',');
        char *line = NULL;
        size_t length = 0;
        cr_assert(input_line(in, &line, &length, NULL) == READ_OK && splitter_split(&split, line, length, NULL));
        g_autoptr(GString) found = g_string_new(NULL);
        for (size_t j = 0; j < split.count; j++)
            g_string_append_printf(found, "[%s]", split.fields[j].text);
        cr_expect_str_eq(found->str, cases[i][1]);
    }
}
