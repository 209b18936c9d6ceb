import type { Idea } from '../../../contract/evidence.ts';
import { compareText, type Store } from '../../core/index.ts';
import { admittedCaseKinds, knownCases, readCaseHeading } from '../../source/index.ts';

/** An idea with one of these words is out of scope, whatever the model says. */
const SECURITY =
  /\b(security|vulnerab\w+|exploit\w*|attackers?|xss|csrf|ssrf|idor|cve-\d+|cross[- ]site|(sql|command|code|header|html|script|prompt)[- ]injection|privilege escalation|(path|directory) traversal|remote code execution|prototype pollution|open redirect|(auth\w*|login|permission|access[- ]control) (check )?bypass\w*|bypass\w* (the )?(auth\w*|login|permission)|account takeover)\b/i;

export const securityWord = (text: string): string | undefined => SECURITY.exec(text)?.[0];

/** The kinds of the catalog's cases, and of those that passed admission in this workspace. */
export async function qualifiedKinds(store: Store): Promise<string[]> {
  const catalog = (await knownCases(store)).filter(({ origin }) => origin === 'catalog');
  const admitted = await admittedCaseKinds(store);
  const kinds = [...catalog.map(({ dir }) => readCaseHeading(dir)), ...admitted].flatMap(
    (each) => each?.kind ?? [],
  );
  return [...new Set(kinds)].filter((kind) => kind !== 'combined').sort(compareText);
}

const slug = (kind: string) => (kind.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['other']).join('-');

export function ideaScope(
  idea: { kind: string; text: string; out_of_scope?: string | null },
  qualified: string[],
): Pick<Idea, 'kind' | 'standing' | 'because'> {
  const known = qualified.find((each) => slug(each) === slug(idea.kind));
  const kind = known ?? slug(idea.kind);
  const word = securityWord(`${idea.text} ${kind}`);
  // Models tend to write "no" or "none" in an optional field instead of omitting it.
  const modelsReason = idea.out_of_scope?.trim().replace(/^(no|none|null|false|n\/a|in scope)\.?$/i, '');
  const why = word ? `Security bugs are out of scope, and this speaks of "${word}".` : modelsReason;
  if (why) return { kind, standing: 'out_of_scope', because: why };
  return known
    ? { kind, standing: 'qualified_before', because: `A case of the kind ${kind} has qualified.` }
    : { kind, standing: 'not_measured', because: `No case of the kind ${kind} has qualified here.` };
}
