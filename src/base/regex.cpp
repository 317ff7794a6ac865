#include <re2/re2.h>

extern "C" {
#include "base/regex.h"
}

struct regex : RE2 {
    using RE2::RE2;
};

struct regex *regex_compile(const char *pattern, struct error *error)
{
    auto *compiled = new regex(pattern, RE2::Quiet);

    if (compiled->ok())
        return compiled;
    error_set(error, "%s", compiled->error().c_str());
    delete compiled;
    return nullptr;
}

bool regex_search(const struct regex *regex, const char *text)
{
    return RE2::PartialMatch(text, *regex);
}

void regex_free(struct regex *regex)
{
    delete regex;
}
