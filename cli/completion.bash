# Bash completion for askbench. It reads the program's own help, and so needs no upkeep.
_askbench() {
  local word=${COMP_WORDS[COMP_CWORD]} program=${COMP_WORDS[0]} choices=
  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help | awk '/^  [a-z]/ { print $1 }')
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE '^  (-. \[ )?--[a-z-]+' | grep -oE -- '--[a-z-]+')
  elif [[ ${COMP_WORDS[1]} == list ]]; then
    choices="scenario $("$program" list | awk '/^[a-z]/ { print $3 }')"
  elif [[ ${COMP_WORDS[1]} == init || ${COMP_WORDS[1]} == leaderboard ]]; then
    choices=$("$program" list | awk '/^[a-z]/ && !seen[$1]++ { print $1 }')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _askbench askbench
