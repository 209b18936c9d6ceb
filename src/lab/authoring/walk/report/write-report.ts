// Writes a case's report and signature from one witness of each bug, without looking at the bug's code.
import type { CaseFile } from '../../../../contract/case.ts';
import {
  replyNames,
  requestText,
  viewWords,
  type Expectation,
  type MadeCheck,
} from '../../../engine/index.ts';
import {
  concurrentGroups,
  isLabel,
  jsonList,
  jsonText,
  nameAt,
  routeOf,
  type Step,
  type View,
} from '../../../source/index.ts';
import type { Trigger } from './trigger.ts';

/** What a report says of one bug. */
export interface ReportedBug {
  check: MadeCheck;
  trigger?: Trigger;
  /** Sentences that say what is right. */
  rules: string[];
}

const lastStep = ({ script }: MadeCheck) => script.at(-1) as Step;
const firstExpectation = ({ expected }: MadeCheck) => expected[0] as Expectation;

/** The name of the field that a view selects. A key that is itself data, such as a day, names nothing. */
function fieldName(view: View): string | undefined {
  const path = 'path' in view ? view.path : [];
  return path.findLast(
    (key): key is string => typeof key === 'string' && /^[a-z_]+[a-z_\d]{0,2}$/i.test(key),
  );
}

function symptom(check: MadeCheck): string {
  const { view, right } = firstExpectation(check);
  const [route, name] = [routeOf(lastStep(check)), fieldName(view)];
  if (view.kind === 'line') return `${route} gives the wrong text`;
  if (view.kind === 'length')
    return `${route} gives too ${Number(check.bug?.wrong) > Number(right) ? 'many' : 'few'} ${name ?? 'items'}`;
  if (view.kind === 'column') {
    const isSameLength = jsonList(right).length === jsonList(check.bug?.wrong).length;
    const member = isSameLength && !isLabel(view.member) ? nameAt(view.member) : '';
    return `${route} gives the wrong ${member || (name ?? 'items')}`;
  }
  if (view.kind === 'value') {
    const isNamed = !!name && name === view.path.at(-1);
    if (isNamed && right === undefined) return `${route} should not show ${name}`;
    if (isNamed && check.bug?.wrong === undefined) return `${route} leaves out ${name}`;
    return `${route} gives the wrong ${name ?? (typeof right === 'number' ? 'figures' : 'reply')}`;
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

const headline = ({ check, trigger }: ReportedBug) =>
  symptom(check) +
  (trigger ? ` when ${trigger.isOfItem ? 'an item of ' : ''}${trigger.name} ${trigger.trait}` : '');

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

export function reproduction(check: MadeCheck): string {
  const { view, right } = firstExpectation(check);
  return `Starting from a fresh install:

${numberedSteps(check)}

${check.script.length > 1 ? 'In the last reply' : 'In the reply'}, I expected ${viewWords(view)} to be ${valueText(right)}. I got ${valueText(check.bug?.wrong)}.`;
}

export function walkedReport(
  bugs: ReportedBug[],
): { report: string } & Pick<CaseFile, 'title' | 'signature'> {
  const title = bugs.map(headline).join(', and ');
  const sections = bugs.flatMap((bug) => [
    ...(bugs.length > 1 ? [`## ${headline(bug)}`] : []),
    reproduction(bug.check),
    ...bug.rules,
  ]);
  const each = (text: (check: MadeCheck) => string) => bugs.map(({ check }) => text(check)).join('; and ');
  const setUp = (check: MadeCheck) =>
    check.script.slice(0, -1).map((step) => requestText(check, step).replaceAll('\n', ' '));
  return {
    title,
    report: `# ${title}\n\n${sections.join('\n\n')}\n\nIt happens every time, and with other requests than this one too.\n`,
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
