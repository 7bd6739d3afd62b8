/* What the commands share. Only this folder prints or exits. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "common/owned_files.h"
#include "plugins/registry.h"
#include "sweep/plan.h"

enum { STATUS_OK = 0, STATUS_FAILED = 1, STATUS_BAD_INPUT = 2 };

typedef struct command command;

/* argv[0] is the command's name. Returns the exit status; `main` prints the error, if one is set. */
typedef int command_main(const command *self, int argc, char **argv, GError **error);
command_main run_main, report_main, export_main, verify_main, compare_main, fit_main, predict_main, submit_main,
    fetch_main, list_main;

struct command {
    const char *name;
    const char *arguments; /* as in the usage line */
    const char *summary;   /* NULL hides the command */
    command_main *run;
};

/* The options of every command that uses variants. */
typedef struct {
    guest_sources guests;
    double timeout_seconds;
    variant_registry *registry;
} variant_options;

void variant_options_clear(variant_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(variant_options, variant_options_clear)

/* Parses the options, leaving the command's name and from `least` to `most` arguments in argv. Given `variants`, it
 * adds the guests' options and --timeout, makes room for BLAS and loads the registry. On --help it prints and exits. */
bool command_parse(const command *self, const GOptionEntry *entries, variant_options *variants, int least, int most,
                   int *argc, char ***argv, GError **error);
GOptionEntry command_reuse_option(gboolean *chosen);
GOptionEntry command_memory_option(char **text);
/* The bytes to stay within, given the text of --memory or NULL. */
bool command_memory(const char *text, size_t *limit, GError **error);
/* Prints each sentence as a note, on standard error. */
void command_print_notices(const GPtrArray *notices);
/* Commits the drafts, and prints what was moved aside. */
bool command_commit(owned_files *files, GError **error);
/* Prints what was loaded, on standard error. */
void print_dataset_line(const planned_dataset *data);
/* The threads to use for -j, where 0 means every core that this process may use. */
size_t command_threads(int requested);

#endif
