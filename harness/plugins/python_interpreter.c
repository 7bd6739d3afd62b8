#include "plugins/python_interpreter.h"

#include "common/error.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

extern const unsigned char embedded_python_server_py[];
extern const unsigned embedded_python_server_py_len;

/* The script's descriptors. The shared file holds the script itself at first, which keeps it out of `ps`. */
enum { SOCKET = 3, SHARED_FILE = 4 };
static const char BOOTSTRAP[] = "import sys; sys.version_info >= (3, 10) or sys.exit('rffbench needs Python 3.10 or "
                                "later'); exec(open(4, closefd=False).read())";

struct python_interpreter {
    pid_t pid; /* 0 once it has ended */
    FILE *socket;
    int file;
    void *memory;
    size_t bytes;
    double timeout_seconds;
};

/* The sweep already keeps each core busy with a pass of its own. */
static char **single_threaded_environment(void)
{
    static const char *const thread_counts[] = {"OMP_NUM_THREADS",  "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS",
                                                "BLIS_NUM_THREADS", "NUMBA_NUM_THREADS",    "NUMEXPR_NUM_THREADS"};
    char **environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(thread_counts); i++)
        environment = g_environ_setenv(environment, thread_counts[i], "1", true);
    /* OpenMP would bind every interpreter to the same first core. */
    environment = g_environ_setenv(environment, "OMP_PROC_BIND", "false", true);
    return g_environ_setenv(environment, "PYTHONHASHSEED", "0", false);
}

/* Without fork, as for a worker. Returns an errno. */
static int spawn(const char *program, const char *source, int socket, int file, pid_t *pid)
{
    /* Either descriptor may have the number that the other is to get. */
    int spare = MAX(MAX(socket, file), SHARED_FILE) + 1;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, file, spare);
    posix_spawn_file_actions_adddup2(&files, socket, SOCKET);
    posix_spawn_file_actions_adddup2(&files, spare, SHARED_FILE);
    posix_spawn_file_actions_addclosefrom_np(&files, SHARED_FILE + 1);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);

    const char *arguments[] = {program, "-B", "-u", "-c", BOOTSTRAP, source, NULL};
    g_auto(GStrv) environment = single_threaded_environment();
    int cause = posix_spawnp(pid, program, &files, NULL, (char **)arguments, environment);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

python_interpreter *python_interpreter_start(const char *source, GError **error)
{
    const char *chosen = g_getenv("RFFBENCH_PYTHON"), *program = chosen && *chosen ? chosen : "python3";
    python_interpreter *self = g_new0(python_interpreter, 1);
    self->file = memfd_create("rffbench-python", MFD_CLOEXEC);
    int ends[2], cause;
    if (self->file < 0 || pwrite(self->file, embedded_python_server_py, embedded_python_server_py_len, 0) < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        cause = errno;
    } else {
        self->socket = fdopen(ends[0], "r");
        cause = self->socket ? spawn(program, source, ends[1], self->file, &self->pid) : ENOMEM;
        close(ends[1]);
    }
    if (!cause)
        return self;
    input_error(error, "cannot start %s: %s; name the interpreter in RFFBENCH_PYTHON", program, g_strerror(cause));
    python_interpreter_stop(self);
    return NULL;
}

/* Returns the wait status. */
static int reap(python_interpreter *self)
{
    int status = 0;
    while (waitpid(self->pid, &status, 0) < 0 && errno == EINTR)
        ;
    self->pid = 0;
    return status;
}

void python_interpreter_stop(python_interpreter *self)
{
    if (self->pid) {
        kill(self->pid, SIGKILL);
        reap(self);
    }
    if (self->socket)
        (void)fclose(self->socket);
    if (self->memory)
        munmap(self->memory, self->bytes);
    if (self->file >= 0)
        close(self->file);
    g_free(self);
}

void python_interpreter_limit(python_interpreter *self, double timeout_seconds)
{
    self->timeout_seconds = timeout_seconds;
}

bool python_interpreter_lives(const python_interpreter *self)
{
    return self->pid != 0;
}

void *python_interpreter_memory(python_interpreter *self, size_t bytes, GError **error)
{
    if (bytes <= self->bytes)
        return self->memory;
    /* The file never shrinks under the script's mapping. */
    bytes = MAX(bytes, embedded_python_server_py_len);
    void *larger = ftruncate(self->file, (off_t)bytes) == 0
                       ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, self->file, 0)
                       : MAP_FAILED;
    if (larger == MAP_FAILED) {
        input_error(error, "cannot share %zu bytes with Python: %s", bytes, g_strerror(errno));
        return NULL;
    }
    if (self->memory)
        munmap(self->memory, self->bytes);
    self->bytes = bytes;
    return self->memory = larger;
}

/* A failure shows when the reply is missing. */
static void send_line(const python_interpreter *self, const json_t *request)
{
    g_autofree char *text = json_dumps(request, JSON_COMPACT), *line = g_strconcat(text, "\n", NULL);
    for (const char *rest = line; *rest;) {
        ssize_t sent = send(fileno(self->socket), rest, strlen(rest), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return;
        rest += MAX(sent, 0);
    }
}

/* Each request gets one line in reply, so the stream's buffer is empty here. */
static bool answers_in_time(const python_interpreter *self)
{
    if (!self->timeout_seconds)
        return true;
    struct pollfd reply = {fileno(self->socket), POLLIN};
    double deadline = (double)g_get_monotonic_time() / 1e3 + self->timeout_seconds * 1e3;
    for (double left; (left = deadline - (double)g_get_monotonic_time() / 1e3) > 0;)
        if (poll(&reply, 1, (int)MIN(ceil(left), G_MAXINT)) > 0)
            return true;
    return false;
}

json_t *python_interpreter_call(python_interpreter *self, json_t *request, GError **error)
{
    if (request)
        send_line(self, request);
    json_decref(request);
    if (!self->pid) {
        input_error(error, "Python has ended");
        return NULL;
    }
    if (!answers_in_time(self)) {
        kill(self->pid, SIGKILL);
        reap(self);
        input_error(error, "the class timed out after %g s; raise --timeout if it needs longer", self->timeout_seconds);
        return NULL;
    }
    g_autofree char *line = NULL;
    size_t room = 0;
    if (getline(&line, &room, self->socket) < 0) {
        int status = reap(self);
        if (WIFSIGNALED(status))
            input_error(error, "Python crashed with signal %d (%s)", WTERMSIG(status), g_strsignal(WTERMSIG(status)));
        else
            input_error(error, "Python ended with exit status %d", WEXITSTATUS(status));
        return NULL;
    }
    json_auto_t *reply = json_loads(line, 0, NULL);
    const char *exception = reply ? json_string_value(json_object_get(reply, "error")) : "Python's reply is damaged";
    if (exception)
        input_error(error, "%s", exception);
    return exception ? NULL : json_incref(reply);
}
