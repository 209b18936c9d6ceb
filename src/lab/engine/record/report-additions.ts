// The end of a report, which the lab writes: what a record demands and the rest of the report does not say.
import { regexLiteral } from '../../core/index.ts';

const ROUTES = 'The fault also shows in the replies to';
const VALUES = 'I tried other values too:';
const CODE = '`[^`\\n]+`';
const VALUE_LINE = `- ${CODE} should (?:refuse|still accept) (?:an item of )?${CODE} as ${CODE}(?:(?:,| or) ${CODE})*\\.`;
/** Only whole paragraphs in the lab's own words match. One that an author has edited is the author's. */
const ADDITION = new RegExp(
  `\\n\\n(?:${ROUTES} ${CODE}(?:, ${CODE})*\\.|${VALUES}\\n(?:\\n${VALUE_LINE})+)(?=\\n\\n|\\s*$)`,
  'g',
);

/** The report without what an earlier record added to it. */
export const withoutAdditions = (report: string): string =>
  report.replaceAll('\r\n', '\n').replace(ADDITION, '');

/**
 * A fix may mend a fault in one of its callers alone, so the report names each of the `routes` on which it shows. It has
 * done so already for a route that it mentions, and on which a check sees the bug.
 */
export function withAdditions(report: string, routes: string[], checked: string[], values: string[]): string {
  const isReported = (route: string) =>
    checked.includes(route) && new RegExp(`${regexLiteral(route)}(?![\\w/-]|\\.\\w)`).test(report);
  const unnamed = routes.filter((route) => !isReported(route));
  const paragraphs = [
    report.trimEnd(),
    ...(unnamed.length ? [`${ROUTES} ${unnamed.map((route) => `\`${route}\``).join(', ')}.`] : []),
    ...(values.length ? [VALUES, values.map((sentence) => `- ${sentence}`).join('\n')] : []),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}
