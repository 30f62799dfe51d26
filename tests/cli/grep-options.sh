#!/bin/bash
# The options that GNU grep has, with their mistakes and their meeting points.
# shellcheck source=lib.sh
. "$VKGREP_SOURCE/tests/cli/lib.sh"
unset GREP_COLOR GREP_COLORS
printf 'one\ntwo Two\nthree\nfour\nfive two' >a
printf 'six\n' >b
printf 'two\n\0two\n' >binary
seq 20 >numbers
mkdir -p tree/sub links
cp a tree/a.c
cp a tree/sub/b.h
ln -s ../b tree/link

expect 0 'two Two\nfive two\n' vkgrep two a
expect 1 '' vkgrep seven a
expect 0 'one\n' vkgrep -G 'on\(e\)' a
expect 0 'one\nfour\n' vkgrep -E 'one|four' a
expect 1 '' vkgrep -F 'o.e' a
expect 0 'th\n' vkgrep -oP 't.(?=r)' a
expect 0 'one\nfour\n' vkgrep $'one\nfour' a
expect 0 'one\nfour\nsix\n' vkgrep -h -e one -f b -f - a b <<<four
expect 0 'two\nTwo\ntwo\n' vkgrep -io two a
expect 0 'Two\n' vkgrep -io --no-ignore-case Two a
expect 1 '' vkgrep -w tw a
expect 0 'four\n' vkgrep -wx 'f.*r' a
expect 0 'three\n' vkgrep -v o a
expect 0 '-x\n' vkgrep '\-x' <<<-x
same 'a quoted dash earns no warning' '' "$errors"
expect 0 'q/\n' vkgrep --gnu '\q\/' <<<q/
said 'stray \ before q'
said 'stray \ before /'

# Counts, names and fields
expect 0 'a:2\nb:0\n' vkgrep -c two a b
expect 0 '3\n' vkgrep -cv two a
expect 0 '1\n' vkgrep -c -m1 two a
expect 0 'a\n' vkgrep -lc two a b
expect 0 'b\n' vkgrep -L two a b
expect 1 'a\0b\0' vkgrep -LZ seven a b
expect 0 '' vkgrep -qlc two a
expect 0 'a:2:4:two Two\n' vkgrep -Hnb Two a
expect 0 'a\x002:8:Two\n' vkgrep -HZnbo Two a
expect 0 'in:six\n' vkgrep -H --label=in six <b
expect 0 '(standard input)\n' vkgrep -l six a - <b
expect 0 'a: 1:\tone\n' vkgrep -HnT one a
expect 0 'a\nb\0' vkgrep -z a < <(printf 'a\nb\0c')
expect 0 'six\n' vkgrep --line-buffered six b

# Context, across chunks of any size
for VKGREP_CHUNK_SIZE in 1 7 100000; do
    export VKGREP_CHUNK_SIZE
    expect 0 '4\n5\n6\n--\n14\n15\n16\n' vkgrep -C1 5 numbers
    expect 0 '2-2\n3-3\n4-4\n5:5\n6-6\n' vkgrep -nx -A1 -C3 5 numbers
    expect 0 "$(seq 4 20)\n" vkgrep -12 16 numbers
    expect 0 '14\n15\n16\n17\n18\n' vkgrep -1 -2 16 numbers
    expect 0 '5\n==\n15\n' vkgrep -A0 --group-separator=== 5 numbers
    expect 0 '5\n6\n15\n16\n' vkgrep -A1 --no-group-separator 5 numbers
    expect 0 'b:six\n--\nb:six\n' vkgrep -B99999999999999999999 six b b
    expect 0 '10:10\n11-11\n12-12\n' vkgrep -n -m1 -A2 '^1.' numbers
    expect 0 '1\n2\n3\n4\n5\n6\n' bash -c '{ vkgrep -m2 .; head -n 4; } <numbers'
    expect 0 '2\n3\n2\n5\n' bash -c '{ read -r; vkgrep -m2 .; vkgrep -cm2 .; } <numbers; echo 5'
    expect 0 '13\n' bash -c '{ vkgrep --gnu -m4 1 >/dev/null; head -n 1; } <numbers'
done
unset VKGREP_CHUNK_SIZE
# PCRE2 is asked about no more lines than -m needs, which with these options is more than it prints.
seq 10 44 >pairs
expect 0 '10\n11\n--\n21\n22\n' vkgrep -P -m2 -B1 '(.)\1' pairs
expect 0 '2\n' vkgrep -P -cm2 '(.)\1' pairs
expect 0 '11\n22\n33\n' vkgrep -P -vm3 '(.)(?!\1).' pairs
expect 0 '11\n12\n22\n23\n' vkgrep -P --multiline -m2 '(.)\1\n' -A1 --no-group-separator pairs
expect 1 '' vkgrep -m0 two missing
expect 1 'a\n' vkgrep -L -m0 two a
expect 0 '2\n' vkgrep -c -m -1 two a

