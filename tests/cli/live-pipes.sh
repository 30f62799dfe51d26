#!/bin/bash
# A line comes out before the next goes in. The time limits only turn a hang into a failure.
# shellcheck source=lib.sh
. "$VKGREP_SOURCE/tests/cli/lib.sh"
mkfifo in out

# start ARGUMENT...: runs vkgrep between two pipes, which stay open until stop.
start() {
    timeout 60 vkgrep "$@" <in >out &
    exec {to}>in {from}<out
}

# hear LINE
hear() {
    local line=
    IFS= read -r -t 30 -u "$from" line
    same "a line on $VKGREP_BACKEND" "$1" "$line"
}

# exchange INPUT LINE
exchange() {
    printf '%b' "$1" >&"$to"
    hear "$2"
}

# ends STATUS: vkgrep ends although its input is still open.
ends() {
    wait $!
    same "the status on $VKGREP_BACKEND" "$1" $?
    exec {to}>&- {from}<&-
}

# stop STATUS
stop() {
    exec {to}>&- {to}>/dev/null
    ends "$1"
}

for backend in $(backends); do
    export VKGREP_BACKEND=$backend
    for mode in --color=never --gnu; do
        start $mode -n B
        exchange 'B\n' 1:B
        exchange 'other\nBZh\nB unfin' 3:BZh
        exchange 'ished\n' '4:B unfinished'
        stop 0
    done

    start -m1 x
    exchange 'x\n' x
    ends 0
    start -l x
    exchange 'x\n' '(standard input)'
    ends 0
    start -q x
    echo x >&"$to"
    ends 0

    start -n x
    exchange '\xFF\xFEx\0\n\0x' 1:x
    exchange '\0y\0\n\0' 2:xy
    stop 0

    for tool in gzip zstd xz bzip2; do
        start x
        for line in x1 x2; do
            echo $line | $tool >&"$to"
            hear $line
        done
        stop 0
    done

    expect 0 'y\ny\n' timeout 60 vkgrep -m2 y < <(yes)
    expect 0 'y\n' bash -c 'yes | timeout 60 vkgrep y | head -n 1; ((PIPESTATUS[1] != 124))'
    same 'a closed output is no cause for a message' '' "$errors"
done

# What earlier files gave comes out while a named pipe still waits for its first writer.
export VKGREP_BACKEND=cpu
mkfifo named
echo x >first
start x first named
hear first:x
echo xx >named
hear named:xx
ends 0

expect 0 '' timeout 60 vkgrep -q x first /dev/zero
expect 0 'first:x\n' timeout 60 vkgrep -D skip x named first
expect 0 'x\n' bash -c 'vkgrep -h x - - <first'
