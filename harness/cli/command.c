#include "cli/command.h"
#include "common/address_space.h"
#include "common/error.h"
#include "common/machine.h"
#include "common/params.h"

#include <math.h>
#include <rffbench/linalg.h>
#include <stdio.h>
#include <string.h>

static const double DEFAULT_TIMEOUT_SECONDS = 600;

void variant_options_clear(variant_options *options)
{
    g_clear_pointer(&options->guests.plugins, g_strfreev);
    g_clear_pointer(&options->guests.samplers, g_strfreev);
    g_clear_pointer(&options->guests.classes, g_strfreev);
    g_clear_pointer(&options->registry, variant_registry_free);
}

static void add_variant_options(GOptionContext *context, variant_options *options)
{
    const GOptionEntry entries[] = {
        {"python", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->guests.classes,
         "Add a Python class with fit and transform; MODULE may be FILE.py", "NAME=MODULE:CLASS"},
        {"plugin", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->guests.plugins, "Add the variants of a plugin",
         "FILE.so"},
        {"sampler", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->guests.samplers,
         "Add a variant whose frequencies a command draws", "NAME=COMMAND"},
        {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options->timeout_seconds,
         "Limit for one pass of an added variant (600; 0 for none)", "SECONDS"},
        G_OPTION_ENTRY_NULL,
    };
    options->timeout_seconds = DEFAULT_TIMEOUT_SECONDS;
    g_option_context_add_main_entries(context, entries, NULL);
}

/* GLib reads -j4, as make takes it, as two options. The long form means the same. */
static void expand_attached_jobs(int argc, char **argv)
{
    for (int i = 1; i < argc && !g_str_equal(argv[i], "--"); i++)
        if (g_str_has_prefix(argv[i], "-j") && g_ascii_isdigit(argv[i][2])) {
            g_autofree char *expanded = g_strconcat("--jobs=", argv[i] + 2, NULL);
            argv[i] = (char *)intern_text(expanded);
        }
}

bool command_parse(const command *self, const GOptionEntry *entries, variant_options *variants, int least, int most,
                   int *argc, char ***argv, GError **error)
{
    g_autofree char *program = g_strconcat("rffbench ", self->name, NULL);
    g_set_prgname(program);
    g_autoptr(GOptionContext) context = g_option_context_new(self->arguments);
    g_option_context_set_summary(context, self->summary);
    if (entries)
        g_option_context_add_main_entries(context, entries, NULL);
    if (variants)
        add_variant_options(context, variants);

    expand_attached_jobs(*argc, *argv);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(context, argc, argv, &cause))
        return input_error(error, "%s; see `%s --help`", cause->message, program);
    if (*argc - 1 < least || *argc - 1 > most)
        return input_error(error, "too %s arguments; usage: %s %s", *argc - 1 < least ? "few" : "many", program,
                           self->arguments);
    if (!variants)
        return true;
    if (!(variants->timeout_seconds >= 0))
        return input_error(error, "--timeout takes a number of seconds, or 0 for no limit");
    if (!address_space_reserve_first(error))
        return false;
    variants->registry = variant_registry_new(variants->guests, variants->timeout_seconds, error);
    if (!variants->registry)
        return false;
    const variant_entry *entry;
    for (size_t i = 0; (entry = variant_registry_at(variants->registry, i)); i++)
        if (entry->replaces_built_in)
            fprintf(stderr, "%s takes the place of the built-in \"%s\"\n", entry->source, entry->variant->name);
    return true;
}

GOptionEntry command_reuse_option(gboolean *chosen)
{
    const char *help = "Keep the work of other builds, although its numbers may differ from this one's";
    return (GOptionEntry){"reuse-other-builds", 0, 0, G_OPTION_ARG_NONE, chosen, help};
}

GOptionEntry command_memory_option(char **text)
{
    const char *help = "Memory to stay within, such as 8G (what is free)";
    return (GOptionEntry){"memory", 0, 0, G_OPTION_ARG_STRING, text, help, "SIZE"};
}

static bool parse_memory(const char *text, size_t *bytes, GError **error)
{
    static const char PREFIXES[] = "KMGT";
    char *unit;
    double amount = g_ascii_strtod(text, &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(PREFIXES, g_ascii_toupper(*unit)) : NULL;
    const char *rest = prefix ? unit + 1 : unit;
    bool decimal = g_ascii_strcasecmp(rest, "B") == 0;
    if (prefix)
        amount *= pow(decimal ? 1000 : 1024, (double)(prefix - PREFIXES + 1));
    bool known_unit = !*rest || decimal || (prefix && g_ascii_strcasecmp(rest, "iB") == 0);
    if (!known_unit || !(amount >= 1 && amount < 1e18))
        return input_error(error, "--memory takes a size such as 8G or 500MB; not \"%s\"", text);
    *bytes = (size_t)amount;
    return true;
}

bool command_memory(const char *text, size_t *limit, GError **error)
{
    size_t requested = 0;
    if (text && !parse_memory(text, &requested, error))
        return false;
    *limit = machine_memory(requested);
    return true;
}

void command_print_notices(const GPtrArray *notices)
{
    for (guint i = 0; i < notices->len; i++)
        fprintf(stderr, "note: %s\n", (const char *)notices->pdata[i]);
}

bool command_commit(owned_files *files, GError **error)
{
    g_autoptr(GPtrArray) notices = g_ptr_array_new_with_free_func(g_free);
    bool committed = owned_files_commit(files, notices, error);
    command_print_notices(notices);
    return committed;
}

size_t command_threads(int requested)
{
    return MIN(requested > 0 ? (size_t)requested : machine_cores(), rfb_most_threads());
}

void print_dataset_line(const planned_dataset *data)
{
    fprintf(stderr, "%s: %s\n", data->choice->name, data->summary);
}
