export const HELP = `Finds lifecycle faults in Cordis plugins.

Usage
  cordis-lint [options] [paths]   Lint files and directories (default: .)
  cordis-lint --init              Add the script, and the rules to your ESLint
                                  or oxlint config
  cordis-lint --reload [package]  RUN the plugin, with your rights, and show
                                  what survives unload
  cordis-lint explain <rule>      Show a rule's wrong and right code, and run it
  cordis-lint verify              Test the rules against the installed Cordis

Fix
  --fix                    Apply the safe fixes
  --unsafe-fixes           Also apply each report's best suggestion
  --diff                   Print the fixes as a patch, and write nothing

Choose
  --preset <name>          recommended (default) or strict
  --no-types               Do not use type information, which is faster
  --force-exclude          Apply the ignores to the paths that are named too
  --stdin-filename <path>  Lint stdin as the text of this file

Report
  -f, --format <name>      pretty (default on a terminal), stylish (default
                           elsewhere), json, sarif or github
  -q, --quiet              Show errors only, and a short summary
  --max-warnings <n>       Exit 1 when there are more than n warnings
  --report-unused-disable-directives
                           Report disable comments that hide nothing
  --suppress-all           Accept today's errors, in eslint-suppressions.json
  --prune-suppressions     Drop the accepted errors that are gone

Options of --reload (nothing else ever runs your code)
  --config <file>          The plugin's config, as JSON (default: its defaults)
  --with <module>          Mount this plugin first, for a real service; repeatable
  --timeout <seconds>      For the import, and each load and unload (default: 10)
  --interrupt              Also unload the plugin while it is still loading

  -h, --help               Show this text
  -v, --version            Show the version

Exit code
  0  no errors were found
  1  errors, or too many warnings
  2  the job could not be done, or a file could not be read

The "cordis-lint" field of package.json takes preset, rules, settings and ignores.
`
