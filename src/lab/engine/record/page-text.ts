// Reads from a page what a person reads, so that a record can compare pages whatever their markup.
import { Parser } from 'htmlparser2';
import type { Json } from '../../source/index.ts';

/** Noise spoils only the passage that it is in. Of a longer page, the rest is only counted. */
const [WORDS_PER_PASSAGE, MAX_PASSAGES] = [12, 60];
const UNSEEN = ['script', 'style', 'template'];

function wordsOfPage(html: string): string[] {
  let [text, unseenDepth] = ['', 0];
  new Parser({
    onopentag(name, { type, value = '' }) {
      if (UNSEEN.includes(name)) unseenDepth++;
      text += name === 'input' && type !== 'hidden' && !unseenDepth ? ` ${value} ` : ' ';
    },
    onclosetag(name) {
      if (UNSEEN.includes(name)) unseenDepth--;
      text += ' ';
    },
    ontext: (part) => void (text += unseenDepth ? '' : part),
  }).end(html);
  // Punctuation stands apart, so that a tag between it and a word changes nothing.
  return text.match(/[\p{L}\p{M}\p{N}]+|\S/gu) ?? [];
}

/** The page's text and the values of its fields, as numbered passages and a count of words. */
export function textOfPage(html: string): Json {
  const words = wordsOfPage(html);
  const length = Math.min(MAX_PASSAGES, Math.ceil(words.length / WORDS_PER_PASSAGE));
  const passages = Array.from({ length }, (_, at) =>
    words.slice(at * WORDS_PER_PASSAGE, (at + 1) * WORDS_PER_PASSAGE).join(' '),
  );
  return { ...Object.fromEntries(passages.entries()), words: words.length };
}
