// Tells the commits that mend a bug from the others, by their messages.
import type { Commit } from './git-history.ts';

const FIXES =
  /\b((hot|bug|quick)?fix(es|ed|ing)?|bugs?|correct(s|ed|ly)?|repair\w*|resolve[sd]?|regression|wrong|broken|incorrect\w*|crash\w*|closes? #\d+)\b/i;
const CHORE =
  /^(docs?|style|test|chore|build|ci|refactor|feat)\b.{0,30}:|\bfix\w*:? (a |the |some )?(lint\w*|eslint|typos?|types?|typescript|ts|typings?|build|tests?|format\w*|imports?|merge|warnings?|spelling)\b|\b(lint\w*|types?|build|typo) (fix|error)/i;

export const saysItFixes = ({ message }: Pick<Commit, 'message'>): boolean => {
  const [subject = ''] = message.split('\n');
  return (FIXES.test(subject) || /\b(fix(es|ed)?|closes?) #\d+/i.test(message)) && !CHORE.test(subject);
};
