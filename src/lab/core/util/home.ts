import { homedir } from 'node:os';

/** A shell leaves the `~` of `--out=~/a` and of `"~/a b"` as it is, and a form or a settings file has no shell. */
export const expandHome = (path: string): string => path.replace(/^~(?=[\\/]|$)/, () => homedir());
