import { commandWords, simpleCommands } from '../../core/index.ts';

const INSTALL_HOOK = /^(pre|post)?(install|prepare)$/;

/** The scripts of a package.json that an install may run: its install hooks, and each script that a hook names. */
export function scriptsRunByInstall(scripts: Record<string, string>): string[] {
  const entries = Object.entries(scripts);
  const hooks = entries.filter(([name]) => INSTALL_HOOK.test(name)).map(([, script]) => script);
  // A quoted argument may itself be a command, as in `concurrently "npm run a" "npm run b"`.
  const words = hooks
    .flatMap(simpleCommands)
    .flatMap(commandWords)
    .flatMap((word) => word.match(/[^\s;&|]+/g) ?? []);
  return [...hooks, ...entries.filter(([name]) => words.includes(name)).map(([, script]) => script)];
}
