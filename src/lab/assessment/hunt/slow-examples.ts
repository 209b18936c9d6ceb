// Every request of a hunt derives from a route's examples, so one slow example would take most of the hunt's time.
import type { Send } from '../../engine/index.ts';
import type { AppKnowledge, Script } from '../../source/index.ts';

const SLOW_MS = 500;
const SLOW_FACTOR = 10;

/**
 * Drops each example that is slow if its route has a quick one. The dropped example's inputs stay known, and are
 * still fuzzed.
 */
export async function dropSlowExamples(send: Send, { examples }: AppKnowledge): Promise<void> {
  // Starts the app, so that the start is not counted in the first example's time.
  await send([]);
  for (const [route, all] of examples) {
    const times = new Map<Script, number>();
    for (const script of all.length > 1 ? all : []) {
      const began = Date.now();
      const answers = await send(script);
      const status = answers[script.length - 1]?.status;
      if (status && status < 400) times.set(script, Date.now() - began);
    }
    const maxMs = Math.max(SLOW_MS, SLOW_FACTOR * Math.min(...times.values()));
    examples.set(
      route,
      all.filter((script) => (times.get(script) ?? 0) <= maxMs),
    );
  }
}
