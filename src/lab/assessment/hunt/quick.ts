// All that a hunt sends starts from a route's examples, so a slow one would take most of its time.
import type { Send } from '../../engine/index.ts';
import type { AppKnowledge, Script } from '../../source/index.ts';

const SLOW_MS = 500;
const SLOWER = 10;

/** Drops those that are slow where another of the route is not. Their inputs stay known, and are still fuzzed. */
export async function dropSlowExamples(send: Send, { examples }: AppKnowledge): Promise<void> {
  // The app's start is no part of the first one's time.
  await send([]);
  for (const [route, all] of examples) {
    const times = new Map<Script, number>();
    for (const script of all.length > 1 ? all : []) {
      const began = Date.now();
      const answers = await send(script);
      const status = answers[script.length - 1]?.status;
      if (status && status < 400) times.set(script, Date.now() - began);
    }
    const most = Math.max(SLOW_MS, SLOWER * Math.min(...times.values()));
    examples.set(
      route,
      all.filter((script) => (times.get(script) ?? 0) <= most),
    );
  }
}
