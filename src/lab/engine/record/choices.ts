// Finds the values of an input that takes one of a few words, such as `sort` or `status`. Known requests seldom have them all.
import type { Answer, Leaf, Script } from '../../source/index.ts';
import type { Send } from '../explore/replayer.ts';

const NO_CHOICE = 'nosuchchoice';
const MAX_GUESSES = 30;

export const isWord = (leaf: Leaf): boolean => typeof leaf === 'string' && /^-?[a-z][\w-]{0,24}$/.test(leaf);

/**
 * An input has choices if the app refuses a made-up word for it. The guesses are the words of that refusal, which often
 * lists them, and then `others`. `scriptWith` gives a script whose last step has a value in the input.
 */
export async function findChoices(
  scriptWith: (value: string) => Script,
  others: string[],
  send: Send,
): Promise<string[]> {
  async function replyTo(value: string): Promise<Answer | undefined> {
    const script = scriptWith(value);
    return (await send(script))[script.length - 1];
  }
  const refusal = await replyTo(NO_CHOICE);
  if (refusal?.status !== 400 && refusal?.status !== 422) return [];
  const choices: string[] = [];
  const guesses = new Set([...refusal.text.split(/[^\w-]+/), ...others].filter(isWord));
  for (const guess of [...guesses].slice(0, MAX_GUESSES)) {
    const status = (await replyTo(guess))?.status;
    if (status && status < 400) choices.push(guess);
  }
  return choices;
}
