/* How this program was started, so that it can start itself again. /proc/self/exe is the file to execute, but after
 * `ld.so [OPTIONS] rffbench ...` that is the loader, which needs its own arguments again. */
#ifndef COMMON_LAUNCH_H
#define COMMON_LAUNCH_H

#include <glib.h>

#define LAUNCH_EXECUTABLE "/proc/self/exe"

/* The arguments with which LAUNCH_EXECUTABLE runs `rffbench COMMAND`. */
GStrv launch_arguments(const char *command);
/* A path by which to read the program's own file. */
char *launch_program_file(void);
/* The file's real path, for other processes to run; or NULL. */
char *launch_program_path(GError **error);
/* Replaces the process by the same command, with one variable of `environment` set. Returns only on failure. It uses
 * the C library alone, so it may be called before the other libraries have started. */
void launch_again(char **environment, const char *name, const char *value);

#endif
