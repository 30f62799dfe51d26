/* A filter in front of PCRE2. The empty tree lets every line through. */
#include "pattern/parser.h"

struct piece parse_perl(struct parser *parser)
{
    parser->parsed->exact = false;
    return parser_leaf(parser, NODE_SEQUENCE, 0);
}
