/* value_read.c - the typed readers and checks of value.h. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "base/map.h"
#include "codec/value.h"

static const char *as_spelt(const struct value *scalar)
{
    return scalar->spelling ? scalar->spelling : scalar->text;
}

static bool fail_type(const struct value *value, const char *wanted, struct error *error)
{
    if (value->text)
        return value_fail(value, error, "must be %s, not \"%.80s\"", wanted, as_spelt(value));

    const char *found = value->type == VALUE_ARRAY    ? "a list"
                        : value->type == VALUE_OBJECT ? "a mapping"
                                                      : "null";

    return value_fail(value, error, "must be %s, not %s", wanted, found);
}

bool value_as_string(const struct value *value, const char **out, struct error *error)
{
    if (!value)
        return true;
    if (value->type == VALUE_BOOL)
        return value_fail(value, error, "must be a string, but %s is a boolean; put it in quotes",
                          as_spelt(value));
    if (!value->text)
        return fail_type(value, "a string", error);
    *out = as_spelt(value);
    return true;
}

bool value_as_bool(const struct value *value, bool *out, struct error *error)
{
    if (!value)
        return true;
    if (!value->text ||
        (strcasecmp(value->text, "true") != 0 && strcasecmp(value->text, "false") != 0))
        return fail_type(value, "true or false", error);
    *out = *value->text == 't' || *value->text == 'T';
    return true;
}

static bool parse_decimal(const char *text, double *number)
{
    char *end;

    if (!text || !*text || text[strspn(text, "0123456789+-.eE")])
        return false;
    *number = strtod(text, &end);
    return !*end && isfinite(*number);
}

/* Takes 3.0 and 1e3 too, as kubectl does, while a double holds them exactly. */
static bool parse_whole(const char *text, int64_t *number)
{
    char *end;
    double real;

    if (!text || !*text || isspace((unsigned char)*text))
        return false;
    errno = 0;
    *number = strtoll(text, &end, 10);
    if (!*end)
        return errno == 0;
    if (!parse_decimal(text, &real) || real != floor(real) || fabs(real) > 0x1p53)
        return false;
    *number = (int64_t)real;
    return true;
}

bool value_as_integer(const struct value *value, int64_t lowest, int64_t highest, int64_t *out,
                      struct error *error)
{
    int64_t number;

    if (!value)
        return true;
    if (!parse_whole(value->text, &number))
        return fail_type(value, "a whole number", error);
    if (number < lowest)
        return value_fail(value, error, "must be at least %" PRId64 ", not %s", lowest,
                          value->text);
    if (number > highest)
        return value_fail(value, error, "must be at most %" PRId64 ", not %s", highest,
                          value->text);
    *out = number;
    return true;
}

bool value_as_double(const struct value *value, double *out, struct error *error)
{
    double number;

    if (!value)
        return true;
    if (!parse_decimal(value->text, &number))
        return fail_type(value, "a number", error);
    *out = number;
    return true;
}

bool value_as_choice(const struct value *value, const char *const *choices, int *out,
                     struct error *error)
{
    if (!value)
        return true;
    for (int i = 0; choices[i]; i++) {
        if (string_equal(as_spelt(value), choices[i])) {
            *out = i;
            return true;
        }
    }

    struct text wanted = {0};

    for (int i = 0; choices[i]; i++) {
        if (i)
            text_append(&wanted, choices[i + 1] ? ", " : " or ");
        text_append(&wanted, choices[i]);
    }
    fail_type(value, text_string(&wanted), error);
    text_free(&wanted);
    return false;
}

bool value_check_array(const struct value *value, struct error *error)
{
    return !value || value->type == VALUE_ARRAY || fail_type(value, "a list", error);
}

bool value_check_object(const struct value *value, struct error *error)
{
    return !value || value->type == VALUE_OBJECT || fail_type(value, "a mapping", error);
}

const struct value *value_require(const struct value *object, const char *key, struct error *error)
{
    const struct value *member = value_get(object, key);

    if (!member && value_check_object(object, error))
        value_fail(object, error, "\"%s\" is missing", key);
    return member;
}

/* True if at most `edits` insertions, deletions and replacements make the words alike. */
static bool within_edits(const char *a, const char *b, int edits)
{
    while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
        a++;
        b++;
    }
    if (!*a || !*b)
        return strlen(a) + strlen(b) <= (size_t)edits;
    return edits > 0 && (within_edits(a + 1, b + 1, edits - 1) ||
                         within_edits(a + 1, b, edits - 1) || within_edits(a, b + 1, edits - 1));
}

static bool fail_unknown_key(const struct value *member, const char *const *known,
                             struct error *error)
{
    for (int edits = 0; edits <= 2; edits++) {
        for (const char *const *key = known; *key; key++) {
            if (within_edits(member->key, *key, edits))
                return value_fail(member, error, "unknown field; did you mean \"%s\"?", *key);
        }
    }
    return value_fail(member, error, "unknown field");
}

bool value_check_keys(const struct value *object, const char *const *known, struct error *error)
{
    if (!value_check_object(object, error))
        return false;
    VALUE_EACH (member, object) {
        if (!string_listed(member->key, known))
            return fail_unknown_key(member, known, error);
    }
    return true;
}

static const struct value *earlier_namesake(const struct value *member)
{
    for (const struct value *other = member->parent->first; other != member; other = other->next) {
        if (other->key_digest == member->key_digest && strcmp(other->key, member->key) == 0)
            return other;
    }
    return NULL;
}

bool value_check_unique_keys(const struct value *object, struct error *error)
{
    enum {
        LARGEST_SCANNED = 32
    };
    struct map seen = {0};
    const struct value *earlier = NULL;

    for (struct value *member = object->first; member && !earlier; member = member->next) {
        if (object->count <= LARGEST_SCANNED) {
            earlier = earlier_namesake(member);
        } else {
            earlier = map_get_string(&seen, member->key);
            map_put_string(&seen, member->key, member);
        }
        if (earlier)
            value_fail(member, error, "this key is already set on line %u", earlier->line);
    }
    map_free(&seen);
    return !earlier;
}
