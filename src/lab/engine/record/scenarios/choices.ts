// Finds the values of an input that takes one of a few words, such as `sort` or `status`. Known requests seldom have them all.
import type { Answer, Leaf } from '../../../source/index.ts';

const NO_CHOICE = 'nosuchchoice';
const MAX_GUESSES = 30;

export const isWord = (leaf: Leaf): boolean => typeof leaf === 'string' && /^-?[a-z][\w-]{0,24}$/.test(leaf);

/**
 * An input has choices if the app refuses a made-up word for it. The guesses are the words of that refusal, which often
 * lists them, and then `others`. A sort order may also take each with a minus sign.
 */
export async function findChoices(
  replyTo: (value: string) => Promise<Answer | undefined>,
  others: string[],
): Promise<string[]> {
  const refusal = await replyTo(NO_CHOICE);
  if (refusal?.status !== 400 && refusal?.status !== 422) return [];
  async function acceptedAmong(guesses: string[]): Promise<string[]> {
    const accepted: string[] = [];
    for (const guess of guesses) if (((await replyTo(guess))?.status ?? 400) < 400) accepted.push(guess);
    return accepted;
  }
  const guesses = new Set([...refusal.text.split(/[^\w-]+/), ...others].filter(isWord));
  const choices = await acceptedAmong([...guesses].slice(0, MAX_GUESSES));
  const negated = choices.map((word) => `-${word}`).filter((word) => isWord(word) && !guesses.has(word));
  return [...choices, ...(await acceptedAmong(negated))];
}
