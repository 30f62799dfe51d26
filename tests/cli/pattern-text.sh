#!/bin/bash
# Patterns that once missed in silence: the UTF-8 mark, locales, classes and PCRE2's shortcuts.
# shellcheck source=lib.sh
. "$VKGREP_SOURCE/tests/cli/lib.sh"

mark=$'\xEF\xBB\xBF'
printf '%s\n' "${mark}id,name" "x${mark}id,name" 'id,name' "$mark$mark" >marked
for backend in $(backends); do
    export VKGREP_BACKEND=$backend
    for LC_ALL in C C.UTF-8; do
        for pattern in '-G ^id' '-xF id,name' '-xW id,*' '-P ^id(?=,)' '-E ^..,' '-E ^(i)d,\w+\1?' '--code ^[^,]{2},'; do
            expect 0 "1:${mark}id,name\n3:id,name\n" vkgrep -n "${pattern%% *}" "${pattern#* }" marked
        done
        expect 0 "4:$mark$mark\n" vkgrep -n '^$' marked
        expect 0 '1\n' vkgrep -c "^${mark}id" marked
        expect 0 '3\n' vkgrep -cF "$mark" marked
        expect 0 '3\n' vkgrep -c -e "^$mark$mark" -e '^id' marked
        expect 0 '1\n' vkgrep -c '^id' --not "$mark" marked
        expect 0 '3:id\n23:id\n' vkgrep -ob '^.d' marked
        expect 0 '2\ti\n1\tx\n' vkgrep --tally '^.' marked
        expect 0 '1\n' vkgrep --gnu -c '^id' marked
        expect 0 '1\n' vkgrep -Uc '^id' marked
    done
    expect 0 '2\n' vkgrep -cP '^\x{FEFF}' marked
    expect 0 '2\n' env LC_ALL=C vkgrep -cP '^\xEF\xBB\xBF' marked
    expect 0 "> ${mark}a\n" vkgrep --replace '> $0' "^$mark" <<<"${mark}a"
    expect 0 'xolour\ncolor\n' vkgrep --fuzzy=1 -Eo 'colou?r' < <(printf 'xolour\ncooler\na color b\n')
    for count in 9 200; do
        expect 0 '2\n' vkgrep --fuzzy=1 -cFf <(seq -f bank%g.test $count) < <(printf 'rank1.test\nbnk2.test\nrnk3.test\n')
    done
done
unset VKGREP_BACKEND

# Containers set no locale, or one that they lack.
bare=(env -u LC_ALL -u LC_CTYPE -u LANG)
expect 0 'CAFÉ\n' "${bare[@]}" vkgrep -i café <<<CAFÉ
expect 0 'CAFÉ\n' "${bare[@]}" LANG=xx_XX.UTF-8 vkgrep -i café <<<CAFÉ
expect 1 '' "${bare[@]}" LANG=C vkgrep -i café <<<CAFÉ
expect 1 '' "${bare[@]}" vkgrep --gnu -i café <<<CAFÉ

expect 0 'a é1\n' vkgrep -Ex '[\s\S]+' <<<'a é1'
expect 0 'aé\n' vkgrep -Eo '[^\W\d]+' <<<'1aé-'
expect 0 'a1\n' vkgrep -Eo '[\D1]+' <<<'2a12'
expect 0 'run\n' vkgrep -Eo '[^\r\n]+' <<<$'run\r'
expect 0 'D\n' vkgrep --gnu -Eo '[\D]' <<<'aD'

expect 1 '' vkgrep -P '^[\0\d]$' <<<+
expect 0 '\t7\n' vkgrep -Po '[\x9\d]+' <<<$'a\t7'
expect 0 'a\n' vkgrep -Po '[\x9\D]' <<<1a
while read -r pattern line match; do
    expect 0 "$match\n" vkgrep -oP "$pattern" <<<"$line"
done <<'END'
(?=a)b?a a a
(?i)(?=A)b?a a a
(?:a\w\w|)A*+\w aba a\nb\na
(?:a(?:\w|)|){2}a+?.+ bcabaa abaa
.(?>\w+?)b aacccb ccb
END

expect 0 'a;\r\n' vkgrep --replace ';' '$' <<<$'a\r'

# The rest needs locales, which are built here from libc's sources.
export LOCPATH=$scratch
if localedef -f UTF-8 -i en_US "$scratch/en_US.UTF-8" 2>/dev/null; then
    expect 0 'b\né\n' env LC_ALL=en_US.UTF-8 vkgrep --gnu -o '[a-z]' <<<'bé1я'
    expect 0 '1\nя\n' env LC_ALL=en_US.UTF-8 vkgrep --gnu -o '[^a-z]' <<<'bé1я'
    expect 0 'b\n' env LC_ALL=en_US.UTF-8 vkgrep -o '[a-z]' <<<'bé1я'
    expect 2 '' env LC_ALL=en_US.UTF-8 vkgrep --gnu '[z-a]' </dev/null
fi
for encoding in EUC-JP GBK SHIFT_JIS; do
    localedef -f "$encoding" -i POSIX "$scratch/xx.$encoding" >/dev/null 2>&1
    [[ $(LC_ALL=xx.$encoding locale charmap 2>/dev/null) == "$encoding" ]] 2>/dev/null || continue
    expect 2 '' env LC_ALL="xx.$encoding" vkgrep $'\xA2\xA4' <<<$'\xA4\xA2\xA4\xA2'
    said "--encoding=$encoding"
    expect 2 '' env LC_ALL="xx.$encoding" vkgrep '^.$' <<<$'\xA4\xA2'
    if [[ $encoding == EUC-JP ]]; then
        expect 0 '1\n' env LC_ALL="xx.$encoding" vkgrep -c 'A[0-9]' <<<$'\xA4\xA2A1'
    else
        expect 2 '' env LC_ALL="xx.$encoding" vkgrep A <<<$'\x83A'
    fi
done
