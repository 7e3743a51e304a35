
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
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, codex-responses, default, allow-lossy or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--mode', '--mode', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, codex-responses, default, allow-lossy or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--pipeline', '--pipeline', [CompletionResultType]::ParameterName, 'Engines to run in order, as ID or ID:INTENSITY')
            [CompletionResult]::new('--profile', '--profile', [CompletionResultType]::ParameterName, 'A pipeline named in the settings')
            [CompletionResult]::new('--intensity', '--intensity', [CompletionResultType]::ParameterName, 'How much context filters keep: minimal, standard or aggressive')
            [CompletionResult]::new('--max-bytes', '--max-bytes', [CompletionResultType]::ParameterName, 'Cut filtered output to this size; 0 for never [default: 28000]')
            [CompletionResult]::new('--retention', '--retention', [CompletionResultType]::ParameterName, 'Which originals to save: cuts, failures, always or never')
            [CompletionResult]::new('--stats', '--stats', [CompletionResultType]::ParameterName, 'Always print stats on stderr')
            [CompletionResult]::new('--jsonl', '--jsonl', [CompletionResultType]::ParameterName, 'Read one payload per line')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print no stats')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print no stats')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('run', 'run', [CompletionResultType]::ParameterValue, 'Run a command, filter its stdout and stderr, and exit with its status')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print a saved original')
            [CompletionResult]::new('preview', 'preview', [CompletionResultType]::ParameterValue, 'Show what would change and why, writing nothing')
            [CompletionResult]::new('config', 'config', [CompletionResultType]::ParameterValue, 'Show, change, check and import settings')
            [CompletionResult]::new('engines', 'engines', [CompletionResultType]::ParameterValue, 'List the engines with their settings')
            [CompletionResult]::new('filters', 'filters', [CompletionResultType]::ParameterValue, 'List, test and trust command filters')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            break
        }
        'omnicompress;run' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, codex-responses, default, allow-lossy or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--mode', '--mode', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, codex-responses, default, allow-lossy or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--pipeline', '--pipeline', [CompletionResultType]::ParameterName, 'Engines to run in order, as ID or ID:INTENSITY')
            [CompletionResult]::new('--profile', '--profile', [CompletionResultType]::ParameterName, 'A pipeline named in the settings')
            [CompletionResult]::new('--intensity', '--intensity', [CompletionResultType]::ParameterName, 'How much context filters keep: minimal, standard or aggressive')
            [CompletionResult]::new('--max-bytes', '--max-bytes', [CompletionResultType]::ParameterName, 'Cut filtered output to this size; 0 for never [default: 28000]')
            [CompletionResult]::new('--retention', '--retention', [CompletionResultType]::ParameterName, 'Which originals to save: cuts, failures, always or never')
            [CompletionResult]::new('--stats', '--stats', [CompletionResultType]::ParameterName, 'Always print stats on stderr')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print no stats')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print no stats')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;show' {
            [CompletionResult]::new('--lines', '--lines', [CompletionResultType]::ParameterName, 'Only these lines, as A-B, A- or A, counted from 1')
            [CompletionResult]::new('--grep', '--grep', [CompletionResultType]::ParameterName, 'Only the lines that match a regular expression, with their numbers')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'omnicompress;preview' {
            [CompletionResult]::new('--command', '--command', [CompletionResultType]::ParameterName, 'The command that printed the input, as a hint')
            [CompletionResult]::new('--exit-code', '--exit-code', [CompletionResultType]::ParameterName, 'That command''s exit status')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'auto, text, payload, chat, responses, anthropic, gemini or mcp')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, codex-responses, default, allow-lossy or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--mode', '--mode', [CompletionResultType]::ParameterName, 'auto, safe, off, lite, rtk, codex-responses, default, allow-lossy or engine:ID [env: OMNICOMPRESS_MODE]')
            [CompletionResult]::new('--pipeline', '--pipeline', [CompletionResultType]::ParameterName, 'Engines to run in order, as ID or ID:INTENSITY')
            [CompletionResult]::new('--profile', '--profile', [CompletionResultType]::ParameterName, 'A pipeline named in the settings')
            [CompletionResult]::new('--intensity', '--intensity', [CompletionResultType]::ParameterName, 'How much context filters keep: minimal, standard or aggressive')
            [CompletionResult]::new('--max-bytes', '--max-bytes', [CompletionResultType]::ParameterName, 'Cut filtered output to this size; 0 for never [default: 28000]')
            [CompletionResult]::new('--retention', '--retention', [CompletionResultType]::ParameterName, 'Which originals to save: cuts, failures, always or never')
            [CompletionResult]::new('--compare', '--compare', [CompletionResultType]::ParameterName, 'Put all modes side by side')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print JSON')
            [CompletionResult]::new('--no-diff', '--no-diff', [CompletionResultType]::ParameterName, 'Leave out the diff')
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
        'omnicompress;completions' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
