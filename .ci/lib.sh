# shellcheck shell=bash
# What the scripts in this folder share. They run at the top of the source tree.
passed=0 failed=0
failed_stages=()

# stage NAME COMMAND...
stage() {
    local name=$1 start=$SECONDS
    shift
    echo "== $name"
    if "$@"; then
        ((++passed))
    else
        ((++failed))
        failed_stages+=("$name")
    fi
    echo "== $name took $((SECONDS - start)) s"
}

finish() {
    ((${#failed_stages[@]} == 0)) || printf 'FAILED: %s\n' "${failed_stages[@]}"
    echo "$passed passed, $failed failed"
    exit $((failed > 0))
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
    local states
    states=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>&1 | sort -u) || true
    [[ $states == installed ]] && return
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=120 "$@" >/dev/null
}

# configure_in FOLDER OPTION...
configure_in() {
    local source=$PWD
    mkdir -p "$1" && (cd "$1" && "$source/configure" --quiet "${@:2}")
}
