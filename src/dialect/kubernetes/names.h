/* names.h - the API server's rules for names and labels.
 * Each gives NULL for a valid text, and otherwise the rule, worded to follow "must". */
#pragma once

const char *object_name_fault(const char *name);
const char *namespace_name_fault(const char *name);
const char *label_key_fault(const char *key);
const char *label_value_fault(const char *value);
