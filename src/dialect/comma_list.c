#include "dialect/comma_list.h"

#include <string.h>

#define SPACES " \t\r\n"

bool comma_list_next(const char **rest, struct text *item)
{
    const char *start = *rest + strspn(*rest, "," SPACES);
    size_t length = strcspn(start, ",");

    *rest = start + length;
    while (length && strchr(SPACES, start[length - 1]))
        length--;
    text_truncate(item, 0);
    text_append_bytes(item, start, length);
    return length > 0;
}
