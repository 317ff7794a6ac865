#include "codec/json_shim.h"

#include <algorithm>
#include <cstring>

#include <simdjson.h>

namespace
{

using namespace simdjson;

static_assert(JSON_SHIM_PADDING >= SIMDJSON_PADDING);

const char *describe(error_code code)
{
    switch (code) {
    case SUCCESS:
        return nullptr;
    case EMPTY:
        return "there is no value";
    case UTF8_ERROR:
        return "the text is not valid UTF-8";
    case UNCLOSED_STRING:
    case UNESCAPED_CHARS:
        return "a string is not closed, or holds a control character";
    case STRING_ERROR:
        return "a string has a bad escape";
    case INCOMPLETE_ARRAY_OR_OBJECT:
        return "it ends too early, or has text after its end";
    case TAPE_ERROR:
    case INCORRECT_TYPE:
        return "a comma, colon, quote or bracket is missing or out of place";
    default:
        return error_message(code);
    }
}

/* Each method gives NULL, or the cause of failure. */
struct walk {
    char *start;
    char *end;
    json_builder *builder;
    const char *next_backslash;

    const char *find_backslash(const char *from) const
    {
        const void *found = memchr(from, '\\', static_cast<size_t>(end - from));

        return found ? static_cast<const char *>(found) : end;
    }

    /* Finishes in place the string whose content begins at `first`, and whose closing quote is the
     * last one before `limit`. Few strings have escapes, so the others are not even read. */
    template <typename Unescape>
    simdjson_inline error_code take_string(const char *first, const char *limit, Unescape unescape,
                                           std::string_view &string)
    {
        char *content = start + (first - start);
        const char *quote = limit - 1;

        while (*quote != '"')
            quote--;

        size_t length = static_cast<size_t>(quote - first);

        if (next_backslash < quote) {
            if (error_code code = unescape().get(string))
                return code;
            length = string.size();
            std::replace_copy(string.begin(), string.end(), content, '\0', '\x1a');
            next_backslash = find_backslash(quote);
        }
        content[length] = '\0';
        string = {content, length};
        return SUCCESS;
    }

    const char *members(ondemand::value value)
    {
        ondemand::object object;

        if (error_code code = value.get_object().get(object))
            return describe(code);
        for (auto result : object) {
            ondemand::field field;
            std::string_view key;

            if (error_code code = std::move(result).get(field))
                return describe(code);

            auto unescape = [&] { return field.unescaped_key(); };
            const char *limit = field.value().raw_json_token().data();

            if (error_code code = take_string(field.key().raw(), limit, unescape, key))
                return describe(code);
            if (const char *cause = visit(field.value(), key))
                return cause;
        }
        json_builder_close(builder);
        return nullptr;
    }

    const char *items(ondemand::value value)
    {
        ondemand::array array;

        if (error_code code = value.get_array().get(array))
            return describe(code);
        for (auto result : array) {
            ondemand::value item;

            if (error_code code = result.get(item))
                return describe(code);
            if (const char *cause = visit(item, {}))
                return cause;
        }
        json_builder_close(builder);
        return nullptr;
    }

    simdjson_inline const char *visit(ondemand::value &value, std::string_view key)
    {
        std::string_view text = value.raw_json_token();
        size_t offset = static_cast<size_t>(text.data() - start);
        char first = *text.data();
        json_token_type type = first == '"'   ? JSON_STRING
                               : first == '{' ? JSON_OBJECT
                               : first == '[' ? JSON_ARRAY
                                              : JSON_WORD;

        if (type == JSON_STRING) {
            auto unescape = [&] { return value.get_string(); };
            ondemand::raw_json_string unused;

            /* Left unread, a string with a colon after it would be skipped as if it were a key. */
            if (error_code code = value.get_raw_json_string().get(unused))
                return describe(code);
            if (error_code code =
                    take_string(text.data() + 1, text.data() + text.size(), unescape, text))
                return describe(code);
        }

        json_token token = {type, offset, key.data(), key.size(), text.data(), text.size()};

        if (const char *cause = json_builder_add(builder, &token))
            return cause;
        return type == JSON_OBJECT ? members(value) : type == JSON_ARRAY ? items(value) : nullptr;
    }
};

} // namespace

const char *json_shim_walk(char *text, size_t length, json_builder *builder, size_t *offset)
{
    static ondemand::parser parser;
    ondemand::document document;
    ondemand::value root;
    const char *location;

    *offset = SIZE_MAX;
    if (error_code code = parser.iterate(text, length, length + JSON_SHIM_PADDING).get(document))
        return describe(code);
    if (error_code code = document.get_value().get(root))
        return describe(code);

    walk walker{text, text + length, builder, nullptr};

    walker.next_backslash = walker.find_backslash(text);

    const char *cause = walker.visit(root, {});

    /* There is a location only while some text is unread. */
    if (document.current_location().get(location) != SUCCESS)
        return cause;
    *offset = static_cast<size_t>(location - text);
    return cause ? cause : "there is text after its end";
}
