#include "support/test.h"

#include <string.h>

void assert_contains(const char *whole, const char *part)
{
    if (!whole || !strstr(whole, part))
        fail_msg("\"%s\" does not contain \"%s\"", whole ? whole : "(null)", part);
}
