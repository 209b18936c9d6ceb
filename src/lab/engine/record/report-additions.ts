// The end of a report, which the lab writes: what a record demands and the rest of the report does not say.
import { regexLiteral } from '../../core/index.ts';

const ROUTES = 'The fault also shows in the replies to';
const VALUES = 'I tried other values too:';
const ADDITIONS = new RegExp(`(?:\\n+${ROUTES} \`.*\`\\.)?(?:\\n+${VALUES}\\n(?:\\n- \`.*\`\\.)+)?\\s*$`);

/** The report without what an earlier record added to it. */
export const withoutAdditions = (report: string): string =>
  `${report.replace(/\r\n/g, '\n').replace(ADDITIONS, '')}\n`;

/** A fix may mend a fault in one of its callers alone, so the report names each of the `routes` on which it shows. */
export function withAdditions(report: string, routes: string[], values: string[]): string {
  const unnamed = routes.filter((route) => !new RegExp(`${regexLiteral(route)}(?![\\w/-])`).test(report));
  const paragraphs = [
    report.trimEnd(),
    ...(unnamed.length ? [`${ROUTES} ${unnamed.map((route) => `\`${route}\``).join(', ')}.`] : []),
    ...(values.length ? [VALUES, values.map((sentence) => `- ${sentence}`).join('\n')] : []),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}
