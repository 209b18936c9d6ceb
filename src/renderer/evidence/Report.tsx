import { matchLines, WORDING_CAVEAT, WORDING_WORDS } from '../../contract/evidence-words.ts';
import type { Reported, Wording } from '../../contract/evidence.ts';
import { lab } from '../lab/connection.ts';
import { setKey } from '../settings/actions.ts';
import { ask } from '../shell/ask.tsx';
import { go } from '../shell/place.ts';
import { Notice } from '../ui/Notice.tsx';
import { toOptions } from './forms.ts';

export async function askToWriteReport(dir: string): Promise<void> {
  const { models } = await lab.readSettings();
  await ask({
    title: 'Write the report',
    action: 'Write',
    text: 'A model sees the recorded symptom, never the patch. The present report is kept as a backup, and a new one needs a new qualification.',
    fields: {
      model: {
        label: 'Model',
        narrow: true,
        options: [...toOptions(models.map(({ name }) => name)), ['', 'None: a template if it is empty']],
      },
      budget: { label: 'Budget, USD', type: 'number', value: '1', narrow: true },
    },
    async submit({ model, budget }) {
      const job = await lab.startReport({ case: dir, model: model || undefined, budgetUsd: Number(budget) });
      go({ screen: 'evidence', job });
    },
  });
}

export async function searchWording(dir: string): Promise<void> {
  const { search } = await lab.readSettings();
  if (search.keyMissing) await setKey(search.keyVariable);
  if ((await lab.readSettings()).search.keyMissing) return;
  await ask({
    title: 'Search for its wording?',
    action: 'Search',
    text: `Three phrases of the report are sent to Tavily, at one credit each. ${WORDING_CAVEAT}`,
    submit: async () =>
      go({ screen: 'evidence', job: await lab.startReport({ case: dir, search: true, budgetUsd: 1 }) }),
  });
}

export const wordingText = (wording: Wording): string =>
  [
    `Wording: ${WORDING_WORDS[wording.outcome]}.`,
    ...matchLines(wording),
    ...new Set(wording.searches.flatMap(({ error }) => error ?? [])),
  ].join('\n');

export const WordingNotice = ({ wording }: { wording: Wording }) => (
  <Notice tone={wording.outcome === 'clear' ? 'plain' : 'warn'}>{wordingText(wording)}</Notice>
);

export function ReportResult({ result, dir }: { result: Reported; dir: string }) {
  const { outcome, report, faults, leaks, hints, wording, backup } = result;
  return (
    <>
      {faults.length > 0 && (
        <Notice tone="bad">
          {["The model's report was refused, and the one below stands.", ...faults].join('\n')}
        </Notice>
      )}
      {outcome === 'written' && (
        <Notice tone="good">{`Read it, then qualify the case again.${backup ? ` The earlier report is ${backup}.` : ''}`}</Notice>
      )}
      {leaks.length > 0 && (
        <Notice tone="bad">
          {leaks.map((leak) => `An export would be refused: the report ${leak}.`).join('\n')}
        </Notice>
      )}
      {hints.length > 0 && (
        <Notice tone="warn">{`These words may hint at the cause: ${hints.join(', ')}.`}</Notice>
      )}
      {wording && <WordingNotice wording={wording} />}
      <section>
        <div className="inline">
          <h2 className="wide">Report</h2>
          <button className="small" onClick={() => go({ screen: 'cases', dir, tab: 'Overview' })}>
            Open the case
          </button>
        </div>
        <pre className="output">{report.trim()}</pre>
      </section>
    </>
  );
}
