#!/bin/bash
# Random runs of operators, where meaning depends on context and many patterns are errors, must
# select the lines that GNU grep does. The locale is C and there is no -o, -w or -x, since GNU grep
# otherwise brings in a second matcher that reads some of these patterns differently.
# shellcheck source=lib.sh
. "$VKGREP_SOURCE/tests/cli/lib.sh"
reference=${VKGREP_REFERENCE:-grep}
[[ $("$reference" --version) == *'(GNU grep)'* ]] || exit 77
export LC_ALL=C
RANDOM=${VKGREP_RANDOM_SEED:-1}

characters=(a a a b b 1 ' ' - '*' + '?' '{' '}' '(' ')' '|' '^' '$' '[' ']' "\\" ',')
tokens=(a a a b b 1 - ',' . '*' '*' + '?' '{' '}' '(' '(' ')' '|' '^' '^' '$' '$' '[' ']' '[^' '[a'
    '[:alpha:]' '[[:digit:]]' '\(' '\(' '\)' '\)' '\|' '\{' '\}' '\+' '\?' '\w' '\S' '\<' '\b' '\B'
    "\\'" '\.' "\\" '{1}' '{,2}' '\{2\}' '\{1,\}' a-b)

for ((i = 0; i < 600; i++)); do
    line=
    for ((left = RANDOM % 6; left > 0; left--)); do line+=${characters[RANDOM % ${#characters[@]}]}; done
    printf '%s\n' "$line"
done >text

for ((i = 0; i < ${VKGREP_RANDOM_CASES:-400}; i++)); do
    pattern=
    for ((left = RANDOM % 5; left >= 0; left--)); do pattern+=${tokens[RANDOM % ${#tokens[@]}]}; done
    syntax=-G
    ((i % 2)) && syntax=-E
    same "$syntax $pattern" "$("$reference" "$syntax" -n -e "$pattern" text 2>/dev/null; echo $?)" \
        "$(vkgrep --gnu "$syntax" -n -e "$pattern" text 2>/dev/null; echo $?)"
done
