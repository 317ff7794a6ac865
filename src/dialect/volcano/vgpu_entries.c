/* The lists of devices in the vGPU plugin's annotations. */
#include "dialect/volcano/vgpu.h"

bool vgpu_next_entry(char **rest, struct vgpu_entry *entry)
{
    if (*rest)
        *rest += strspn(*rest, ": \t\r\n");
    if (!*rest || !**rest)
        return false;

    char *fields = strsep(rest, ":");

    *entry = (struct vgpu_entry){0};
    while (fields && entry->count < VGPU_MOST_FIELDS)
        entry->fields[entry->count++] = strsep(&fields, ",");
    return true;
}

bool vgpu_parse_number(const char *text, int32_t lowest, int32_t highest, int32_t *out)
{
    int64_t number;

    if (!parse_whole_number(text, &number) || number < lowest || number > highest)
        return false;
    *out = (int32_t)number;
    return true;
}
