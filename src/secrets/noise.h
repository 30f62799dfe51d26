/* Tells secrets from what stands in their place: references, placeholders and identifiers.
 * Thread-safe. */
#pragma once

#include "base/span.h"

/* Whether BODY, the part of a well-shaped token after its prefix, could have been issued. */
bool noise_could_be_token(struct span body);

/* Whether VALUE looks generated rather than written. */
bool noise_is_random(struct span value);

/* Whether VALUE mostly counts upwards, like the 0123456789abcdef of a test vector. */
bool noise_is_sequence(struct span value);

/* Whether VALUE stands for something kept elsewhere: a variable, a template, a path, a URL, a
 * version or a public key. */
bool noise_is_reference(struct span value);

/* Whether a person could have chosen VALUE as a password. Unless it is certainly LITERAL text, what
 * reads as an identifier does not count. */
bool noise_could_be_password(struct span value, bool literal);
