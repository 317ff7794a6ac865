#include "dialect/kubernetes/names.h"

#include <limits.h>

#include "base/bytes.h"

enum {
    LONGEST_LABEL = 63,
    LONGEST_SUBDOMAIN = 253,
};

/* clang-format off */
static const bool in_label[UCHAR_MAX + 1] = {
    ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true,
    ['-'] = true, ['_'] = true, ['.'] = true,
};
/* clang-format on */

static bool is_subdomain(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (ascii_is_lower(text[i]) || ascii_is_digit(text[i]))
            continue;

        bool inside_part = i && i + 1 < length && text[i - 1] != '.' && text[i + 1] != '.';

        if (!inside_part || (text[i] != '-' && text[i] != '.') ||
            (text[i] == '.' && (text[i - 1] == '-' || text[i + 1] == '-')))
            return false;
    }
    return length && length <= LONGEST_SUBDOMAIN;
}

static bool is_label_word(const char *text)
{
    size_t length = 0;

    while (in_label[(unsigned char)text[length]])
        length++;
    return !text[length] && length <= LONGEST_LABEL && ascii_is_alphanumeric(text[0]) &&
           ascii_is_alphanumeric(text[length - 1]);
}

const char *object_name_fault(const char *name)
{
    if (is_subdomain(name, strlen(name)))
        return NULL;
    return "be at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each "
           "end";
}

const char *namespace_name_fault(const char *name)
{
    size_t length = (size_t)(strchrnul(name, '.') - name);

    if (!name[length] && length <= LONGEST_LABEL && is_subdomain(name, length))
        return NULL;
    return "be at most 63 lower-case letters, digits and '-', with a letter or digit at each end";
}

const char *label_key_fault(const char *key)
{
    const char *slash = strchr(key, '/');

    if (slash ? is_subdomain(key, (size_t)(slash - key)) && is_label_word(slash + 1)
              : is_label_word(key))
        return NULL;
    return "be an optional \"domain/\" and then at most 63 letters, digits, '-', '_' and '.', with "
           "a letter or digit at each end";
}

const char *label_value_fault(const char *value)
{
    if (!*value || is_label_word(value))
        return NULL;
    return "be at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";
}
