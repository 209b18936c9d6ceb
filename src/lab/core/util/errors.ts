/** Bad usage or a malformed file. The message names the cause and the remedy; the CLI exits with 2. */
export class InputError extends Error {}

/** Something that this machine lacks or refuses. The message says how to fix it; the CLI exits with 3. */
export class MachineError extends Error {}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** The `code` of a system error, such as `ENOENT`. */
export const codeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
