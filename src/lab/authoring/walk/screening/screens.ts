import type { Baseline } from '../../../../contract/host.ts';
import { isSelectable, watchSuites, type MutantCopy } from '../../../engine/index.ts';
import { Forecast } from './forecast.ts';
import { InProcessScreen } from './in-process-screen.ts';
import { PlaywrightScreen } from './playwright-screen.ts';
import type { SuiteScreen } from './screen.ts';

/** Runs each of the host's suites on clean code, recording its requests and the sites that its tests reach. */
export async function createSuiteScreens(mutantCopy: MutantCopy, baseline: Baseline): Promise<SuiteScreen[]> {
  const { bench, tree } = mutantCopy.copy;
  // Tests are told by their lines, which may differ in the switched tree.
  const host = { ...bench.host, tree };
  const screens: SuiteScreen[] = [];
  for (const [index, watched] of (await watchSuites(mutantCopy, baseline)).entries()) {
    const suite = host.file.suite[index];
    screens.push(
      suite && isSelectable(suite)
        ? new PlaywrightScreen(host, baseline, index, watched, await Forecast.learn(mutantCopy, watched))
        : new InProcessScreen(host, baseline, index, watched),
    );
  }
  return screens;
}
