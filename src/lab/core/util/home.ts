import { homedir } from 'node:os';

/**
 * Expands a leading `~`. A shell does not expand it in `--out=~/a` or `"~/a b"`, and forms and settings have no shell.
 */
export const expandHome = (path: string): string => path.replace(/^~(?=[\\/]|$)/, () => homedir());
