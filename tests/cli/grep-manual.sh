#!/bin/bash
# The man page and the completions name the options that --help does, and every example is true.
# shellcheck source=lib.sh
. "$VKGREP_SOURCE/tests/cli/lib.sh"
manual=$VKGREP_SOURCE/man/vkgrep.1
completions=$VKGREP_SOURCE/completions

sorted_options() {
    grep -oE -- '(^|[^[:alnum:]-])(--[a-z][a-z0-9-]*|-[A-Za-z]\b)' | sed 's/^[^-]//' | sort -u
}
options=$(vkgrep --help | grep -oE '^ {2,6}(-., )?-[^ ]+' | sorted_options)
same 'the help lists options' 1 $(($(wc -l <<<"$options") > 100))
same 'the man page' "$options" \
    "$(sed -n '/^\.SH OPTIONS/,/^\.SH DIFF/{/^\.TP/{n;p}}' "$manual" | tr -d \\\\ | sorted_options)"
same 'zsh' "$options" "$(sed -n "s/^ *'\*\([^[]*\).*/ \1/p" "$completions/_vkgrep" | sorted_options)"
same 'fish' "$options" \
    "$(sed -E "s/ -[ad] ['\"].*//; s/ -(c vkgrep|x|f|rF)\b//g; s/-s /-/; s/-l /--/" \
        "$completions/vkgrep.fish" | sorted_options)"

# completed WORD...: what bash offers for the last word.
completed() {
    # shellcheck source=/dev/null
    . "$completions/vkgrep"
    COMP_WORDS=(vkgrep "$@") COMP_CWORD=$#
    _vkgrep
    printf '%s\n' "${COMPREPLY[@]}"
}
same 'bash' "$options" "$(completed - | sorted_options)"
expect 0 'gpu\n' completed --backend = g
expect 0 'ipv4\nipv6\n' completed --preset ipv

# run_transcript FOLDER reads commands after "$ ", continued after "> ", each with its output. The
# first "cat" of a file creates it.
run_transcript() {
    local line command='' output=''
    mkdir "$1" && cd "$1" || exit 99
    while IFS= read -r line; do
        case $line in
        '> '*) command+=$'\n'${line:2} ;;
        '$ '*)
            if [[ $command == 'cat '* && ! -e ${command:4} ]]; then
                printf %s "$output" >"${command:4}"
            elif [[ $command ]]; then
                expect 0 "${output//\\/\\\\}" bash -o pipefail -c "$command" </dev/null
            fi
            command=${line:2} output=''
            ;;
        *) output+=$line$'\n' ;;
        esac
    done < <(cat && echo '$ ')
    cd "$scratch" || exit 99
}

export HOME=$scratch # GNU parallel keeps files there
before=$passed
run_transcript manual < <(sed -n '/^\.EX/,/^\.EE/{/^\./d; s/\\-/-/g; s/\\(aq/'\''/g; s/\\e/\\/g; p}' "$manual")
# shellcheck disable=SC2016 # the backquotes are Markdown's
run_transcript recipes < <(sed -n '/^```console/,/^```$/{/^```/!p}' "$VKGREP_SOURCE/docs/logs.md")
same 'the examples ran' 1 $((passed - before > 15))
