#compdef lex local-executor
# In ~/.zshrc, after compinit: eval "$(local-executor completions zsh)"
_local-executor() {
  local -a offers
  offers=(${(f)"$(local-executor __complete ":$PREFIX" "${(@)words[2,CURRENT-1]}" 2>/dev/null)"})
  if (( $#offers )); then
    offers=(${${offers%$'\t'}/$'\t'/:})
    _describe lex offers
  else
    _files
  fi
}
if [[ $funcstack[1] == _local-executor ]]; then
  _local-executor
else
  compdef _local-executor lex local-executor
fi
