/* The actions that list something instead of searching. */
#pragma once

#include "grep/output.h"
#include "grep/settings.h"

enum exit_status listing_print(const struct settings *settings, struct output *output);
