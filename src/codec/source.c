#include "codec/source.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 1 << 16,
    SMALLEST_MAPPED = 4 << 20,
    SMALLEST_RELEASE = 1 << 20,
};

#define LARGEST_STREAM ((size_t)4 << 30)

static bool read_all(int descriptor, struct text *buffer, struct error *error)
{
    char chunk[READ_SIZE];

    for (ssize_t count; (count = read(descriptor, chunk, sizeof(chunk))) != 0;) {
        if (count < 0 && errno != EINTR)
            return error_set(error, "%s", strerror(errno));
        if (buffer->length > LARGEST_STREAM)
            return error_set(error, "a stream may hold at most 4 GiB; save it to a file");
        text_append_bytes(buffer, chunk, (size_t)MAX(count, 0));
    }
    return true;
}

/* A large file is mapped, so that the kernel can drop the pages that have been read. */
static bool map_large_file(struct source *source, int descriptor)
{
    struct stat status;

    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size < SMALLEST_MAPPED || lseek(descriptor, 0, SEEK_CUR) != 0)
        return false;

    void *mapping = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);

    if (mapping == MAP_FAILED)
        return false;
    source->bytes = source->mapping = mapping;
    source->length = source->mapping_length = (size_t)status.st_size;
    return true;
}

bool source_open(struct source *source, const char *path, struct error *error)
{
    bool is_input = strcmp(path, "-") == 0;
    int descriptor = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    bool ok = true;

    if (descriptor < 0)
        return error_set(error, "%s", strerror(errno));
    if (!map_large_file(source, descriptor)) {
        ok = read_all(descriptor, &source->buffer, error);
        source->bytes = text_string(&source->buffer);
        source->length = source->buffer.length;
    }
    if (!is_input)
        close(descriptor);
    return ok;
}

const char *source_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

/* Without a mark, the NUL in the first character, which is ASCII, gives UTF-16 away. */
static const char *utf16_encoding(const unsigned char *bytes, size_t length)
{
    if (length < 2)
        return NULL;
    if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    if ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1]))
        return "UTF-16BE";
    return NULL;
}

static bool convert(struct source *source, const char *encoding, struct error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);

    if ((intptr_t)converter == -1)
        return error_set(error, "this system can't convert %s; save the file as UTF-8", encoding);

    struct text converted = {0};
    char *in = (char *)source->bytes;
    size_t in_left = source->length;
    bool ok = true;

    while (ok && in_left) {
        char chunk[READ_SIZE];
        char *out = chunk;
        size_t out_left = sizeof(chunk);

        ok = iconv(converter, &in, &in_left, &out, &out_left) != (size_t)-1 || errno == E2BIG;
        text_append_bytes(&converted, chunk, sizeof(chunk) - out_left);
    }
    iconv_close(converter);
    text_free(&source->buffer);
    source->buffer = converted;
    source->bytes = text_string(&converted);
    source->length = converted.length;
    return ok || error_set(error, "the file starts as %s text, but is not valid as such", encoding);
}

bool source_make_utf8(struct source *source, struct error *error)
{
    static const char mark[] = "\xef\xbb\xbf";
    const char *encoding = utf16_encoding((const unsigned char *)source->bytes, source->length);

    if (encoding && !convert(source, encoding, error))
        return false;
    while (source->length >= strlen(mark) && memcmp(source->bytes, mark, strlen(mark)) == 0) {
        source->bytes += strlen(mark);
        source->length -= strlen(mark);
    }
    return true;
}

/* A mapped file's pages come back when they are read; a buffer's are then zeros. */
static void release(struct source *source, size_t end)
{
    if (end < source->released)
        source->released = 0;
    if (end - source->released < SMALLEST_RELEASE)
        return;

    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    const char *first = source->bytes + source->released;
    const char *last = source->bytes + end;

    first += -(uintptr_t)first % page_size;
    last -= (uintptr_t)last % page_size;
    madvise((void *)first, (size_t)(last - first), MADV_DONTNEED);
    source->released = (size_t)(last - source->bytes);
}

void source_set_aside(struct source *source, size_t end)
{
    if (source->mapping && !source->buffer.bytes)
        release(source, end);
}

void source_discard(struct source *source, size_t end)
{
    if (source->mapping || source->buffer.bytes)
        release(source, end);
}

void source_close(struct source *source)
{
    if (source->mapping)
        munmap(source->mapping, source->mapping_length);
    text_free(&source->buffer);
    *source = (struct source){0};
}
