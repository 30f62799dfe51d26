#!/bin/bash
# --include, --exclude and --exclude-dir choose what GNU grep's do; -g and -t follow ripgrep.
source "$VKGREP_SOURCE/tests/cli/lib.sh"
mkdir -p tree/{src/lib,doc,a.c}
cd tree || exit 99
for file in main.c é.c .c 'x[1].h' 'a*b' Makefile src/{a.c,b.h,lib/{a.c,c.py}} doc/a.txt a.c/in; do
    echo x >"$file"
done

globs=('*.c' '*.[ch]' '?.c' 'a*' 'a\*b' '*' '' src src/ lib 'src/*' 'lib/a.c' '*/a.c' a.c '[!a]*'
    'x[1].h' 'x\[1].h' 'x[1*' '.*' . './*' '{a,b}.?' "a\\" '[[:upper:]]*' '**/a.c')
options=(--include --exclude --exclude-dir)
operands=('' . src src/ ./src/lib 'main.c src/a.c src/lib/a.c' "$PWD/src" 'src//a.c doc')
RANDOM=1
for _ in {1..200}; do
    read -ra arguments <<<"${operands[RANDOM % ${#operands[@]}]}"
    for ((count = 1 + RANDOM % 3; count > 0; count--)); do
        arguments+=("${options[RANDOM % 3]}=${globs[RANDOM % ${#globs[@]}]}")
    done
    same "${arguments[*]}" "$(grep -rl x "${arguments[@]}" 2>&1 | sort)" \
        "$(vkgrep -rl x "${arguments[@]}" 2>&1 | sort)"
done

expect 0 '.c\nmain.c\nsrc/a.c\nsrc/lib/a.c\né.c\n' vkgrep --files -g '*.c'
expect 0 'src/a.c\nsrc/lib/a.c\né.c\n' vkgrep --files -g '?.c'
expect 0 'src/a.c\nsrc/b.h\n' vkgrep --files -g 'src/*.{c,h}'
expect 0 './src/a.c\n' vkgrep --files -g 'src/*.c' .
expect 0 "$PWD/src/a.c\n" vkgrep --files -g 'src/*.c' "$PWD"
expect 0 'src/a.c\nsrc/lib/a.c\n' vkgrep --files -g 'src/**/*.c'
expect 0 'main.c\n' vkgrep --files -g '/m*'
expect 0 'src/a.c\nsrc/b.h\n' vkgrep --files -g '!lib' src
expect 0 'src/a.c\n' vkgrep --files -g '*.c' -g '!lib/' src
expect 0 'src/b.h\nsrc/lib/c.py\n' vkgrep --files -g '*' -g '!*.c' src
expect 0 'main.c\n' vkgrep -l -g '*.py' x main.c
expect 2 '' vkgrep --files -g '{a,b'
said "bad glob '{a,b'"

expect 0 'src/a.c\nsrc/b.h\nsrc/lib/a.c\n' vkgrep --files -t c src
expect 0 'Makefile\nsrc/lib/c.py\n' vkgrep --files -t py -t make
expect 0 'src/a.c\nsrc/lib/a.c\n' vkgrep --files -t c -g '!*.h' src
expect 2 '' vkgrep --files -t nonesuch
said "unknown file type 'nonesuch'"
mapfile -t every_type < <(vkgrep --type-list | sed 's/^/-t/; s/:.*//')
expect 0 'doc/a.txt\n' vkgrep --files "${every_type[@]}" doc