# Binary files
expect 0 'two\n' vkgrep two binary
said 'binary: binary file matches'
expect 0 '' vkgrep --gnu two binary
said 'binary: binary file matches'
expect 0 'two\n\0two\n' vkgrep -a two binary
expect 0 '2\n' vkgrep -c two binary
expect 1 '' vkgrep -lI two binary
expect 1 '0\n' vkgrep -c --binary-files=without-match two binary
expect 0 'xa\nxb\n' vkgrep --gnu x < <(printf 'xa\nx\xff\nxb\n')
said '(standard input): binary file matches'
expect 0 'x\n' vkgrep --gnu -o x < <(printf 'x\xff\n')
{ echo two && head -c 100000 /dev/zero | tr '\0' '\n' && cat binary && seq 100000 && echo two; } >late
expect 0 'two\n' env VKGREP_CHUNK_SIZE=5000 vkgrep --gnu two late
said 'late: binary file matches'
expect 1 '0\n' vkgrep --gnu -cI two late
expect 1 '' vkgrep -Ux a <<<$'a\r'

# Files
expect 0 'tree/a.c:one\ntree/sub/b.h:one\n' vkgrep -r one tree
expect 0 'a.c:one\nsub/b.h:one\n' env -C tree vkgrep -d rec one
expect 0 'one\n' vkgrep -r one a
expect 1 '' vkgrep -r six tree
expect 0 'tree/link:six\n' vkgrep -R six tree
mkdir loop && ln -s . loop/self
expect 1 '' vkgrep -R six loop
said 'loop/self: warning: recursive directory loop'
expect 0 'tree/a.c\n' vkgrep -rl --include='*.c' one tree a
expect 0 'tree/sub/b.h\n' vkgrep -rl --exclude='*.c' one tree
expect 0 'tree/a.c\n' vkgrep -rl --exclude-dir=sub one tree
expect 0 'tree/a.c\n' vkgrep -rl --exclude-from=<(printf '\n*.h \r\n') one tree
expect 1 '' vkgrep -d skip one tree
expect 1 '' vkgrep -c -D skip x /dev/zero
expect 2 'tree:0\nb:1\n' vkgrep -c six missing tree b
said 'vkgrep: missing: No such file or directory'
said 'vkgrep: tree: Is a directory'
expect 2 'b:six\n' vkgrep -s six missing b
same '-s is silent' '' "$errors"
expect 0 '' vkgrep -q six missing b
expect 2 '' bash -c 'cp b own; vkgrep six own >>own'
said 'own: input file is also the output'
expect 2 '' bash -c 'vkgrep six b >/dev/full'
said 'write error: No space left on device'
expect 0 '' bash -c 'vkgrep -q six b >&-'

# Pattern files
expect 1 '' vkgrep -f /dev/null a
expect 0 'six\n' vkgrep -v -f /dev/null b
printf '\xEF\xBB\xBFone\r\n\r\nfour\r\n' >list
expect 0 'one\nfour\n' vkgrep -f list a
expect 0 '\nfour\n' vkgrep -x -f list <<<$'\nfour\nfive'
expect 0 'one\nfour\n' vkgrep -f <(printf 'one\r\nfour' | iconv -t UTF-16) a
expect 0 'one\nfour\n' vkgrep -f <(printf 'one\r\rfour\r') a
expect 0 '5\n' vkgrep --gnu -c -f <(printf 'one\n\n') a
expect 2 '' vkgrep -f missing a
said 'vkgrep: missing: No such file or directory'
printf 'a\n[\n' >bad
expect 2 '' vkgrep -f bad a
said 'bad:2: '

# Colours
red='\e[01;31m\e[K' off='\e[m\e[K'
expect 0 "\e[35m\e[Kb$off\e[36m\e[K:$off\e[32m\e[K1$off\e[36m\e[K:${off}s${red}i${off}x\n" \
    vkgrep --color=always -Hn i b
expect 0 '\e[1ms\e[4mi\e[m\e[1mx\e[m\n' env GREP_COLORS=ne:mt=4:sl=1 vkgrep --colour=yes i b
expect 0 '\e[2msix\e[m\n' env GREP_COLORS=ne:rv:cx=2:sl=1 vkgrep --color=always -v q b
expect 0 "\e[7m\e[Ki$off\n" env GREP_COLOR=7 vkgrep --color=always -o i b
said "GREP_COLOR='7' is deprecated"
expect 0 'six\n' vkgrep --color i b

# Mistakes
refuses() {
    expect 2 '' vkgrep "${@:2}"
    said "$1"
}
refuses 'Usage: vkgrep [OPTION]... PATTERNS [FILE]...'
refuses "unrecognized option '--nonsense'" --nonsense
refuses 'conflicting matchers specified' -E -F x a
refuses 'x: invalid context length argument' -A x x a
refuses 'invalid max count' -m 1k x a
refuses 'unknown binary-files type' --binary-files=x x a
refuses 'unknown devices method' -D x x a
refuses 'ambiguous argument' -d re x a
refuses "not 'pink'" --color=pink x a
refuses "--threads takes a number from 0 to 1024, not '-1'" -j -1 x a
refuses 'only supports a single pattern' --gnu -P -e a -e b a
refuses 'quantum' --backend=quantum x a

# Standing in for GNU grep
for name in grep egrep fgrep; do ln -s "$VKGREP_BUILD/vkgrep" links/$name; done
expect 0 'one\nfour\n' links/egrep 'one|four' a
expect 1 '' links/fgrep o.e a
expect 1 '' links/grep 'a$' <<<$'a\r'
expect 2 '' links/grep --tally x a
expect 2 '' links/grep x missing
said 'links/grep: missing: No such file or directory'
for program in links/grep vkgrep; do
    expect 0 'three\n' "$program" --col=never --inv --max=1 --t o a
done
expect 0 '' bash -o pipefail -c 'seq 300000 | links/grep 1 >/dev/null'
