// Writes a case's report and signature from one witness of each bug, without looking at the bug's code.
import type { CaseFile } from '../../../contract/case.ts';
import { replyNames, requestText, viewWords, type Expectation, type MadeCheck } from '../../engine/index.ts';
import { concurrentGroups, jsonText, routeOf, subjectOf, type Step } from '../../source/index.ts';

const lastStep = ({ script }: MadeCheck) => script.at(-1) as Step;
const firstExpectation = ({ expected }: MadeCheck) => expected[0] as Expectation;

function headline(check: MadeCheck): string {
  const { view, right } = firstExpectation(check);
  const route = routeOf(lastStep(check));
  if (view.kind === 'value' && subjectOf(view) && [right, check.bug?.wrong].includes(undefined))
    return `${route} ${right === undefined ? 'should not show' : 'leaves out'} ${subjectOf(view)}`;
  if (view.kind !== 'status') {
    const list =
      view.kind === 'column' || view.kind === 'length'
        ? subjectOf({ kind: 'length', path: view.path }) || 'items'
        : '';
    return `${route} gives the wrong ${(view.kind === 'line' ? 'text' : list) || subjectOf(view) || 'reply'}`;
  }
  const wrong = Number(check.bug?.wrong);
  if (wrong >= 500) return `${route} fails with a server error`;
  if (right === 404 && wrong < 400) return `${route} finds something that should not be there`;
  if (Number(right) < 400 && wrong === 404) return `${route} does not find what should be there`;
  if (Number(right) >= 400 && wrong < 400) return `${route} accepts a request that it should refuse`;
  return Number(right) < 400 && wrong >= 400
    ? `${route} refuses a valid request`
    : `${route} answers with the wrong status`;
}

const valueText = (value: Expectation['right']) =>
  value === undefined ? 'nothing' : `\`${jsonText(value)}\``;

const CAPTURES = {
  page: 'Take the CSRF token from this page',
  cookie: 'Send this, take the value of the cookie `%`',
  mail: 'Take the token or code from this mail',
};

function numberedSteps(check: MadeCheck): string {
  const names = replyNames(check.script);
  return concurrentGroups(check.script)
    .map((group, index) => {
      const replies = group.flatMap(({ id }) => names.get(id) ?? []);
      const { capture } = group[0] as Step;
      const how = capture
        ? `${CAPTURES[capture.from].replace('%', capture.pattern)}, and call it ${replies[0] ?? 'csrf'} token:`
        : `Send${group.length > 1 ? ' these at the same time' : ''}${replies.length ? `, and call the reply ${replies.join(' and ')}` : ''}:`;
      const block = ['```', group.map((step) => requestText(check, step)).join('\n\n'), '```'].join('\n');
      return `${index + 1}. ${how}\n\n${block.replace(/^(?=.)/gm, '   ')}`;
    })
    .join('\n\n');
}

function reproduction(check: MadeCheck): string {
  const { view, right } = firstExpectation(check);
  return `Starting from a fresh install:

${numberedSteps(check)}

${check.script.length > 1 ? 'In the last reply' : 'In the reply'}, I expected ${viewWords(view)} to be ${valueText(right)}. I got ${valueText(check.bug?.wrong)}.`;
}

/** `reported` has one check for each bug. `facts` state what a bug erased from the code that a fix needs to know. */
export function walkedReport(
  reported: MadeCheck[],
  facts: string[] = [],
): { report: string } & Pick<CaseFile, 'title' | 'signature'> {
  const title = reported.map(headline).join(', and ');
  const reproductions = reported.map((check) =>
    reported.length > 1 ? `## ${headline(check)}\n\n${reproduction(check)}` : reproduction(check),
  );
  const each = (text: (check: MadeCheck) => string) => reported.map(text).join('; and ');
  const setUp = (check: MadeCheck) =>
    check.script.slice(0, -1).map((step) => requestText(check, step).replaceAll('\n', ' '));
  return {
    title,
    report: `# ${title}\n\n${[...reproductions, ...facts].join('\n\n')}\n\nIt happens every time, and with other values than these too.\n`,
    signature: {
      inputs: each((check) => requestText(check, lastStep(check)).replaceAll('\n', ' ')),
      precondition: each((check) => setUp(check).join(', then ') || 'cold'),
      assertion_that_fails: each(
        (check) =>
          `Expected ${viewWords(firstExpectation(check).view, true)} to be ${jsonText(firstExpectation(check).right)}`,
      ),
      actual_output: each((check) => jsonText(check.bug?.wrong)),
      env: 'any',
    },
  };
}
