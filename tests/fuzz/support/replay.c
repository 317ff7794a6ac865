/* replay.c - runs a target on each file of a folder, where there is no libFuzzer. */
#include <glob.h>
#include <stdio.h>

#include "codec/source.h"
#include "support/fuzz.h"

static void replay(const char *path)
{
    struct source source = {0};
    struct error error;

    fprintf(stderr, "%s\n", path);
    REQUIRE(source_open(&source, path, &error), "%s", error.message);

    /* Of the exact size, so that a read past the end is caught. */
    uint8_t *bytes = memcpy(xmalloc(source.length), source.bytes, source.length);

    LLVMFuzzerTestOneInput(bytes, source.length);
    free(bytes);
    source_close(&source);
}

/* A target's mutator is linked, but never called. */
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t room)
{
    (void)bytes;
    (void)room;
    return length;
}

int main(int argc, char **argv)
{
    struct text pattern = {0};
    glob_t files;

    REQUIRE(argc == 2, "usage: %s FOLDER", argv[0]);
    text_format(&pattern, "%s/*", argv[1]);
    REQUIRE(glob(pattern.bytes, 0, NULL, &files) == 0, "%s has no inputs", argv[1]);
    for (size_t i = 0; i < files.gl_pathc; i++)
        replay(files.gl_pathv[i]);
    globfree(&files);
    text_free(&pattern);
    return 0;
}
