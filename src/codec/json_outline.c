#include "codec/json_outline.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    BLOCK = 64 /* bytes, each of which has a bit in a mask */
};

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

/* A bit for each byte of the block that is the wanted one, once the ignored bits are set in it. */
static inline uint64_t find_in_block(const char *block, char wanted, char ignored)
{
    uint64_t mask = 0;

#ifdef __SSE2__
#pragma GCC unroll 4
    for (int at = 0; at < BLOCK; at += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(block + at));
        __m128i equal =
            _mm_cmpeq_epi8(_mm_or_si128(bytes, _mm_set1_epi8(ignored)), _mm_set1_epi8(wanted));

        mask |= (uint64_t)_mm_movemask_epi8(equal) << at;
    }
#else
    for (int at = 0; at < BLOCK; at++)
        mask |= (uint64_t)((block[at] | ignored) == wanted) << at;
#endif
    return mask;
}

/* What one block leaves to the next. */
struct carry {
    uint64_t in_string; /* all ones or all zeros */
    uint64_t escaped;   /* 1 if a backslash ended the block */
};

/* A bit for each byte of the block that is in a string. */
static uint64_t find_strings(const char *block, struct carry *carry)
{
    uint64_t escaped = carry->escaped;
    uint64_t backslashes = find_in_block(block, '\\', 0) & ~escaped;

    carry->escaped = 0;
    while (backslashes) {
        uint64_t first = backslashes & -backslashes;

        escaped |= first << 1;
        carry->escaped = first >> (BLOCK - 1);
        backslashes &= ~(first | first << 1);
    }

    uint64_t inside = find_in_block(block, '"', 0) & ~escaped;

    /* Each bit becomes the parity of the quotes up to it. */
#pragma GCC unroll 6
    for (int shift = 1; shift < BLOCK; shift *= 2)
        inside ^= inside << shift;
    inside ^= carry->in_string;
    carry->in_string = -(inside >> (BLOCK - 1));
    return inside;
}

static void count_lines(struct scan *scan, uint64_t newlines)
{
    for (; newlines; newlines &= newlines - 1)
        scan->line++;
}

/* From an opening bracket to the one that closes it, or to the end of the text. Nearly all of a
 * list passes through here, so it goes a block at a time. */
static void skip_container(struct scan *scan)
{
    const char curly = '{' ^ '['; /* the bit by which the two kinds of bracket differ */
    struct carry carry = {0};
    size_t depth = 0;
    char last_block[BLOCK];

    for (; scan->at < scan->length; scan->at += BLOCK) {
        const char *block = scan->text + scan->at;

        if (scan->length - scan->at < BLOCK)
            block = memcpy(memset(last_block, ' ', BLOCK), block, scan->length - scan->at);

        uint64_t outside = ~find_strings(block, &carry);
        uint64_t opening = find_in_block(block, '{', curly) & outside;
        uint64_t closing = find_in_block(block, '}', curly) & outside;
        uint64_t newlines = find_in_block(block, '\n', 0) & outside;

        for (uint64_t brackets = opening | closing; brackets; brackets &= brackets - 1) {
            uint64_t bracket = brackets & -brackets;

            depth = bracket & opening ? depth + 1 : depth - 1;
            if (!depth) {
                count_lines(scan, newlines & (bracket - 1));
                scan->at += (size_t)__builtin_ctzll(bracket);
                return;
            }
        }
        count_lines(scan, newlines);
    }
}

bool json_outline(struct source *source, size_t start, uint32_t line, struct json_outline *outline)
{
    const char *text = source->bytes;
    size_t length = source->length;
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
        if (mark == '[' && list_may_open) {
            list_depth = ++depth;
            item = (struct json_span){.start = scan.at + 1, .line = scan.line};
        } else if (mark == '{' && !depth) {
            depth++;
        } else if (mark == '{' || mark == '[') {
            skip_container(&scan);
        } else if (depth == list_depth) {
            item.end = scan.at;
            item.end_line = scan.line;
            vector_push(&outline->items, item);
            item = (struct json_span){.start = scan.at + 1, .line = scan.line};
            source_set_aside(source, scan.at);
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

void json_outline_envelope(const struct json_outline *outline, const char *text, struct text *out)
{
    const struct json_span *whole = &outline->whole;
    const struct json_span *first = &outline->items.items[0];
    const struct json_span *last = &outline->items.items[outline->items.count - 1];

    text_append_bytes(out, text + whole->start, first->start - whole->start);
    text_append_bytes(out, text + last->end, whole->end - last->end);
}
