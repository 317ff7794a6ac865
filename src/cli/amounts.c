#include "cli/amounts.h"

#include "model/quantity.h"

void append_request(const struct terminal *terminal, struct text *out,
                    const struct resources *request)
{
    const char *separator = "";

    VECTOR_EACH (amount, request) {
        char buffer[QUANTITY_TEXT_SIZE];

        if (amount->name == RESOURCE_PODS)
            continue;
        terminal_paint(terminal, out, COLOUR_NONE, "%s%s %s", separator,
                       amount_format_rounded(amount->name, amount->value, buffer), amount->name);
        separator = ", ";
    }
    if (!*separator)
        text_append(out, "nothing");
}
