#include "support/fuzz.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/log.h"
#include "kube/secret.h"
#include "net/process.h"

static struct text input_path;
static size_t folder_length;
static int input_descriptor = -1;

/* The linker sends berth's own calls to the __wrap_ functions. */
__typeof__(secret_read_file) __real_secret_read_file, __wrap_secret_read_file;
__typeof__(process_start) __wrap_process_start;

char *__wrap_secret_read_file(struct arena *arena, const char *path, struct error *error)
{
    if (folder_length && strncmp(path, input_path.bytes, folder_length + 1) == 0 &&
        !strchr(path + folder_length + 1, '/'))
        return __real_secret_read_file(arena, path, error);
    error_set(error, "%s is outside the fuzzer's folder", path);
    return NULL;
}

struct process *__wrap_process_start(struct loop *loop, const struct process_request *request,
                                     struct error *error)
{
    (void)loop;
    (void)error;
    fuzz_fail("reading an input would have run %s", request->arguments[0]);
}

void fuzz_fail(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

void require_same(const char *what, const char *got, const char *want)
{
    REQUIRE(string_equal(got, want), "%s:\n%s\ninstead of:\n%s", what, got, want);
}

static void remove_folder(void)
{
    unlink(input_path.bytes);
    text_truncate(&input_path, folder_length);
    rmdir(input_path.bytes);
}

static void create_folder(void)
{
    const char *parent = getenv("TMPDIR");

    text_format(&input_path, "%s/berth-fuzz-XXXXXX", parent && *parent ? parent : "/tmp");
    REQUIRE(mkdtemp(input_path.bytes), "can't create %s", input_path.bytes);
    folder_length = input_path.length;
    text_append(&input_path, "/input");
    input_descriptor = open(input_path.bytes, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    atexit(remove_folder);
}

const char *fuzz_save(const char *bytes, size_t length)
{
    if (!folder_length)
        create_folder();
    REQUIRE(pwrite(input_descriptor, bytes, length, 0) == (ssize_t)length &&
                ftruncate(input_descriptor, (off_t)length) == 0,
            "can't write %s", input_path.bytes);
    return input_path.bytes;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    size_t atoms = atom_count();

    log_set_level(LOG_LEVEL_ERROR);
    fuzz_one((const char *)bytes, length);
    REQUIRE(atom_count() == atoms, "there were %zu atoms, and are now %zu", atoms, atom_count());
    return 0;
}
