# Both hooks need vkgrep-secrets on the PATH.
- id: vkgrep-secrets
  name: vkgrep-secrets
  description: Find secrets in the files of a commit, or with --all-files in every tracked file.
  entry: vkgrep-secrets
  # If you set args, end them with "--", so that no file name is taken for an option.
  args: ["--"]
  language: system
  require_serial: true

- id: vkgrep-secrets-staged
  name: vkgrep-secrets --staged
  description: Find only the secrets that a commit adds.
  entry: vkgrep-secrets --staged
  language: system
  pass_filenames: false
  always_run: true
