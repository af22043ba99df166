# shellcheck shell=bash
# Completes labelmesh's commands and options, as its help lists them. Everything else is a file name.
_labelmesh() {
  local program=$1 word=$2 choices
  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$program" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p')"
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z-]+' | sort -u)
  else
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _labelmesh labelmesh
