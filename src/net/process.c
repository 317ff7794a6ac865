#include "net/process.h"

#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "base/vector.h"

enum {
    MAX_OUTPUT_BYTES = 1 << 20,
    EXIT_POLL_MILLIS = 20,
};

struct process {
    struct loop *loop;
    struct process_request request; /* only its callback stays valid */
    pid_t id;                       /* 0 once reaped */
    int pipe;
    struct event *readable;
    struct timer *poll;
    millis deadline;
    struct text output;
};

void process_cancel(struct process *process)
{
    if (!process)
        return;
    if (process->id) {
        kill(-process->id, SIGKILL); /* its group, which holds its own children */
        waitpid(process->id, NULL, 0);
    }
    event_free(process->readable);
    timer_free(process->poll);
    close(process->pipe);
    text_free(&process->output);
    free(process);
}

static void read_output(struct process *process)
{
    char bytes[4096];
    ssize_t count = 0;

    while (process->output.length <= MAX_OUTPUT_BYTES &&
           (count = read(process->pipe, bytes, sizeof(bytes))) > 0)
        text_append_bytes(&process->output, bytes, (size_t)count);
    if (count >= 0)
        event_del(process->readable);
}

/* The end of its output doesn't mark its exit: it may leave a daemon holding the pipe. */
static void check(void *context)
{
    struct process *process = context;
    struct error failure = {0};
    int status = 0;

    if (waitpid(process->id, &status, WNOHANG) != 0)
        process->id = 0;
    read_output(process);
    if (process->output.length > MAX_OUTPUT_BYTES) {
        error_set(&failure, "it wrote more than %d bytes", MAX_OUTPUT_BYTES);
    } else if (process->id && loop_now(process->loop) < process->deadline) {
        timer_start(process->poll, EXIT_POLL_MILLIS);
        return;
    } else if (process->id) {
        error_set(&failure, "it did not finish in time");
    } else if (WIFSIGNALED(status)) {
        error_set(&failure, "it was killed by signal %d", WTERMSIG(status));
    } else if (WEXITSTATUS(status)) {
        error_set(&failure, "it exited with status %d", WEXITSTATUS(status));
    }
    process->request.on_done(process->request.context, text_string(&process->output),
                             failure.message[0] ? failure.message : NULL);
    process_cancel(process);
}

static void on_readable(evutil_socket_t pipe, short what, void *context)
{
    (void)pipe;
    (void)what;
    check(context);
}

static bool is_overridden(const char *variable, const char *const *overrides)
{
    size_t length = strcspn(variable, "=") + 1;

    for (; *overrides; overrides++) {
        if (strncmp(variable, *overrides, length) == 0)
            return true;
    }
    return false;
}

/* Returns an errno value. */
static int spawn(const struct process_request *request, int output, pid_t *id)
{
    VECTOR(const char *) environment = {0};
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t ignored_here;

    for (char **variable = environ; *variable; variable++) {
        if (!is_overridden(*variable, request->environment))
            vector_push(&environment, *variable);
    }
    for (const char *const *variable = request->environment; *variable; variable++)
        vector_push(&environment, *variable);
    vector_push(&environment, NULL);

    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGPIPE);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

    int failure = posix_spawnp(id, request->arguments[0], &files, &attributes,
                               (char *const *)request->arguments, (char *const *)environment.items);

    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    vector_free(&environment);
    return failure;
}

struct process *process_start(struct loop *loop, const struct process_request *request,
                              struct error *error)
{
    int ends[2];
    pid_t id;

    if (pipe2(ends, O_CLOEXEC) != 0) {
        error_set(error, "%s", strerror(errno));
        return NULL;
    }

    int failure = spawn(request, ends[1], &id);

    close(ends[1]);
    if (failure) {
        close(ends[0]);
        error_set(error, "%s", strerror(failure));
        return NULL;
    }

    struct process *process = xmalloc(sizeof(*process));

    evutil_make_socket_nonblocking(ends[0]);
    *process = (struct process){
        .loop = loop,
        .request = *request,
        .id = id,
        .pipe = ends[0],
        .readable = event_new(loop_base(loop), ends[0], EV_READ | EV_PERSIST, on_readable, process),
        .poll = timer_new(loop, check, process),
        .deadline = loop_now(loop) + request->timeout,
    };
    event_add(process->readable, NULL);
    timer_start(process->poll, EXIT_POLL_MILLIS);
    return process;
}
