// Runs before a host's suite. A host's Playwright looks for the browser build of its own version, so this
// puts scripts in those places that start the lab's browser. The host's config stays as it is.
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const CHROME_APP = 'Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing';
const PLACES: Record<string, string[]> = {
  chromium: [
    ...['linux', 'linux64', 'linux-arm64'].map((system) => `chrome-${system}/chrome`),
    ...['x64', 'arm64'].map((arch) => `chrome-mac-${arch}/${CHROME_APP}`),
    'chrome-mac/Chromium.app/Contents/MacOS/Chromium',
  ],
  'chromium-headless-shell': [
    ...['linux', 'mac'].map((system) => `chrome-${system}/headless_shell`),
    ...['linux64', 'linux-arm64', 'mac-x64', 'mac-arm64'].map(
      (system) => `chrome-headless-shell-${system}/chrome-headless-shell`,
    ),
  ],
  ffmpeg: ['ffmpeg-linux', 'ffmpeg-mac'],
};

const BROWSER = `#!/bin/sh\nexec "$BUGWALK_BROWSER" --headless ${process.argv.slice(2).join(' ')} "$@"\n`;
/** Videos are no evidence, but a config that asks for them must not fail for lack of an encoder. */
const NO_VIDEO = '#!/bin/sh\nfor last; do :; done\ncat >/dev/null\n: >"$last"\n';

/** pnpm keeps `playwright-core` out of the app's own node_modules, so follow the packages that lead to it. */
const core = ['@playwright/test', 'playwright', 'playwright-core'].reduce((from, name) => {
  const folders = createRequire(join(from, 'package.json')).resolve.paths(name) ?? [];
  const found = folders.map((folder) => join(folder, name)).find((folder) => existsSync(folder));
  return found ? realpathSync(found) : from;
}, process.cwd());

if (existsSync(join(core, 'browsers.json'))) {
  const { browsers } = JSON.parse(readFileSync(join(core, 'browsers.json'), 'utf8')) as {
    browsers: { name: string; revision: string }[];
  };
  for (const { name, revision } of browsers) {
    for (const place of PLACES[name] ?? []) {
      const path = join(
        process.env.PLAYWRIGHT_BROWSERS_PATH ?? '',
        `${name.replace(/-/g, '_')}-${revision}`,
        place,
      );
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, name === 'ffmpeg' ? NO_VIDEO : BROWSER, { mode: 0o755 });
    }
  }
}
