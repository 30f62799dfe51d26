# shellcheck shell=bash
# Sourced after lib.sh: holds a program's man page and completions to its --help, and runs examples.

sorted_options() {
    grep -oE -- '(^|[^[:alnum:]-])(--[a-z][a-z0-9-]*|-[A-Za-z]\b)' | sed 's/^[^-]//' | sort -u
}

# completed PROGRAM WORD...: what bash offers for the last word.
completed() {
    # shellcheck source=/dev/null
    . "$VKGREP_SOURCE/completions/$1"
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    "_${1//-/_}"
    printf '%s\n' "${COMPREPLY[@]}"
}

# check_options PROGRAM
check_options() {
    local options completions=$VKGREP_SOURCE/completions
    options=$("$1" --help | grep -oE '^ {2,6}(-., )?-[^ ]+' | sorted_options)
    same 'the help lists options' 1 "$(grep -cx -- --help <<<"$options")"
    same 'the man page' "$options" "$(
        awk '/^\.SH/ { inside = $2 == "OPTIONS" } inside && tagged; { tagged = /^\.TP/ }' \
            "$VKGREP_SOURCE/man/$1.1" | tr -d \\\\ | sorted_options
    )"
    same 'bash' "$options" "$(completed "$1" - | sorted_options)"
    same 'zsh' "$options" "$(grep -oE "^ *[\"'][^[]*\[" "$completions/_$1" | sorted_options)"
    same 'fish' "$options" "$(sed -E "s/ -[adn] ['\"].*//" "$completions/$1.fish" |
        grep -oE -- ' -[sl] [^ ]+' | sed 's/-s /-/; s/-l /--/' | sorted_options)"
}

# Reads commands after "$ ", continued after "> ", each with its output, and runs them in a new
# folder. The first "cat" of a file creates it.
check_transcript() {
    local line command='' output='' before=${passed:?}
    cd "$(mktemp -d -p "${scratch:?}")" || exit 99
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
    same 'some examples ran' 1 $((passed > before))
    cd "$scratch" || exit 99
}

# check_manual_examples PROGRAM
check_manual_examples() {
    check_transcript < <(sed -n '/^\.EX/,/^\.EE/{/^\./d; s/\\-/-/g; s/\\(aq/'\''/g; s/\\e/\\/g; p}' \
        "$VKGREP_SOURCE/man/$1.1")
}

# check_page_examples PATH: the console blocks of a Markdown page.
check_page_examples() {
    check_transcript < <(sed -n '/^...console$/,/^\x60/{/^\x60/!p}' "$VKGREP_SOURCE/$1")
}
