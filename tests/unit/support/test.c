#include "support/test.h"

#include <stdlib.h>
#include <string.h>

void assert_contains(const char *whole, const char *part)
{
    if (!whole || !strstr(whole, part))
        fail_msg("\"%s\" does not contain \"%s\"", whole ? whole : "(null)", part);
}

long test_setting(const char *name, long otherwise)
{
    const char *text = getenv(name);

    return text ? strtol(text, NULL, 10) : otherwise;
}
