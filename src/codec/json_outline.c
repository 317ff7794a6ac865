#include "codec/json_outline.h"

struct scan {
    const char *text;
    size_t length;
    size_t at;
    uint32_t line;
};

/* From an opening quote to the closing one, or to the end of the text. */
static void skip_string(struct scan *scan)
{
    const char *text = scan->text;
    size_t at = scan->at + 1;

    while (at < scan->length && text[at] != '"')
        at += text[at] == '\\' ? 2 : 1;
    scan->at = at;
}

/* Stops on the next quote, bracket or comma, and gives it; 0 at the end. */
static char next_mark(struct scan *scan)
{
    static const bool is_mark[256] = {
        ['"'] = true, ['{'] = true, ['}'] = true, ['['] = true, [']'] = true, [','] = true,
    };
    const unsigned char *text = (const unsigned char *)scan->text;
    size_t at = scan->at;
    uint32_t line = scan->line;

    for (; at < scan->length && !is_mark[text[at]]; at++)
        line += text[at] == '\n';
    scan->at = at;
    scan->line = line;
    if (at >= scan->length)
        return '\0';
    return scan->text[at];
}

bool json_outline(const char *text, size_t length, size_t start, uint32_t line,
                  struct json_outline *outline)
{
    static const char items_key[] = "\"items\"";
    struct scan scan = {text, length, start, line};
    struct json_span item = {0};
    size_t depth = 0;
    size_t list_depth = 0; /* not 0 while inside the list */
    bool list_may_open = true;

    outline->items.count = 0;
    for (char mark; (mark = next_mark(&scan)); scan.at++) {
        if (mark == '"') {
            list_may_open = depth == 1 && !list_depth && !outline->items.count &&
                            length - scan.at >= strlen(items_key) &&
                            memcmp(text + scan.at, items_key, strlen(items_key)) == 0;
            skip_string(&scan);
            continue;
        }
        if (mark == '{' || mark == '[') {
            depth++;
            if (mark == '[' && list_may_open) {
                list_depth = depth;
                item = (struct json_span){.start = scan.at + 1, .line = scan.line};
            }
        } else if (depth == list_depth) {
            item.end = scan.at;
            item.end_line = scan.line;
            vector_push(&outline->items, item);
            item = (struct json_span){.start = scan.at + 1, .line = scan.line};
            list_depth = mark == ',' ? depth : 0;
        }
        list_may_open = false;
        if ((mark == '}' || mark == ']') && --depth == 0) {
            outline->whole = (struct json_span){start, scan.at + 1, line, scan.line};
            return true;
        }
    }
    return false;
}
