#include "codec/json_shim.h"

#include <simdjson.h>

namespace
{

using namespace simdjson;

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
    const char *start;
    json_builder *builder;

    const char *members(ondemand::value value)
    {
        ondemand::object object;

        if (error_code code = value.get_object().get(object))
            return describe(code);
        for (auto result : object) {
            std::string_view key;
            ondemand::value member;

            if (error_code code = result.unescaped_key().get(key))
                return describe(code);
            if (error_code code = result.value().get(member))
                return describe(code);
            if (const char *cause = visit(member, key))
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

    const char *visit(ondemand::value value, std::string_view key)
    {
        std::string_view text = value.raw_json_token();
        size_t offset = static_cast<size_t>(text.data() - start);
        char first = *text.data();
        json_token_type type = first == '"'   ? JSON_STRING
                               : first == '{' ? JSON_OBJECT
                               : first == '[' ? JSON_ARRAY
                                              : JSON_WORD;

        if (type == JSON_STRING) {
            if (error_code code = value.get_string().get(text))
                return describe(code);
        }

        json_token token = {type, offset, key.data(), key.size(), text.data(), text.size()};

        if (const char *cause = json_builder_add(builder, &token))
            return cause;
        return type == JSON_OBJECT ? members(value) : type == JSON_ARRAY ? items(value) : nullptr;
    }
};

} // namespace

const char *json_shim_walk(const char *text, size_t length, json_builder *builder, size_t *offset)
{
    static ondemand::parser parser;
    static std::string padded;
    ondemand::document document;
    ondemand::value root;
    const char *location;

    *offset = SIZE_MAX;
    padded.assign(text, length).append(SIMDJSON_PADDING, ' ');
    if (error_code code = parser.iterate(padded.data(), length, padded.size()).get(document))
        return describe(code);
    if (error_code code = document.get_value().get(root))
        return describe(code);

    const char *cause = walk{padded.data(), builder}.visit(root, {});

    /* There is a location only while some text is unread. */
    if (document.current_location().get(location) != SUCCESS)
        return cause;
    *offset = static_cast<size_t>(location - padded.data());
    return cause ? cause : "there is text after its end";
}
