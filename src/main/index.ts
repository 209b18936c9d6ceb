import { app } from 'electron';
import { join } from 'node:path';
import { relay } from './ipc.ts';
import { labProcess } from './lab-process.ts';
import { setMenu } from './menu.ts';
import { recoverPath } from './path.ts';
import { askBeforeClosing } from './quit.ts';
import { openWindow, registerScheme } from './window.ts';

/** This file runs as out/main/index.cjs. */
const root = join(__dirname, '..', '..');

app.setName('Bugwalk');
// Chromium's own files stay out of the workspace, whose default place is also named after the app.
app.setPath('userData', join(app.getPath('appData'), 'bugwalk-window'));
registerScheme();

async function start(): Promise<void> {
  await Promise.all([app.whenReady(), app.isPackaged && recoverPath()]);
  const window = await openWindow(join(root, 'out'));
  const lab = labProcess(join(root, 'dist', 'cli', 'child.js'));
  relay(window, lab);
  setMenu(window);
  askBeforeClosing(window, lab);

  app.on('window-all-closed', () => app.quit());
  app.once('will-quit', (event) => {
    event.preventDefault();
    void lab.stop().then(() => app.exit());
  });
}

start().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  app.exit(3);
});
