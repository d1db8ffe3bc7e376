# vkgraft itself knows what can follow. Where it offers nothing, fish offers files.
function __vkgraft_offers
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l current (commandline --current-token --cut-at-cursor)
    vkgraft complete $words[2..] "$current" 2>/dev/null
end
complete --command vkgraft --no-files --condition 'count (__vkgraft_offers) >/dev/null' --arguments '(__vkgraft_offers)'
