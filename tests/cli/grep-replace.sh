#!/bin/bash
# --replace, --passthru and --sort=key.
# shellcheck disable=SC2016 source=lib.sh
. "$VKGREP_SOURCE/tests/cli/lib.sh"
printf 'GET /b 200\nnoise\nGET /a 404\nGET /b 200 and GET /c 500\n' >log
cp log before
request='GET (\S+) (?P<status>\d+)'

for backend in $(backends); do
    for size in 1 1000; do
        export VKGREP_BACKEND=$backend VKGREP_CHUNK_SIZE=$size
        expect 0 '200 /b$\n404 /a$\n200 /b$ and 500 /c$\n' vkgrep --code --replace '${status} $1$$' "$request" log
        expect 0 '2\t/b 200\n1\t/a 404\n1\t/c 500\n' vkgrep -P --tally --replace '$1 $2' "$request" log
        expect 0 '1\t/a\n2\t/b\n1\t/c\n' vkgrep --tally --sort=key '/.' log
        expect 0 '1-GET /b 200\n2-noise\n3:GET /a <404>\n4-GET /b 200 and GET /c 500\n' \
            vkgrep -n --passthru --replace '<$0>' 404 log
        expect 1 "$(<log)\n" vkgrep --passthru nonesuch log
        expect 0 'from [EMAIL] to [EMAIL].\nbye\n' vkgrep --preset email --replace '[EMAIL]' --passthru \
            <<<$'from ann@example.test to bob@example.test.\nbye'
    done
done
unset VKGREP_BACKEND VKGREP_CHUNK_SIZE
expect 0 '' cmp log before

expect 0 '1\t/a\n2\t/b\n' vkgrep --tally=2 --sort=key '/.' log
expect 0 'ba\n' vkgrep --replace '$2$1' '\(a\)\(b\)' <<<ab
expect 0 '<ab>\n' vkgrep -E --replace '<$1>' '(a|ab)' <<<ab
expect 0 'a- -b\n' vkgrep -E --replace '$1-$2' -e '(a)' -e '(b)' <<<'a b'
expect 0 '$ $- ${ ${1 ax\n' vkgrep -E --replace '$ $- ${ ${1 ${1}x' '(a)' <<<a
expect 0 '<>\n' vkgrep -E --replace '<$1x$2>' '(a)' <<<a
said "no pattern has the group '1x'"
expect 0 '> a\n> \n' vkgrep --replace '> ' '^' <<<$'a\n'
expect 0 'a;\r\n' vkgrep --replace ';' '$' <<<$'a\r'
expect 0 '\xEF\xBB\xBFXb\n' vkgrep --replace X '^a' <<<$'\xEF\xBB\xBFab'
expect 0 'X\0c\0' vkgrep -z --passthru --replace X 'a.b' < <(printf 'a\nb\0c')
expect 0 '\n\n' vkgrep -o --replace '' a <<<aba
expect 0 '1:1:XYbXY\n1:4:XYbXY\n' vkgrep -h --vimgrep --replace XY a <<<aba
expect 0 'a\e[01;31m\e[KXY\e[m\e[Kc\n' env GREP_COLORS= vkgrep --color=always --replace XY b <<<abc
expect 0 'a\\x1b\n' env NO_COLOR=1 script -qec "stty -opost; echo ab | vkgrep --replace \$'\\e' b" /dev/null </dev/null
expect 0 '["b","<b>"]\n' jq -c '.data.submatches[]? | [.match.text, .replacement.text]' \
    <(vkgrep --json --replace '<$0>' b <<<abc)
expect 0 '300001\n' wc -c < <(head -c 100000 /dev/zero | tr '\0' a | vkgrep --replace '<$0>' a)

