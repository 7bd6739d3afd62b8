#include "report/report.h"
#include "cli/command.h"
#include "common/error.h"
#include "common/number.h"
#include "common/params.h"
#include "config/report_block.h"
#include "report/findings.h"
#include "report/text.h"

#include <math.h>
#include <stdio.h>

enum { MOST_PROCESSES = 8, MOST_PRINTED_FINDINGS = 12 };

static bool read_target(const char *text, double *targets, GError **error)
{
    const char *value = text, *key = params_split(text, &value), *name = key ? key : "kernel_mse";
    g_autofree const char **names = g_new0(const char *, column_count() + 1);
    for (size_t column = 0, count = 0; column < column_count(); column++) {
        if (column_at(column)->role != ROLE_SCORE)
            continue;
        names[count++] = column_at(column)->name;
        if (!g_str_equal(name, column_at(column)->name))
            continue;
        bool is_number = text_to_real(value, &targets[column]);
        if (column_is_signed(column))
            return is_number || input_error(error, "--target %s: the target must be a number", text);
        return (is_number && targets[column] > 0) ||
               input_error(error, "--target %s: the error must be a positive number, as in kernel_mse=1e-4", text);
    }
    g_autofree char *suggestion = suggest_name(name, names);
    return input_error(error, "--target %s: unknown error metric \"%s\"%s", text, name, suggestion);
}

/* The command line wins over the config's `report:` block. */
static bool read_config(const char *folder, const char *baseline, const char *select, report_block *block,
                        GError **error)
{
    g_autofree char *path = g_build_filename(folder, "config.yaml", NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !report_block_load(path, block, error))
        return false;
    if (baseline) {
        g_free(block->baseline);
        block->baseline = g_strdup(baseline);
    }
    if (select) {
        g_strfreev(block->select);
        block->select = *select ? g_strsplit(select, ",", -1) : NULL;
    }
    return true;
}

static void print_line(FILE *stream, const char *indent, const char *text)
{
    fprintf(stream, "%s%s\n", indent, text_on_one_line(text));
}

static void print_report(const run_report *report)
{
    for (size_t i = 0; i < report_leading_answers(report); i++) {
        const answer *lead = &g_array_index(report->answers, answer, i);
        if (lead->view->several_datasets && lead->headline) {
            print_line(stdout, "", lead->subject);
            print_line(stdout, "  ", lead->headline);
        }
    }
    const study_panel *panel = NULL;
    for (guint i = 0; i < MIN(report->findings->len, MOST_PRINTED_FINDINGS); i++) {
        const finding *found = report->findings->pdata[i];
        if (found->panel != panel)
            print_line(stdout, "", found->panel->label);
        panel = found->panel;
        g_autofree char *sentence = g_strconcat(found->subject, ": ", found->headline, NULL);
        print_line(stdout, "  ", sentence);
    }
    if (report->findings->len > MOST_PRINTED_FINDINGS)
        printf("The page has %u more.\n", report->findings->len - MOST_PRINTED_FINDINGS);
    fflush(stdout);
    for (guint i = 0; i < report->cautions->len; i++)
        print_line(stderr, "note: ", report->cautions->pdata[i]);
    for (guint i = 0; i < report->notices->len; i++)
        print_line(stderr, "note: ", report->notices->pdata[i]);
    g_autofree char *page = g_build_filename(report->folder, "report.html", NULL);
    printf("%sReport: %s, with summary.csv, figures/ and tables/ beside it\n", panel ? "\n" : "", page);
}

int report_main(const command *self, int argc, char **argv, GError **error)
{
    g_autofree char *baseline = NULL, *select = NULL;
    g_auto(GStrv) targets = NULL;
    int limit = REPORT_DEFAULT_LIMIT;
    const GOptionEntry entries[] = {
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline,
         "Take ratios to this variant (rff-paired, where it applies)", "VARIANT"},
        {"select", 0, 0, G_OPTION_ARG_FILENAME, &select,
         "Choose these parameters by validation error, for ridge metrics", "PARAMETER[,...]"},
        {"target", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &targets,
         "Find the D needed for this error (the baseline's at its largest D)", "[METRIC=]ERROR"},
        {"limit", 0, 0, G_OPTION_ARG_INT, &limit, "Make at most this many figures, and as many tables (60)", "N"},
        G_OPTION_ENTRY_NULL,
    };
    report_options options = {.processes = MIN(command_threads(0), MOST_PROCESSES)};
    g_auto(report_block) block = {0};
    bool ready = command_parse(self, entries, NULL, 1, 1, &argc, &argv, error) &&
                 (limit >= 0 || input_error(error, "--limit takes a count, such as 100")) &&
                 read_config(argv[1], baseline, select, &block, error);
    g_autofree double *target_errors = g_new(double, column_count());
    for (column_id column = 0; column < column_count(); column++)
        target_errors[column] = NAN;
    options.study.targets = target_errors;
    for (size_t i = 0; ready && targets && targets[i]; i++)
        ready = read_target(targets[i], target_errors, error);
    if (!ready)
        return STATUS_BAD_INPUT;

    options.study.block = block;
    options.limit = (size_t)limit;
    g_autoptr(run_report) report = report_write(argv[1], &options, error);
    if (!report)
        return STATUS_BAD_INPUT;
    print_report(report);
    return report->drawing_failed ? STATUS_FAILED : STATUS_OK;
}
