import { InputError } from '../../core/index.ts';

let stored: (variable: string) => string | undefined = () => undefined;

/** For the desktop app's key store. The environment comes first. */
export const supplyKeys = (lookUp: typeof stored): void => void (stored = lookUp);

/** The one way to a key. No `Model` holds one, so a model is safe to print or journal. */
export const readKey = (variable: string): string | undefined =>
  process.env[variable]?.trim() || stored(variable)?.trim() || undefined;

export function keyFor({ name, keyVariable }: { name: string; keyVariable?: string }): string | undefined {
  if (!keyVariable) return undefined;
  const key = readKey(keyVariable);
  if (!key) {
    throw new InputError(
      `The model ${name} takes its key from ${keyVariable}, which is not set. Run \`export ${keyVariable}=<your key>\` first.`,
    );
  }
  if (/[^!-~]/.test(key)) {
    throw new InputError(
      `${keyVariable} holds a space, a line break or another character that no key has. Set it to the key alone.`,
    );
  }
  return key;
}

/** A shorter key is a stand-in such as `ollama` or `none`, and removing it would damage honest text. */
const SHORTEST_SECRET = 8;

/** The text without the key, as it stands or as JSON or a URL would spell it. */
export function scrub(text: string, key: string | undefined): string {
  if (!key || key.length < SHORTEST_SECRET) return text;
  const inJson = JSON.stringify(key).slice(1, -1);
  return [key, inJson, inJson.replaceAll('/', '\\/'), encodeURIComponent(key)].reduce(
    (clean, spelling) => clean.replaceAll(spelling, '[key]'),
    text,
  );
}
