
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'omnicompress' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'omnicompress'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'omnicompress' {
            [CompletionResult]::new('--command', '--command', [CompletionResultType]::ParameterName, 'The command that printed the input, as a hint')
            [CompletionResult]::new('--exit-code', '--exit-code', [CompletionResultType]::ParameterName, 'That command''s exit status')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'auto, text, payload, chat, responses, anthropic, gemini or mcp')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--mode', '--mode', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--pipeline', '--pipeline', [CompletionResultType]::ParameterName, 'Engines to run in order, as ID or ID:INTENSITY')
            [CompletionResult]::new('--profile', '--profile', [CompletionResultType]::ParameterName, 'A pipeline named in the settings')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Take lossy steps until the output has at most N tokens; exit 3 if it cannot')
            [CompletionResult]::new('--style', '--style', [CompletionResultType]::ParameterName, 'Add an instruction that asks the model for shorter answers')
            [CompletionResult]::new('--intensity', '--intensity', [CompletionResultType]::ParameterName, 'For filters: minimal, standard or aggressive; for prose rules: lite, full or ultra')
            [CompletionResult]::new('--max-bytes', '--max-bytes', [CompletionResultType]::ParameterName, 'Cut filtered output to this size; 0 for never [default: 28000]')
            [CompletionResult]::new('--retention', '--retention', [CompletionResultType]::ParameterName, 'Which originals to save: cuts, failures, always or never')
            [CompletionResult]::new('--stats', '--stats', [CompletionResultType]::ParameterName, 'Always print stats on stderr')
            [CompletionResult]::new('--jsonl', '--jsonl', [CompletionResultType]::ParameterName, 'Read one payload per line')
            [CompletionResult]::new('--no-fold', '--no-fold', [CompletionResultType]::ParameterName, 'Keep the routine lines of long logs, as far as they fit')
            [CompletionResult]::new('--explain', '--explain', [CompletionResultType]::ParameterName, 'Say on stderr what was done to each range of lines, and by which rule')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print no stats')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print no stats')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('run', 'run', [CompletionResultType]::ParameterValue, 'Run a command, filter its stdout and stderr, and exit with its status')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print a saved original')
            [CompletionResult]::new('preview', 'preview', [CompletionResultType]::ParameterValue, 'Show what would change and why, writing nothing')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Set up a coding agent to use omnicompress')
            [CompletionResult]::new('hook', 'hook', [CompletionResultType]::ParameterValue, 'Answer a coding agent''s hook; `init` sets this up')
            [CompletionResult]::new('serve', 'serve', [CompletionResultType]::ParameterValue, 'Compress the requests of any SDK or agent, as a local proxy')
            [CompletionResult]::new('mcp', 'mcp', [CompletionResultType]::ParameterValue, 'Serve MCP tools on stdio, or wrap another MCP server')
            [CompletionResult]::new('stats', 'stats', [CompletionResultType]::ParameterValue, 'Show the tokens saved so far')
            [CompletionResult]::new('eval', 'eval', [CompletionResultType]::ParameterValue, 'Measure savings and facts kept, on cases, requests and transcripts')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Check settings, trust, the store and hooks, and say how to fix them')
            [CompletionResult]::new('config', 'config', [CompletionResultType]::ParameterValue, 'Show, change, check and import settings')
            [CompletionResult]::new('engines', 'engines', [CompletionResultType]::ParameterValue, 'List the engines with their settings')
            [CompletionResult]::new('styles', 'styles', [CompletionResultType]::ParameterValue, 'List the output styles, or print their instruction')
            [CompletionResult]::new('filters', 'filters', [CompletionResultType]::ParameterValue, 'List, test and trust command filters')
            [CompletionResult]::new('rules', 'rules', [CompletionResultType]::ParameterValue, 'List and test prose rules')
            [CompletionResult]::new('models', 'models', [CompletionResultType]::ParameterValue, 'Download, list and remove the models of the llmlingua engine')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            break
        }
        'omnicompress;run' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--mode', '--mode', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--pipeline', '--pipeline', [CompletionResultType]::ParameterName, 'Engines to run in order, as ID or ID:INTENSITY')
            [CompletionResult]::new('--profile', '--profile', [CompletionResultType]::ParameterName, 'A pipeline named in the settings')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Take lossy steps until the output has at most N tokens; exit 3 if it cannot')
            [CompletionResult]::new('--style', '--style', [CompletionResultType]::ParameterName, 'Add an instruction that asks the model for shorter answers')
            [CompletionResult]::new('--intensity', '--intensity', [CompletionResultType]::ParameterName, 'For filters: minimal, standard or aggressive; for prose rules: lite, full or ultra')
            [CompletionResult]::new('--max-bytes', '--max-bytes', [CompletionResultType]::ParameterName, 'Cut filtered output to this size; 0 for never [default: 28000]')
            [CompletionResult]::new('--retention', '--retention', [CompletionResultType]::ParameterName, 'Which originals to save: cuts, failures, always or never')
            [CompletionResult]::new('--stats', '--stats', [CompletionResultType]::ParameterName, 'Always print stats on stderr')
            [CompletionResult]::new('--no-fold', '--no-fold', [CompletionResultType]::ParameterName, 'Keep the routine lines of long logs, as far as they fit')
            [CompletionResult]::new('--explain', '--explain', [CompletionResultType]::ParameterName, 'Say on stderr what was done to each range of lines, and by which rule')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print no stats')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print no stats')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;show' {
            [CompletionResult]::new('--lines', '--lines', [CompletionResultType]::ParameterName, 'Only these lines, as A-B, A- or A, counted from 1')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only the lines that match a regular expression, with their numbers')
            [CompletionResult]::new('--list', '--list', [CompletionResultType]::ParameterName, 'List the saved originals, newest first')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;preview' {
            [CompletionResult]::new('--pages', '--pages', [CompletionResultType]::ParameterName, 'Write the pages that omniglyph draws into this folder')
            [CompletionResult]::new('--command', '--command', [CompletionResultType]::ParameterName, 'The command that printed the input, as a hint')
            [CompletionResult]::new('--exit-code', '--exit-code', [CompletionResultType]::ParameterName, 'That command''s exit status')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'auto, text, payload, chat, responses, anthropic, gemini or mcp')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--mode', '--mode', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--pipeline', '--pipeline', [CompletionResultType]::ParameterName, 'Engines to run in order, as ID or ID:INTENSITY')
            [CompletionResult]::new('--profile', '--profile', [CompletionResultType]::ParameterName, 'A pipeline named in the settings')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Take lossy steps until the output has at most N tokens; exit 3 if it cannot')
            [CompletionResult]::new('--style', '--style', [CompletionResultType]::ParameterName, 'Add an instruction that asks the model for shorter answers')
            [CompletionResult]::new('--intensity', '--intensity', [CompletionResultType]::ParameterName, 'For filters: minimal, standard or aggressive; for prose rules: lite, full or ultra')
            [CompletionResult]::new('--max-bytes', '--max-bytes', [CompletionResultType]::ParameterName, 'Cut filtered output to this size; 0 for never [default: 28000]')
            [CompletionResult]::new('--retention', '--retention', [CompletionResultType]::ParameterName, 'Which originals to save: cuts, failures, always or never')
            [CompletionResult]::new('--compare', '--compare', [CompletionResultType]::ParameterName, 'Put all modes side by side')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('--no-diff', '--no-diff', [CompletionResultType]::ParameterName, 'Leave out the diff')
            [CompletionResult]::new('--no-fold', '--no-fold', [CompletionResultType]::ParameterName, 'Keep the routine lines of long logs, as far as they fit')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;init' {
            [CompletionResult]::new('-g', '-g', [CompletionResultType]::ParameterName, 'For all your projects, in place of the current folder')
            [CompletionResult]::new('--global', '--global', [CompletionResultType]::ParameterName, 'For all your projects, in place of the current folder')
            [CompletionResult]::new('--hooks-only', '--hooks-only', [CompletionResultType]::ParameterName, 'Never ask the model to use `omnicompress run`, even where no hook is safe')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Show the changes, and write nothing')
            [CompletionResult]::new('--uninstall', '--uninstall', [CompletionResultType]::ParameterName, 'Take out what init put in')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;hook' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--mode', '--mode', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--pipeline', '--pipeline', [CompletionResultType]::ParameterName, 'Engines to run in order, as ID or ID:INTENSITY')
            [CompletionResult]::new('--profile', '--profile', [CompletionResultType]::ParameterName, 'A pipeline named in the settings')
            [CompletionResult]::new('--intensity', '--intensity', [CompletionResultType]::ParameterName, 'For filters: minimal, standard or aggressive; for prose rules: lite, full or ultra')
            [CompletionResult]::new('--max-bytes', '--max-bytes', [CompletionResultType]::ParameterName, 'Cut filtered output to this size; 0 for never [default: 28000]')
            [CompletionResult]::new('--retention', '--retention', [CompletionResultType]::ParameterName, 'Which originals to save: cuts, failures, always or never')
            [CompletionResult]::new('--failed', '--failed', [CompletionResultType]::ParameterName, 'For the exit trap in Claude Code''s shell: filter standard output''s file in place')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Take lossy steps until the output has at most N tokens; exit 3 if it cannot')
            [CompletionResult]::new('--style', '--style', [CompletionResultType]::ParameterName, 'Add an instruction that asks the model for shorter answers')
            [CompletionResult]::new('--no-fold', '--no-fold', [CompletionResultType]::ParameterName, 'Keep the routine lines of long logs, as far as they fit')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;serve' {
            [CompletionResult]::new('--listen', '--listen', [CompletionResultType]::ParameterName, 'IP:PORT, or a port on loopback; 0 for a free one [default: 127.0.0.1:20129, or a free port with CMD]')
            [CompletionResult]::new('--upstream', '--upstream', [CompletionResultType]::ParameterName, 'Where requests go: all of them, or those for one service, such as anthropic, openai or gemini [default: the providers]')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--mode', '--mode', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--pipeline', '--pipeline', [CompletionResultType]::ParameterName, 'Engines to run in order, as ID or ID:INTENSITY')
            [CompletionResult]::new('--profile', '--profile', [CompletionResultType]::ParameterName, 'A pipeline named in the settings')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Take lossy steps until the output has at most N tokens; exit 3 if it cannot')
            [CompletionResult]::new('--style', '--style', [CompletionResultType]::ParameterName, 'Add an instruction that asks the model for shorter answers')
            [CompletionResult]::new('--intensity', '--intensity', [CompletionResultType]::ParameterName, 'For filters: minimal, standard or aggressive; for prose rules: lite, full or ultra')
            [CompletionResult]::new('--max-bytes', '--max-bytes', [CompletionResultType]::ParameterName, 'Cut filtered output to this size; 0 for never [default: 28000]')
            [CompletionResult]::new('--retention', '--retention', [CompletionResultType]::ParameterName, 'Which originals to save: cuts, failures, always or never')
            [CompletionResult]::new('--allow-remote', '--allow-remote', [CompletionResultType]::ParameterName, 'Allow any address and host name; every request then needs the token in OMNICOMPRESS_TOKEN')
            [CompletionResult]::new('--no-fold', '--no-fold', [CompletionResultType]::ParameterName, 'Keep the routine lines of long logs, as far as they fit')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;mcp' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--mode', '--mode', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, standard, stacked, aggressive, ultra, codex-responses, omniglyph or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--pipeline', '--pipeline', [CompletionResultType]::ParameterName, 'Engines to run in order, as ID or ID:INTENSITY')
            [CompletionResult]::new('--profile', '--profile', [CompletionResultType]::ParameterName, 'A pipeline named in the settings')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'Take lossy steps until the output has at most N tokens; exit 3 if it cannot')
            [CompletionResult]::new('--style', '--style', [CompletionResultType]::ParameterName, 'Add an instruction that asks the model for shorter answers')
            [CompletionResult]::new('--intensity', '--intensity', [CompletionResultType]::ParameterName, 'For filters: minimal, standard or aggressive; for prose rules: lite, full or ultra')
            [CompletionResult]::new('--max-bytes', '--max-bytes', [CompletionResultType]::ParameterName, 'Cut filtered output to this size; 0 for never [default: 28000]')
            [CompletionResult]::new('--retention', '--retention', [CompletionResultType]::ParameterName, 'Which originals to save: cuts, failures, always or never')
            [CompletionResult]::new('--allow-write', '--allow-write', [CompletionResultType]::ParameterName, 'Offer the tools that change settings')
            [CompletionResult]::new('--descriptions', '--descriptions', [CompletionResultType]::ParameterName, 'Shorten the wrapped server''s tool descriptions too (lossy)')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Drop a result''s structured copy of its text, which some clients read instead')
            [CompletionResult]::new('--no-fold', '--no-fold', [CompletionResultType]::ParameterName, 'Keep the routine lines of long logs, as far as they fit')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;stats' {
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'Only calls since then: a span such as 24h or 7d, a date, today or all')
            [CompletionResult]::new('--by', '--by', [CompletionResultType]::ParameterName, 'The tables to show [default: day, command, filter, engine and profile]')
            [CompletionResult]::new('--top', '--top', [CompletionResultType]::ParameterName, 'Rows in each table; 0 for all')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON, with every table in full')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;eval' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'Modes or profiles to compare [default: your settings for cases, all for conversations]')
            [CompletionResult]::new('--mode', '--mode', [CompletionResultType]::ParameterName, 'Modes or profiles to compare [default: your settings for cases, all for conversations]')
            [CompletionResult]::new('--baseline', '--baseline', [CompletionResultType]::ParameterName, 'Exit 1 on a result worse than in this earlier --json output')
            [CompletionResult]::new('--tolerance', '--tolerance', [CompletionResultType]::ParameterName, 'How far tokens may exceed the baseline''s')
            [CompletionResult]::new('--cache-read', '--cache-read', [CompletionResultType]::ParameterName, 'The weight of a token read from the prompt cache')
            [CompletionResult]::new('--cache-write', '--cache-write', [CompletionResultType]::ParameterName, 'The weight of a token written to it')
            [CompletionResult]::new('--claude', '--claude', [CompletionResultType]::ParameterName, 'Replay your Claude Code transcripts')
            [CompletionResult]::new('--codex', '--codex', [CompletionResultType]::ParameterName, 'Replay your Codex transcripts')
            [CompletionResult]::new('--no-hints', '--no-hints', [CompletionResultType]::ParameterName, 'Withhold each case''s command and exit status, as a pipe does')
            [CompletionResult]::new('--lost', '--lost', [CompletionResultType]::ParameterName, 'List every lost fact')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Exit 1 unless every case is intact')
            [CompletionResult]::new('--every-turn', '--every-turn', [CompletionResultType]::ParameterName, 'Compress every request, even where samples show that a mode leaves history alone')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON, which serves as a baseline')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;doctor' {
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;config' {
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('--project', '--project', [CompletionResultType]::ParameterName, 'Change the project''s settings, not the global ones')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show every effective value and its origin (the default)')
            [CompletionResult]::new('get', 'get', [CompletionResultType]::ParameterValue, 'Print one value')
            [CompletionResult]::new('set', 'set', [CompletionResultType]::ParameterValue, 'Set one value')
            [CompletionResult]::new('unset', 'unset', [CompletionResultType]::ParameterValue, 'Remove one value')
            [CompletionResult]::new('validate', 'validate', [CompletionResultType]::ParameterValue, 'Check settings files')
            [CompletionResult]::new('import', 'import', [CompletionResultType]::ParameterValue, 'Take over OmniRoute''s settings JSON')
            [CompletionResult]::new('path', 'path', [CompletionResultType]::ParameterValue, 'Print the path of the settings file')
            break
        }
        'omnicompress;config;show' {
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('--project', '--project', [CompletionResultType]::ParameterName, 'Change the project''s settings, not the global ones')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;config;get' {
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('--project', '--project', [CompletionResultType]::ParameterName, 'Change the project''s settings, not the global ones')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;config;set' {
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('--project', '--project', [CompletionResultType]::ParameterName, 'Change the project''s settings, not the global ones')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;config;unset' {
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('--project', '--project', [CompletionResultType]::ParameterName, 'Change the project''s settings, not the global ones')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;config;validate' {
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('--project', '--project', [CompletionResultType]::ParameterName, 'Change the project''s settings, not the global ones')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;config;import' {
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('--project', '--project', [CompletionResultType]::ParameterName, 'Change the project''s settings, not the global ones')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;config;path' {
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('--project', '--project', [CompletionResultType]::ParameterName, 'Change the project''s settings, not the global ones')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;engines' {
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;styles' {
            [CompletionResult]::new('--language', '--language', [CompletionResultType]::ParameterName, 'The instruction''s language')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print the list as JSON')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;filters' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List every filter, with its source and trust')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print the file that defines a filter')
            [CompletionResult]::new('new', 'new', [CompletionResultType]::ParameterValue, 'Print a starting filter and test, made from sample output')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Run the filters'' inline tests')
            [CompletionResult]::new('trust', 'trust', [CompletionResultType]::ParameterValue, 'Show this project''s filter and settings files, and trust them as they are now')
            [CompletionResult]::new('untrust', 'untrust', [CompletionResultType]::ParameterValue, 'End the trust in this project''s files')
            break
        }
        'omnicompress;filters;list' {
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;filters;show' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;filters;new' {
            [CompletionResult]::new('--command', '--command', [CompletionResultType]::ParameterName, 'The command that printed it [default: NAME]')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;filters;test' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;filters;trust' {
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask for confirmation on a terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask for confirmation on a terminal')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;filters;untrust' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;rules' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the prose rules')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Run the rules'' inline tests')
            break
        }
        'omnicompress;rules;list' {
            [CompletionResult]::new('--language', '--language', [CompletionResultType]::ParameterName, 'Just this language''s')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;rules;test' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;models' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('pull', 'pull', [CompletionResultType]::ParameterValue, 'Download a model from Hugging Face, verify it and make it ready')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the models, and which are installed')
            [CompletionResult]::new('remove', 'remove', [CompletionResultType]::ParameterValue, 'Delete a model')
            [CompletionResult]::new('score', 'score', [CompletionResultType]::ParameterValue, 'Print each word''s score and the model''s own verdict, before any protection, as JSON Lines')
            break
        }
        'omnicompress;models;pull' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;models;list' {
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;models;remove' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;models;score' {
            [CompletionResult]::new('--jsonl', '--jsonl', [CompletionResultType]::ParameterName, 'Read one text per line, as a JSON string')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;completions' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
