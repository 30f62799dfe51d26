#!/bin/bash
# The benchmarks' own tools: the inputs are as described, and a wrong output cannot pass.
source "$VKGREP_SOURCE/tests/cli/lib.sh"
bench=$VKGREP_SOURCE/tests/bench
PATH=$VKGREP_BUILD/tests/bench:$PATH
export ASAN_OPTIONS=detect_leaks=0 # The generator keeps everything until it exits.
printf '%s\n' {a..z}{a..z}{a..z}{ed,e} >words
sources=(words "$bench/samples.txt")

generate log 5000000 "${sources[@]}" >text
same 'an exact size' 5000000 "$(wc -c <text)"
same 'numbers are redrawn' '' "$(head -n 5000 text | sort | uniq -d)"
shapes() { sed -E 's/[0-9]+/0/g' | sort -u; }
same 'only numbers change' "$(shapes <"${sources[1]}")" "$(head -n 5000 text | shapes)"
for kind in words rare-words; do
    generate "$kind" 10000 "${sources[@]}" >list
    same "distinct $kind" 10000 "$(sort -u list | wc -l)"
done
same 'rare words are rare' 1 $(($(grep -c -F -f list text) * 100 < $(wc -l <text)))
for kind in prose cyrillic cjk; do
    generate "$kind" 100000 "${sources[@]}" >text
    expect 0 '' iconv -f UTF-8 -t UTF-16 -o /dev/null text
done

generate log-steady 5000000 "${sources[@]}" >text
same 'one member holds every copy' "$(cat text text text | cksum)" "$(compress 3 text | gzip -d | cksum)"

outcome() { measure "$@" | cut -d ' ' -f 4-; }
same 'any order' "$(outcome -u -- seq 100000)" "$(outcome -u -- seq 100000 -1 1)"
same 'order counts' 2 "$({ outcome -- seq 9 && outcome -- seq 9 -1 1; } | uniq | wc -l)"
same 'a slow pipeline is cut off' cut "$(outcome -l 0.1 -- sh -c 'sleep 100 | cat' | cut -d ' ' -f 1)"

# Stand-ins that print a given count.
mkdir fakes
make_fakes() {
    for name in vkgrep:"$1" rg:"$2" ugrep:"$2" gnugrep:"$2"; do
        printf '#!/bin/sh\n%s\n' "${name#*:}" >"fakes/${name%%:*}"
    done
    chmod +x fakes/*
}
run_with() {
    make_fakes "$1" "$2"
    PATH=$PWD/fakes:$PATH "$bench/run" --size 4K --repeat 0 --dictionary words --backends 'auto cpu' \
        "${3-literal-common}" | awk -F ' *[|] *' '/^[|] [a-z]/ { print $12 }'
}
expect 0 'same\n' run_with 'echo 1' 'echo 1'
expect 1 '**differs from rg ugrep grep**\n' run_with 'echo 1' 'echo 2'
expect 0 'back ends agree\n' run_with 'exit 1' 'echo broken >&2; exit 1'
expect 1 '**vkgrep-cpu failed**\n' run_with 'echo 1; exit 2' 'echo 1'
for cell in literal-common fuzzy-list events-plain-with; do
    expect 1 '**vkgrep-cpu differs**\n' run_with 'printenv VKGREP_BACKEND' 'echo auto' $cell
done

sweep_with() {
    make_fakes "$@"
    PATH=$PWD/fakes:$PATH python3 -B "$bench/sweep/sweep.py" --size 200000 --dictionary words \
        --code "$VKGREP_SOURCE/src" --cases 4 2>/dev/null | sed -n '$s/.*x, //p'
}
if command -v python3 >/dev/null; then
    same 'the sweep counts failures' 4 "$(sweep_with 'exit 2' 'echo 1' | cut -d ' ' -f 1)"
    same 'the sweep compares output' '0 failed. A peer gave the same output in 0' \
        "$(sweep_with 'seq 2' 'echo 1' | cut -d , -f 1)"
fi
