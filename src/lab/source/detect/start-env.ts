import type { EnvContext } from './env.ts';
import type { Variables } from './evidence/types.ts';
import { variableNames } from './variables.ts';

const RATE_LIMIT = /RATE_?LIMIT|THROTTL/;
const REQUEST_COUNT = /(MAX|LIMIT|REQUESTS|POINTS|ATTEMPTS|PER_[A-Z]+)$/;
const HTTPS_ONLY = /(COOKIES?_SECURED?|SECURE_COOKIES?|(FORCE|REQUIRE)_(HTTPS|SSL)|(SSL|HTTPS)_REDIRECT)$/;

/**
 * The app's settings that allow the lab's many plain HTTP requests. Only `start` gets them: a suite may test the
 * defaults.
 */
export function permissiveSettings({ project, files, code }: EnvContext): Variables {
  const examples = files.map(({ values }) => values);
  const exampleOf = (name: string) => examples.map((values) => values[name]).find(Boolean);
  const settings = variableNames(project.tree).flatMap((name): [string, string][] => {
    if (HTTPS_ONLY.test(name) || (RATE_LIMIT.test(name) && /ENABLED?(_|$)/.test(name))) {
      // Code that only asks whether the variable is set would take "false" for true.
      const isParsed =
        /^(true|false)$/i.test(exampleOf(name) ?? '') ||
        new RegExp(`${name}[^]{0,60}?([Bb]ool|['"]false['"])`).test(code);
      return isParsed ? [[name, 'false']] : [];
    }
    if (!RATE_LIMIT.test(name)) return [];
    if (/DISABLED?(_|$)/.test(name)) return [[name, 'true']];
    return REQUEST_COUNT.test(name) && /^\d+$/.test(exampleOf(name) ?? '0') ? [[name, '1000000']] : [];
  });
  return Object.fromEntries(settings);
}
