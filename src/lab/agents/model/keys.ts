import { InputError } from '../../core/index.ts';

let lookUpStoredKey: (variable: string) => string | undefined = () => undefined;

/** Connects the desktop app's key store. An environment variable takes precedence over a stored key. */
export const supplyKeys = (lookUp: typeof lookUpStoredKey): void => void (lookUpStoredKey = lookUp);

/** The only function that reads a key. No `Model` holds one, so a model is safe to print or journal. */
export const readKey = (variable: string): string | undefined =>
  process.env[variable]?.trim() || lookUpStoredKey(variable)?.trim() || undefined;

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

/** A shorter key is a placeholder such as `ollama` or `none`, and removing it would damage ordinary text. */
const MIN_SECRET_LENGTH = 8;

/** Removes the key from a text, in its plain, JSON-escaped and URL-encoded forms. */
export function scrub(text: string, key: string | undefined): string {
  if (!key || key.length < MIN_SECRET_LENGTH) return text;
  const inJson = JSON.stringify(key).slice(1, -1);
  return [key, inJson, inJson.replaceAll('/', '\\/'), encodeURIComponent(key)].reduce(
    (clean, spelling) => clean.replaceAll(spelling, '[key]'),
    text,
  );
}
