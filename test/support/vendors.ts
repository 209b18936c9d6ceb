import { onTestFinished } from 'vitest';
import { workspace } from './cli.ts';
import { settingsFor } from './evidence.ts';
import { writeFiles } from './fixtures.ts';
import { inTurn, startProvider, type Step } from './provider.ts';
import { found, startTavily, TAVILY_KEY, type TavilyReply } from './tavily.ts';

/** A workspace whose model and search give these replies in turn. */
export async function withVendors(steps: Step[], replies: TavilyReply[] = [found()], lab = workspace()) {
  const provider = await startProvider(inTurn(steps[0] ?? { status: 400 }, ...steps.slice(1)));
  const tavily = await startTavily(...replies);
  onTestFinished(provider.close);
  onTestFinished(tavily.close);
  writeFiles(lab.home, { 'settings.yaml': settingsFor(provider, tavily) });
  const run = (args: string[], { key = TAVILY_KEY, input = undefined as string | undefined } = {}) =>
    lab.run(args, { env: { TAVILY_API_KEY: key }, input });
  const ledger = async () =>
    (await lab.run(['ledger'])).json.entries.map(({ model, state, usd }) => [model, state, usd]);
  return { home: lab.home, lab, provider, tavily, run, ledger };
}
