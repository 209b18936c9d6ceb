import type { HostFile } from '../../../contract/host.ts';

/** The version of each tool that copies run on, by its name. */
export type Versions = Record<string, string | undefined>;

/** Yarn 2 and later share only their name with Yarn 1, and refuse its settings. */
export const isModernYarn = ({ yarn }: Versions): boolean => !!yarn && parseInt(yarn) > 1;

/** Joins all the commands of a host file, to search them for program names. */
function allCommands(file: HostFile): string {
  const suites = file.suite.flatMap((suite) => [suite.command, suite.without_browser]);
  return [file.install, file.build, file.migrate, file.seed, file.start, ...suites].join('\n');
}

export const namesProgram = (file: HostFile, name: string): boolean =>
  new RegExp(`(^|[\\s;&|("'])${name}($|[\\s;&|)"'])`).test(allCommands(file));

export const requiredPythonTools = (file: HostFile) =>
  (['uv', 'poetry'] as const).filter((name) => file.python_tools?.includes(name) || namesProgram(file, name));

export const needsPython = (file: HostFile): boolean =>
  !!file.python || requiredPythonTools(file).length > 0 || namesProgram(file, 'python3?');

/**
 * Environment variables for every command. They make package managers use the chosen runtimes and install inside the
 * app.
 */
export const toolchainVariables = (versions: Versions): Record<string, string> => ({
  // A package manager must not refuse a Node that substitutes for the one in `engines`.
  npm_config_engine_strict: 'false',
  ...(versions.pnpm && { pnpm_config_engine_strict: 'false' }),
  ...(versions.yarn &&
    (isModernYarn(versions)
      ? { YARN_ENABLE_GLOBAL_CACHE: 'false', YARN_ENABLE_TELEMETRY: 'false' }
      : { YARN_IGNORE_ENGINES: 'true' })),
  ...(versions.uv && {
    // A version and not a path, since `uv pip` would install into the Python at a path.
    UV_PYTHON: versions.python ?? '3',
    UV_PYTHON_PREFERENCE: 'only-system',
    UV_PYTHON_DOWNLOADS: 'never',
    // Through a hard link, a copy could change the download cache.
    UV_LINK_MODE: 'copy',
    // `uv run` would install again, in a step that has no network.
    UV_NO_SYNC: '1',
  }),
  ...(versions.poetry && {
    POETRY_VIRTUALENVS_IN_PROJECT: 'true',
    POETRY_KEYRING_ENABLED: 'false',
    POETRY_NO_INTERACTION: '1',
  }),
});

/** Parses the `name=value` lines that an image's set-up script writes. */
export const parseImageReport = (text: string): Record<string, string> =>
  Object.fromEntries([...text.matchAll(/^(\w+)=(.+)$/gm)].map(([, name = '', value = '']) => [name, value]));