# No part of a match survives, whichever other match overlaps it.
expect 0 '<X>\n' vkgrep --passthru --replace X -e abc -e bcd -e de <<<'<abcde>'
expect 0 '<X>\n' vkgrep --passthru --replace X aba <<<'<ababa>'
for syntax in -E -P --code; do
    redact=(vkgrep "$syntax" --passthru --replace X)
    expect 0 '<X>\n' "${redact[@]}" aba <<<'<ababa>'
    expect 0 '<X>\n' "${redact[@]}" 'x(a|ab)' <<<'<xab>'
    expect 0 'X X:1\n' "${redact[@]}" '[0-9]{4}' <<<'123456 1234:1'
    [[ $syntax == --code ]] || expect 0 '<X>\n' "${redact[@]}" '(a)b\1|é' <<<'<ababa>'
    expect 0 '<X>\n' "${redact[@]}" --multiline 'a\nb\na' <<<$'<a\nb\na\nb\na>'
    expect 0 '<X>\n' "${redact[@]}" --multiline 'a\nb|b\nc' <<<$'<a\nb\nc>'
    expect 0 '<X>\n' "${redact[@]}" --multiline 'a\nb|a\nb\w' <<<$'<a\nbc>'
done
for syntax in -P --code; do
    redact=(vkgrep "$syntax" --passthru --replace X)
    expect 0 'X-X\n' "${redact[@]}" 'a.*?b|c' <<<'a1b-a2b'
    expect 0 '<X>\n' "${redact[@]}" 'a.+?a' <<<'<a1a2a>'
    expect 0 'X\n' "${redact[@]}" 'a+?b' < <(head -c 100000 /dev/zero | tr '\0' a; echo bb)
done
expect 0 '<X>\n' vkgrep -P --passthru --replace X '(?<!x)aba' <<<'<ababa>'
expect 0 '<X>\n' vkgrep --code -F --passthru --replace X aba <<<'<ababa>'
expect 0 'a X b\n' vkgrep --fuzzy=1 --passthru --replace X secret <<<'a secret b'
expect 0 'a X b\n' vkgrep --fuzzy=1 --passthru --replace X -e secret -e retired <<<'a sexretixed b'
# A long list is searched in another way, with the same spans.
for count in 1 200; do
    seq -f %08g $count >unmatched
    expect 0 'see X now\n' vkgrep --fuzzy=1 --passthru --replace X -Ff unmatched -e example.test \
        -e example.test.db1 <<<'see example.test.db7 now'
    expect 0 'a <timeout>\n' vkgrep --fuzzy=2 --replace '<$0>' -Ff unmatched -e timeout -e zz <<<'a timeout'
done
# No line is printed unredacted, whatever kept it from being selected.
for option in -m1 --and=keep --not=keep '-v --and=keep'; do
    for pattern in --preset=email '-E \w+@[a-z.]+' '-P \w+@(?!x)[a-z.]+'; do
        # shellcheck disable=SC2086
        VKGREP_CHUNK_SIZE=20 expect 0 'X 1\nnone\nX keep\nX 3\n' vkgrep --passthru --replace X $option $pattern \
            <<<$'a@b.org 1\nnone\nc@d.org keep\ne@f.org 3'
    done
done
expect 0 'X\nX\n' vkgrep --preset email --replace X -m1 -A1 <<<$'a@b.org\nc@d.org'
expect 0 'XX\n' vkgrep --passthru --replace X -e ab -e cd <<<abcd
expect 0 'X\n' vkgrep --code --passthru --replace X 'a|ab' <<<ab
expect 0 'at X\n' vkgrep --replace X --preset email -e 'user=\w*' <<<'at user=ann.lee@example.test'
expect 0 'Xd\n' vkgrep --replace X -e abc -e bcd <<<abcd

expect 0 '1:a\n2-b\n3-a\n' vkgrep --passthru -n -m1 a <<<$'a\nb\na'
expect 0 'a\nb\n' vkgrep --passthru -o a <<<$'ax\nb'
expect 1 'a\n' vkgrep --passthru --replace X -f /dev/null <<<a
expect 1 'a\n' vkgrep --passthru -v '' <<<a
expect 0 'a\n' vkgrep --passthru -A0 a <<<$'a\nb'
expect 0 'a\nb\n' vkgrep -A0 --passthru a <<<$'a\nb'
expect 2 'X\n' vkgrep --passthru --replace X a < <(printf 'a\nb\0\nc\n')
said 'binary data is not passed through'
