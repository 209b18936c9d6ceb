import { useState, type FormEvent } from 'react';
import { HuntSettings, Method } from '../../contract/hunt.ts';
import { lab } from '../lab/connection.ts';
import { go } from '../shell/place.ts';
import { runAction } from '../shell/toasts.tsx';
import { Field } from '../ui/Field.tsx';
import { Paths } from '../walk/Paths.tsx';
import type { HuntTabProps } from './draft.ts';

const METHODS: Record<Method, [string, string]> = {
  fuzz: ['Fuzzing', '5xx replies, crashes, hangs, and injected markup or SQL'],
  properties: ['Properties', 'writes read back, pages add up, and repeated reads agree'],
  chaos: ['Chaos', 'latency, dropped connections, a memory cap, and kills'],
  crawl: ['Crawl', 'console errors, broken links, and axe violations'],
};

export function HuntForm({ draft, change, location }: HuntTabProps) {
  const [isStarting, setStarting] = useState(false);
  const { methods, traffic, seed } = draft;
  const properties = methods.includes('properties') ? draft.properties : [];
  const asked = HuntSettings.safeParse({
    ...location,
    minutes: Number(draft.minutes),
    methods,
    seed,
    traffic,
    properties,
  });
  const fault = asked.success
    ? undefined
    : methods.length
      ? 'Give up to 10,000 minutes.'
      : 'Choose at least one method.';

  const paths = (name: 'traffic' | 'properties') => ({
    paths: draft[name],
    onAdd: (path: string) => change({ [name]: [...new Set([...draft[name], path])] }),
    onRemove: (path: string) => change({ [name]: draft[name].filter((each) => each !== path) }),
  });
  function start(event: FormEvent) {
    event.preventDefault();
    if (!asked.success || isStarting) return;
    setStarting(true);
    runAction(async () =>
      go({ screen: 'hunt', job: await lab.startHunt(asked.data).finally(() => setStarting(false)) }),
    );
  }

  return (
    <form className="sheet" onSubmit={start}>
      <div className="halves">
        <section>
          <h2>Methods</h2>
          <div className="entrants" role="group" aria-label="Methods">
            {Method.options.map((method) => (
              <label key={method} className="inline">
                <input
                  type="checkbox"
                  checked={methods.includes(method)}
                  onChange={({ target }) =>
                    change({
                      methods: Method.options.filter((each) =>
                        each === method ? target.checked : methods.includes(each),
                      ),
                    })
                  }
                />
                <span className="wide">
                  {METHODS[method][0]}
                  <br />
                  <span className="muted">{METHODS[method][1]}</span>
                </span>
              </label>
            ))}
          </div>
          <div className="fields">
            <Field
              narrow
              type="number"
              label="Minutes"
              hint="From when the host is built."
              value={draft.minutes}
              onChange={(minutes) => change({ minutes })}
            />
            <Field
              narrow
              label="Seed"
              hint="For the fuzzer's choices."
              value={seed}
              onChange={(seed) => change({ seed })}
            />
          </div>
        </section>
        <section>
          <h2>Files</h2>
          <div className="fields">
            <Paths
              label="More requests"
              hint="HAR, curl lines or OpenAPI."
              empty="Only the suite's, and those that the hunt composes"
              action="Add a file…"
              kind="file"
              {...paths('traffic')}
            />
            {methods.includes('properties') && (
              <Paths
                label="Your own properties"
                hint="Playwright files, of which each test should pass."
                empty="None"
                action="Add properties…"
                kind="file"
                {...paths('properties')}
              />
            )}
          </div>
          <div className="start inline">
            <p className="wide" role="status">
              {fault ?? "It runs only on the lab's own copies."}
            </p>
            <button className="primary" disabled={!!fault || isStarting}>
              Start the hunt
            </button>
          </div>
        </section>
      </div>
    </form>
  );
}
