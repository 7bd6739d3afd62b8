#include "common/launch.h"

#include "common/error.h"

#include <envz.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

static size_t own_argument_count;

/* The C library gives constructors the arguments of `main`, from which the loader has removed its own. */
__attribute__((constructor)) static void count_arguments(int argc)
{
    own_argument_count = (size_t)argc - 1;
}

/* Strings end to end, as in argz(3). */
typedef struct {
    char *text;
    size_t length;
} word_list;

static word_list whole_command_line(void)
{
    word_list words = {0};
    FILE *file = fopen("/proc/self/cmdline", "re");
    char *word = NULL;
    for (size_t room = 0; file && getdelim(&word, &room, '\0', file) > 0;)
        argz_add(&words.text, &words.length, word);
    free(word);
    if (file)
        fclose(file);
    return words;
}

static char **pointers_to(word_list words)
{
    char **pointers = malloc((argz_count(words.text, words.length) + 1) * sizeof *pointers);
    if (pointers)
        argz_extract(words.text, words.length, pointers);
    return pointers;
}

/* The loader, its options and the program; or just the program. */
static GPtrArray *words_before_command(void)
{
    GPtrArray *before = g_ptr_array_new_with_free_func(g_free);
    word_list words = whole_command_line();
    size_t count = argz_count(words.text, words.length);
    for (const char *word = NULL; before->len + own_argument_count < count;) {
        word = argz_next(words.text, words.length, word);
        g_ptr_array_add(before, g_strdup(word));
    }
    free(words.text);
    return before;
}

GStrv launch_arguments(const char *command)
{
    GPtrArray *words = words_before_command();
    g_ptr_array_add(words, g_strdup(command));
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, FALSE);
}

char *launch_program_file(void)
{
    /* The kernel gives no loader's address when the loader is itself the program. */
    if (getauxval(AT_BASE) != 0)
        return g_strdup(LAUNCH_EXECUTABLE);
    g_autoptr(GPtrArray) words = words_before_command();
    return g_strdup(words->len > 1 ? words->pdata[words->len - 1] : LAUNCH_EXECUTABLE);
}

char *launch_program_path(GError **error)
{
    g_autofree char *file = launch_program_file();
    char *path = realpath(file, NULL);
    if (!path)
        input_error(error, "cannot find this program's own file: %s", g_strerror(errno));
    return path;
}

void launch_again(char **environment, const char *name, const char *value)
{
    word_list words = whole_command_line(), variables = {0};
    bool is_set = argz_create(environment, &variables.text, &variables.length) == 0 &&
                  envz_add(&variables.text, &variables.length, name, value) == 0;
    char **argv = pointers_to(words), **envp = pointers_to(variables);
    /* By its real path, the process keeps its name. */
    char path[PATH_MAX] = "";
    if (is_set && words.length && argv && envp && readlink(LAUNCH_EXECUTABLE, path, sizeof path - 1) > 0)
        execve(path, argv, envp);
    free(argv);
    free(envp);
    free(words.text);
    free(variables.text);
}
