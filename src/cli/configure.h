/* configure.h - the flag --config, which every verb shares. */
#pragma once

#include "cli/flags.h"
#include "dialect/config.h"

struct flag config_flag(struct words *paths);
/* The files, merged in order. NULL once an error has been printed. */
struct config *configure(const struct words *paths);
/* Prints the settings of this fate or a worse one to standard error; unsupported ones as warnings.
 */
void print_settings(const struct config *config, enum setting_fate mildest);
/* The policy alone, once its warnings have been printed. NULL once an error has been. */
struct policy *configure_policy(const struct words *paths);
