#!/bin/bash
# In a random history of edits, renames, branches and merges, each secret is reported exactly once:
# when it is staged, in the range of its commit, and by that commit in the whole history.
# shellcheck source=secrets-lib.sh
. "$VKGREP_SOURCE/tests/cli/secrets-lib.sh"
RANDOM=${SEED:-1}

reported() {
    vkgrep-secrets --format=json --reveal "$@" | jq -r '.[] | "\(.secret) \(.commit // "")"' | sort
}

add_file() {
    seq -f "line %g of file $1" 40 >"file$1"
}

repository random
mkdir sub && echo '* merge=union' >.git/info/attributes
add_file -main-0 && commit start && git branch side && git branch other
branches=(main side other) all=''
for ((step = 1; step <= 60; step++)); do
    here=${branches[RANDOM % 3]}
    git checkout -q "$here"
    branch=${branches[RANDOM % 3]}
    if ((RANDOM % 3 == 0)); then
        git merge -q --no-ff --no-commit "$branch" >/dev/null 2>&1 || git reset -q --hard
    fi
    files=(file*)
    file=${files[RANDOM % ${#files[@]}]}
    case $((RANDOM % 4)) in
    0) add_file "-$here-$step" ;;
    1) # Only its own branch renames a file, or merges would conflict for ever.
        [[ $file != *"$here"* ]] || { git mv "$file" "file-$here-$step" && file=file-$here-$step; } ;;
    *) sed -i "$((RANDOM % 40 + 1))i edit $step" "$file" ;;
    esac
    secret=''
    ((RANDOM % 3)) || { secret=$(token $step) && sed -i "$((RANDOM % 40 + 1))i $secret" "$file"; }

    git add -A
    same "step $step, staged" "${secret:+$secret }" "$(reported --staged 2>/dev/null)"
    commit "step $step"
    line=${secret:+$secret $(git rev-parse HEAD)}
    all+=${line:+$line$'\n'}
    same "step $step, range" "$line" "$(cd sub && reported --history='HEAD^!' 2>/dev/null)"
done
same 'the whole history' "$(printf %s "$all" | sort)" "$(cd sub && reported --history 2>/dev/null)"
same 'there were merges' 1 $(($(git rev-list --all --merges --count) > 4))
