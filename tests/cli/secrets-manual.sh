#!/bin/bash
# The man page and the completions name the options that --help does, and every example is true.
# shellcheck source=secrets-lib.sh
. "$VKGREP_SOURCE/tests/cli/secrets-lib.sh"
# shellcheck source=manual.sh
. "$VKGREP_SOURCE/tests/cli/manual.sh"

check_options vkgrep-secrets
expect 0 'sarif\n' completed vkgrep-secrets --format = s
check_manual_examples vkgrep-secrets

folder page
# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^`\{3\}toml/,/^`\{3\}$/{/^`/!p}' "$VKGREP_SOURCE/docs/secrets.md" >.vkgrep.toml
mkdir -p tests/fixtures && echo "acme_$(noise 1 32 | tr '[:upper:]' '[:lower:]')" | tee key >tests/fixtures/key
expect 1 'key:1\n' places
same 'the page disables a real rule' 'vkgrep-secrets: 1 finding in 3 files' "${errors-}"
