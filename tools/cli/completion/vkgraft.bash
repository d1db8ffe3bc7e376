# vkgraft itself knows what can follow. Where it offers nothing, bash offers files.
_vkgraft() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _vkgraft vkgraft
