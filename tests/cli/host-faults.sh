#!/bin/bash
# Whatever the host does, a search ends with all the right output, or with a message and status 2.
# shellcheck source=lib.sh
. "$VKGREP_SOURCE/tests/cli/lib.sh"
emulated && exit 77
export VKGREP_BACKEND=cpu VKGREP_CHUNK_SIZE=5000
injected=0 runs=0
memory='[Mm]emory|needs libarchive'

seq -f 'line %g of the lög' 1000 >log
gzip -k log
zstd -q log
xz -0 -k log
bzip2 -1 -k log
iconv -f UTF-8 -t UTF-16 log >wide
tar -czf bundle.tgz log.xz wide
zip -q bundle.zip log
mkdir -p tree/a/b tree/c
for folder in tree tree/a tree/a/b tree/c; do
    head -n 20 log | tee "$folder/one" >"$folder/two"
done
seq 7 10 99 >list

# It matches in any locale: glibc cannot always tell a locale that it had no memory to load from
# one that is not installed.
pattern='7 of the l.*g$'
feed=/dev/null

# search ARGUMENT...: sets what to run, and records its output on a sound host.
search() {
    arguments=("$@")
    vkgrep "${arguments[@]}" < <(cat "$feed") >right
    same "vkgrep $* on a sound host" 0 $?
}

# shimmed FAULT N: runs the search. See tests/faults/shim.c.
shimmed() {
    timeout 60 env FAULT="$1" FAULT_AT="$2" FAULT_FILE=victim FAULT_LOG=faults \
        ASAN_OPTIONS="${ASAN_OPTIONS-}:verify_asan_link_order=0" \
        LD_PRELOAD="$VKGREP_BUILD/tests/faults/shim.so" vkgrep "${arguments[@]}" 2>errors
}

# judge NAME STATUS CAUSE: with no CAUSE (a regex for the message), only the right output will do.
judge() {
    local message verdict
    read -rd '' message <errors
    verdict="status $2: $message"
    case $2 in
    0) [[ -z $message ]] && cmp -s output right && verdict=sound ;;
    2) [[ $3 && $message =~ $3 ]] && verdict=sound ;;
    # The dynamic loader chooses its own status when it runs out of memory.
    127) [[ $3 == "$memory" && $message =~ memory|map ]] && verdict=sound ;;
    esac
    ((++runs))
    same "$1: vkgrep ${arguments[*]}" sound "$verdict"
}

# Returns false if the last run met no fault.
count_faults() {
    local lines
    mapfile lines <faults
    : >faults
    ((injected += ${#lines[@]}, ${#lines[@]} > 0))
}

# inject FAULT N CAUSE: returns false if the fault never came.
inject() {
    shimmed "$1" "$2" < <(cat "$feed") >output
    judge "$1 $2" $? "$3"
    count_faults
}

# once FAULT N CAUSE
once() {
    inject "$@"
    same "$1 was injected" 0 $?
}

# in_turn FAULT CAUSE: at the first call, then the second, until there are no more.
in_turn() {
    local call=2
    once "$1" 1 "$2"
    while inject "$1" $call "$2"; do ((++call)); done
}

# limited OPTION VALUE CAUSE: under a ulimit.
limited() {
    (ulimit "$1" "$2" && exec vkgrep "${arguments[@]}") </dev/null >output 2>errors
    judge "ulimit $1 $2" $? "$3"
    ((++injected))
}

: >faults
if sanitized; then
    echo 'skipped, since the sanitizer owns the address space: failing allocations, ulimit -v'
else
    search -j2 -n -C1 "$pattern" log log.gz log.zst log.bz2
    in_turn allocation "$memory"
    search -j1 -c "$pattern" bundle.tgz bundle.zip
    in_turn allocation "$memory"
    search -j2 -r -o -w -f list log tree
    in_turn allocation "$memory"
    search -j1 -E --tally '([0-9])\1' log
    in_turn allocation "$memory"
    search -j4 -rn "$pattern" log log.xz bundle.tgz tree
    for megabytes in 12 16 20 24 32 48 64 96 128 192; do
        limited -v $((megabytes << 10)) "$memory"
    done
    limited -v $((256 << 10)) ''
fi

search -j4 -rn "$pattern" log log.gz bundle.tgz tree
in_turn thread ''
for descriptors in 4 5 6 7 8 10 12 16; do
    limited -n $descriptors 'Too many open files'
done
limited -n 64 ''

for feed in log log.gz bundle.tgz; do
    search -j2 -n "$pattern" - log log.zst wide
    once interrupt 1 ''
    once nothing-yet 1 ''
    for size in 61 1000; do once short $size ''; done
    in_turn read 'Input/output error'
done
feed=/dev/null

search -n '' log
in_turn write 'No space left on device'
for mode in -n -c -l; do
    vkgrep $mode line log >/dev/full 2>errors
    same "$mode to a full disk" '2 No space left on device' "$? $(sed 's/.*: //' errors)"
    ((++injected, ++runs))
done

# Neither end blocks. The reader starts only once a write has found the pipe full.
seq 300000 >numbers
feed=numbers
search -n ''
shimmed nonblocking 1 < <(cat numbers) | {
    for ((tries = 0; tries < 3000; tries++)); do [[ -s faults ]] || sleep 0.01; done
    cat >output
}
judge nonblocking $? ''
count_faults
same 'the pipe filled' 0 $?
feed=/dev/null

cp log victim
expect 2 '' bash -c 'vkgrep line victim >>victim'
said 'victim: input file is also the output'
expect 2 '' bash -c 'vkgrep line <victim >>victim'
said 'input file is also the output'
expect 0 '' cmp log victim
((injected += 2, runs += 2))

# An open file keeps its contents when its name goes. Only truncation loses any.
for original in log log.gz; do
    cp $original victim
    search -j2 -n "$pattern" victim
    for change in remove: replace: truncate:truncated; do
        for ((call = 1; ; call++)); do
            cp $original victim
            echo other >replacement
            inject "${change%:*}" $call "${change#*:}" || break
        done
        same "$change was injected" 1 $((call > 1))
    done
done

echo "$injected faults injected in $runs runs"
