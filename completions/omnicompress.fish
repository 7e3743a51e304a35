# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_omnicompress_global_optspecs
    string join \n jsonl command= exit-code= input= m/mode= pipeline= profile= budget= style= intensity= max-bytes= no-fold retention= stats= explain q/quiet h/help V/version
end

function __fish_omnicompress_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_omnicompress_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_omnicompress_using_subcommand
    set -l cmd (__fish_omnicompress_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c omnicompress -n "__fish_omnicompress_needs_command" -l command -d 'The command that printed the input, as a hint' -r
complete -c omnicompress -n "__fish_omnicompress_needs_command" -l exit-code -d 'That command\'s exit status' -r
complete -c omnicompress -n "__fish_omnicompress_needs_command" -l input -d 'auto, text, payload, chat, responses, anthropic, gemini or mcp' -r -f -a "auto\t'A chat payload if it is one, otherwise text'
text\t'Command output or prose'
payload\t'A chat payload of any format'
chat\t'OpenAI Chat Completions, or an array of messages'
responses\t'OpenAI Responses'
anthropic\t'Anthropic Messages'
gemini\t'Gemini generateContent'
mcp\t'An MCP tool result'"
complete -c omnicompress -n "__fish_omnicompress_needs_command" -s m -l mode -d 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]' -r
complete -c omnicompress -n "__fish_omnicompress_needs_command" -l pipeline -d 'Engines to run in order, as ID or ID:INTENSITY' -r
complete -c omnicompress -n "__fish_omnicompress_needs_command" -l profile -d 'A pipeline named in the settings' -r
complete -c omnicompress -n "__fish_omnicompress_needs_command" -l budget -d 'Take lossy steps until the output has at most N tokens; exit 3 if it cannot' -r
complete -c omnicompress -n "__fish_omnicompress_needs_command" -l style -d 'Add an instruction that asks the model for shorter answers' -r
complete -c omnicompress -n "__fish_omnicompress_needs_command" -l intensity -d 'For filters: minimal, standard or aggressive; for prose rules: lite, full or ultra' -r
complete -c omnicompress -n "__fish_omnicompress_needs_command" -l max-bytes -d 'Cut filtered output to this size; 0 for never [default: 28000]' -r
complete -c omnicompress -n "__fish_omnicompress_needs_command" -l retention -d 'Which originals to save: cuts, failures, always or never' -r -f -a "never\t'Save nothing, and so cut nothing'
cuts\t'Save output that was cut, and failed runs that lost lines'
failures\t'Also save the output of failed commands'
always\t'Save all output'"
complete -c omnicompress -n "__fish_omnicompress_needs_command" -l stats -d 'Always print stats on stderr' -r -f -a "text\t''
json\t''"
complete -c omnicompress -n "__fish_omnicompress_needs_command" -l jsonl -d 'Read one payload per line'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -l no-fold -d 'Keep the routine lines of long logs, as far as they fit'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -l explain -d 'Say on stderr what was done to each range of lines, and by which rule'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -s q -l quiet -d 'Print no stats'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -s V -l version -d 'Print version'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "run" -d 'Run a command, filter its stdout and stderr, and exit with its status'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "show" -d 'Print a saved original'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "preview" -d 'Show what would change and why, writing nothing'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "init" -d 'Set up a coding agent to use omnicompress'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "hook" -d 'Answer a coding agent\'s hook; `init` sets this up'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "serve" -d 'Compress the requests of any SDK or agent, as a local proxy'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "mcp" -d 'Serve MCP tools on stdio, or wrap another MCP server'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "stats" -d 'Show the tokens saved so far'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "eval" -d 'Measure savings and facts kept, on cases, requests and transcripts'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "doctor" -d 'Check settings, trust, the store and hooks, and say how to fix them'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "config" -d 'Show, change, check and import settings'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "engines" -d 'List the engines with their settings'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "styles" -d 'List the output styles, or print their instruction'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "filters" -d 'List, test and trust command filters'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "rules" -d 'List and test prose rules'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "models" -d 'Download, list and remove the models of the llmlingua engine'
complete -c omnicompress -n "__fish_omnicompress_needs_command" -a "completions" -d 'Print a shell\'s completion script'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand run" -s m -l mode -d 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand run" -l pipeline -d 'Engines to run in order, as ID or ID:INTENSITY' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand run" -l profile -d 'A pipeline named in the settings' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand run" -l budget -d 'Take lossy steps until the output has at most N tokens; exit 3 if it cannot' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand run" -l style -d 'Add an instruction that asks the model for shorter answers' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand run" -l intensity -d 'For filters: minimal, standard or aggressive; for prose rules: lite, full or ultra' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand run" -l max-bytes -d 'Cut filtered output to this size; 0 for never [default: 28000]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand run" -l retention -d 'Which originals to save: cuts, failures, always or never' -r -f -a "never\t'Save nothing, and so cut nothing'
cuts\t'Save output that was cut, and failed runs that lost lines'
failures\t'Also save the output of failed commands'
always\t'Save all output'"
complete -c omnicompress -n "__fish_omnicompress_using_subcommand run" -l stats -d 'Always print stats on stderr' -r -f -a "text\t''
json\t''"
complete -c omnicompress -n "__fish_omnicompress_using_subcommand run" -l no-fold -d 'Keep the routine lines of long logs, as far as they fit'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand run" -l explain -d 'Say on stderr what was done to each range of lines, and by which rule'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand run" -s q -l quiet -d 'Print no stats'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand run" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand show" -l lines -d 'Only these lines, as A-B, A- or A, counted from 1' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand show" -l grep -d 'Only the lines that match a regular expression, with their numbers' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand show" -l list -d 'List the saved originals, newest first'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand show" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l pages -d 'Write the pages that omniglyph draws into this folder' -r -F
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l command -d 'The command that printed the input, as a hint' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l exit-code -d 'That command\'s exit status' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l input -d 'auto, text, payload, chat, responses, anthropic, gemini or mcp' -r -f -a "auto\t'A chat payload if it is one, otherwise text'
text\t'Command output or prose'
payload\t'A chat payload of any format'
chat\t'OpenAI Chat Completions, or an array of messages'
responses\t'OpenAI Responses'
anthropic\t'Anthropic Messages'
gemini\t'Gemini generateContent'
mcp\t'An MCP tool result'"
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -s m -l mode -d 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l pipeline -d 'Engines to run in order, as ID or ID:INTENSITY' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l profile -d 'A pipeline named in the settings' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l budget -d 'Take lossy steps until the output has at most N tokens; exit 3 if it cannot' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l style -d 'Add an instruction that asks the model for shorter answers' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l intensity -d 'For filters: minimal, standard or aggressive; for prose rules: lite, full or ultra' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l max-bytes -d 'Cut filtered output to this size; 0 for never [default: 28000]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l retention -d 'Which originals to save: cuts, failures, always or never' -r -f -a "never\t'Save nothing, and so cut nothing'
cuts\t'Save output that was cut, and failed runs that lost lines'
failures\t'Also save the output of failed commands'
always\t'Save all output'"
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l compare -d 'Put all modes side by side'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l no-diff -d 'Leave out the diff'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -l no-fold -d 'Keep the routine lines of long logs, as far as they fit'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand preview" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand init" -s g -l global -d 'For all your projects, in place of the current folder'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand init" -l hooks-only -d 'Never ask the model to use `omnicompress run`, even where no hook is safe'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand init" -l dry-run -d 'Show the changes, and write nothing'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand init" -l uninstall -d 'Take out what init put in'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand init" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand hook" -s m -l mode -d 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand hook" -l pipeline -d 'Engines to run in order, as ID or ID:INTENSITY' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand hook" -l profile -d 'A pipeline named in the settings' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand hook" -l intensity -d 'For filters: minimal, standard or aggressive; for prose rules: lite, full or ultra' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand hook" -l max-bytes -d 'Cut filtered output to this size; 0 for never [default: 28000]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand hook" -l retention -d 'Which originals to save: cuts, failures, always or never' -r -f -a "never\t'Save nothing, and so cut nothing'
cuts\t'Save output that was cut, and failed runs that lost lines'
failures\t'Also save the output of failed commands'
always\t'Save all output'"
complete -c omnicompress -n "__fish_omnicompress_using_subcommand hook" -l failed -d 'For the exit trap in Claude Code\'s shell: filter standard output\'s file in place' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand hook" -l budget -d 'Take lossy steps until the output has at most N tokens; exit 3 if it cannot' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand hook" -l style -d 'Add an instruction that asks the model for shorter answers' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand hook" -l no-fold -d 'Keep the routine lines of long logs, as far as they fit'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand hook" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand serve" -l listen -d 'IP:PORT, or a port on loopback; 0 for a free one [default: 127.0.0.1:20129, or a free port with CMD]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand serve" -l upstream -d 'Where requests go: all of them, or those for one service, such as anthropic, openai or gemini [default: the providers]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand serve" -s m -l mode -d 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand serve" -l pipeline -d 'Engines to run in order, as ID or ID:INTENSITY' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand serve" -l profile -d 'A pipeline named in the settings' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand serve" -l budget -d 'Take lossy steps until the output has at most N tokens; exit 3 if it cannot' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand serve" -l style -d 'Add an instruction that asks the model for shorter answers' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand serve" -l intensity -d 'For filters: minimal, standard or aggressive; for prose rules: lite, full or ultra' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand serve" -l max-bytes -d 'Cut filtered output to this size; 0 for never [default: 28000]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand serve" -l retention -d 'Which originals to save: cuts, failures, always or never' -r -f -a "never\t'Save nothing, and so cut nothing'
cuts\t'Save output that was cut, and failed runs that lost lines'
failures\t'Also save the output of failed commands'
always\t'Save all output'"
complete -c omnicompress -n "__fish_omnicompress_using_subcommand serve" -l allow-remote -d 'Allow any address and host name; every request then needs the token in OMNICOMPRESS_TOKEN'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand serve" -l no-fold -d 'Keep the routine lines of long logs, as far as they fit'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand serve" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand mcp" -s m -l mode -d 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand mcp" -l pipeline -d 'Engines to run in order, as ID or ID:INTENSITY' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand mcp" -l profile -d 'A pipeline named in the settings' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand mcp" -l budget -d 'Take lossy steps until the output has at most N tokens; exit 3 if it cannot' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand mcp" -l style -d 'Add an instruction that asks the model for shorter answers' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand mcp" -l intensity -d 'For filters: minimal, standard or aggressive; for prose rules: lite, full or ultra' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand mcp" -l max-bytes -d 'Cut filtered output to this size; 0 for never [default: 28000]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand mcp" -l retention -d 'Which originals to save: cuts, failures, always or never' -r -f -a "never\t'Save nothing, and so cut nothing'
cuts\t'Save output that was cut, and failed runs that lost lines'
failures\t'Also save the output of failed commands'
always\t'Save all output'"
complete -c omnicompress -n "__fish_omnicompress_using_subcommand mcp" -l allow-write -d 'Offer the tools that change settings'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand mcp" -l descriptions -d 'Shorten the wrapped server\'s tool descriptions too (lossy)'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand mcp" -l text-only -d 'Drop a result\'s structured copy of its text, which some clients read instead'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand mcp" -l no-fold -d 'Keep the routine lines of long logs, as far as they fit'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand mcp" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand stats" -l since -d 'Only calls since then: a span such as 24h or 7d, a date, today or all' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand stats" -l by -d 'The tables to show [default: day, command, filter, engine and profile]' -r -f -a "day\t''
command\t''
filter\t''
engine\t''
profile\t''
mode\t''
via\t''"
complete -c omnicompress -n "__fish_omnicompress_using_subcommand stats" -l top -d 'Rows in each table; 0 for all' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand stats" -l json -d 'Print JSON, with every table in full'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand stats" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand eval" -s m -l mode -d 'Modes or profiles to compare [default: your settings for cases, all for conversations]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand eval" -l baseline -d 'Exit 1 on a result worse than in this earlier --json output' -r -F
complete -c omnicompress -n "__fish_omnicompress_using_subcommand eval" -l tolerance -d 'How far tokens may exceed the baseline\'s' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand eval" -l cache-read -d 'The weight of a token read from the prompt cache' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand eval" -l cache-write -d 'The weight of a token written to it' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand eval" -l claude -d 'Replay your Claude Code transcripts'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand eval" -l codex -d 'Replay your Codex transcripts'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand eval" -l no-hints -d 'Withhold each case\'s command and exit status, as a pipe does'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand eval" -l lost -d 'List every lost fact'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand eval" -l strict -d 'Exit 1 unless every case is intact'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand eval" -l every-turn -d 'Compress every request, even where samples show that a mode leaves history alone'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand eval" -l json -d 'Print JSON, which serves as a baseline'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand eval" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand doctor" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and not __fish_seen_subcommand_from show get set unset validate import path" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and not __fish_seen_subcommand_from show get set unset validate import path" -l project -d 'Change the project\'s settings, not the global ones'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and not __fish_seen_subcommand_from show get set unset validate import path" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and not __fish_seen_subcommand_from show get set unset validate import path" -f -a "show" -d 'Show every effective value and its origin (the default)'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and not __fish_seen_subcommand_from show get set unset validate import path" -f -a "get" -d 'Print one value'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and not __fish_seen_subcommand_from show get set unset validate import path" -f -a "set" -d 'Set one value'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and not __fish_seen_subcommand_from show get set unset validate import path" -f -a "unset" -d 'Remove one value'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and not __fish_seen_subcommand_from show get set unset validate import path" -f -a "validate" -d 'Check settings files'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and not __fish_seen_subcommand_from show get set unset validate import path" -f -a "import" -d 'Take over OmniRoute\'s settings JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and not __fish_seen_subcommand_from show get set unset validate import path" -f -a "path" -d 'Print the path of the settings file'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from show" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from show" -l project -d 'Change the project\'s settings, not the global ones'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from get" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from get" -l project -d 'Change the project\'s settings, not the global ones'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from get" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from set" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from set" -l project -d 'Change the project\'s settings, not the global ones'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from set" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from unset" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from unset" -l project -d 'Change the project\'s settings, not the global ones'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from unset" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from validate" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from validate" -l project -d 'Change the project\'s settings, not the global ones'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from validate" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from import" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from import" -l project -d 'Change the project\'s settings, not the global ones'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from import" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from path" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from path" -l project -d 'Change the project\'s settings, not the global ones'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand config; and __fish_seen_subcommand_from path" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand engines" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand engines" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand styles" -l language -d 'The instruction\'s language' -r -f -a "en\t''
pt-BR\t''
es\t''
de\t''
fr\t''
it\t''
ru\t''
zh\t''
ja\t''
id\t''
vi\t''"
complete -c omnicompress -n "__fish_omnicompress_using_subcommand styles" -l json -d 'Print the list as JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand styles" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and not __fish_seen_subcommand_from list show new test trust untrust" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and not __fish_seen_subcommand_from list show new test trust untrust" -f -a "list" -d 'List every filter, with its source and trust'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and not __fish_seen_subcommand_from list show new test trust untrust" -f -a "show" -d 'Print the file that defines a filter'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and not __fish_seen_subcommand_from list show new test trust untrust" -f -a "new" -d 'Print a starting filter and test, made from sample output'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and not __fish_seen_subcommand_from list show new test trust untrust" -f -a "test" -d 'Run the filters\' inline tests'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and not __fish_seen_subcommand_from list show new test trust untrust" -f -a "trust" -d 'Show this project\'s filter and settings files, and trust them as they are now'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and not __fish_seen_subcommand_from list show new test trust untrust" -f -a "untrust" -d 'End the trust in this project\'s files'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and __fish_seen_subcommand_from list" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and __fish_seen_subcommand_from new" -l command -d 'The command that printed it [default: NAME]' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and __fish_seen_subcommand_from new" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and __fish_seen_subcommand_from test" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and __fish_seen_subcommand_from trust" -s y -l yes -d 'Do not ask for confirmation on a terminal'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and __fish_seen_subcommand_from trust" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand filters; and __fish_seen_subcommand_from untrust" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand rules; and not __fish_seen_subcommand_from list test" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand rules; and not __fish_seen_subcommand_from list test" -f -a "list" -d 'List the prose rules'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand rules; and not __fish_seen_subcommand_from list test" -f -a "test" -d 'Run the rules\' inline tests'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand rules; and __fish_seen_subcommand_from list" -l language -d 'Just this language\'s' -r
complete -c omnicompress -n "__fish_omnicompress_using_subcommand rules; and __fish_seen_subcommand_from list" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand rules; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand rules; and __fish_seen_subcommand_from test" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand models; and not __fish_seen_subcommand_from pull list remove score" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand models; and not __fish_seen_subcommand_from pull list remove score" -f -a "pull" -d 'Download a model from Hugging Face, verify it and make it ready'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand models; and not __fish_seen_subcommand_from pull list remove score" -f -a "list" -d 'List the models, and which are installed'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand models; and not __fish_seen_subcommand_from pull list remove score" -f -a "remove" -d 'Delete a model'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand models; and not __fish_seen_subcommand_from pull list remove score" -f -a "score" -d 'Print each word\'s score and the model\'s own verdict, before any protection, as JSON Lines'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand models; and __fish_seen_subcommand_from pull" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand models; and __fish_seen_subcommand_from list" -l json -d 'Print JSON'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand models; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand models; and __fish_seen_subcommand_from remove" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand models; and __fish_seen_subcommand_from score" -l jsonl -d 'Read one text per line, as a JSON string'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand models; and __fish_seen_subcommand_from score" -s h -l help -d 'Print help'
complete -c omnicompress -n "__fish_omnicompress_using_subcommand completions" -s h -l help -d 'Print help'
