/* page_files.h - the files of web/, which the build turns into this table with web/embed.cmake. */
#pragma once

#include <stddef.h>

struct page_file {
    const char *name;
    const char *etag; /* a digest of the bytes, in quotes */
    const unsigned char *bytes;
    size_t length;
};

/* Ends with a zeroed entry. */
extern const struct page_file page_files[];
