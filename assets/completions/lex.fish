# In ~/.config/fish/config.fish: local-executor completions fish | source
function __local_executor_complete
    set -l word (commandline --current-token --cut-at-cursor)
    set -l earlier (commandline --current-process --cut-at-cursor -o)
    set -e earlier[1]
    set -l offers (local-executor __complete ":$word" $earlier 2>/dev/null)
    if set -q offers[1]
        printf '%s\n' $offers
    else
        __fish_complete_path "$word"
    end
end
for program in lex local-executor
    complete --command $program --no-files --arguments '(__local_executor_complete)'
end
