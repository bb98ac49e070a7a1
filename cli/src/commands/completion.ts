import { Argument, type Command } from 'commander';
import type { Cli } from '../cli.ts';

/** Each asks `nyx __complete` with the words before the cursor, so a script never goes out of date. */
const SCRIPTS = {
  bash: `_nyx() { COMPREPLY=($(compgen -W "$(nyx __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD-1}")" -- "\${COMP_WORDS[COMP_CWORD]}")); }
complete -o default -F _nyx nyx`,
  zsh: `_nyx() { compadd -- \${(f)"$(nyx __complete -- "\${(@)words[2,CURRENT-1]}")"}; }
compdef _nyx nyx`,
  fish: `complete -c nyx -f -a '(nyx __complete -- (commandline -opc)[2..])'`,
};

export function addCompletionCommands(program: Command, cli: Cli): void {
  program
    .command('completion')
    .description('Print a completion script: source <(nyx completion bash)')
    .addArgument(new Argument('<shell>', 'your shell').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => cli.printValue({ script: SCRIPTS[shell] }, () => SCRIPTS[shell]));

  program.command('__complete [words...]', { hidden: true }).action((words: string[]) => {
    const command = words.reduce(
      (parent, word) => parent.commands.find((child) => child.name() === word) ?? parent,
      program,
    );
    const candidates = words.includes('--') ? [] : candidatesFor(command, program);
    cli.printValue({ candidates }, () => candidates.join('\n'));
  });
}

function candidatesFor(command: Command, program: Command): string[] {
  return [
    ...command
      .createHelp()
      .visibleCommands(command)
      .map((child) => child.name()),
    ...command.registeredArguments.flatMap((argument) => argument.argChoices ?? []),
    ...[...new Set([...command.options, ...program.options])].flatMap((option) => option.long ?? []),
  ];
}
