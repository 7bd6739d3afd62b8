# Bash completion for rffbench. Commands, options and names come from the program, so they are never out of date.
# shellcheck shell=bash

# The names in the first table of a listing.
_rffbench_names() {
  "$1" list "$2" 2>/dev/null | sed -n '/^$/q; s/^  \([^ ]\+\) .*/\1/p'
}

# Prints the words that may follow; nothing leaves it to file names.
_rffbench_words() {
  local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]}
  if ((COMP_CWORD == 1)); then
    echo --help --version
    "$program" --help 2>/dev/null | sed -n 's/^  \([a-z]\+\) .*/\1/p'
  elif [[ $current == -* ]]; then
    "$program" "$command" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]\+\).*/\2/p'
  else
    case $previous in
      --kernel) _rffbench_names "$program" kernels ;;
      --learner) echo ridge logistic ;;
      --baseline | --variants) _rffbench_names "$program" variants ;;
      "$command")
        case $command in
          list) echo variants kernels metrics datasets ;;
          verify) _rffbench_names "$program" variants ;;
          fetch) _rffbench_names "$program" datasets ;;
        esac
        ;;
    esac
  fi
}

_rffbench() {
  mapfile -t COMPREPLY < <(compgen -W "$(_rffbench_words "${1/#\~\//$HOME/}" "$2" "$3")" -- "$2")
}

complete -o default -F _rffbench rffbench
