/** Starts a job, and returns its id as soon as it has one. Its end, and any later error, reach the screens through the journal. */
export const startInBackground = (
  run: (onStart: (job: string) => void) => Promise<unknown>,
): Promise<string> => new Promise((onStart, reject) => void run(onStart).catch(reject));
