import { type BrowserWindow, dialog } from 'electron';
import type { LabProcess } from './lab-process.ts';

/**
 * Asks for confirmation if closing would lose edits or cancel a job. Jobs started from the CLI keep running, so they do
 * not count.
 */
export function askBeforeClosing(window: BrowserWindow, lab: LabProcess): void {
  let isAsking = false;
  // The page blocks unloading while it has edits that could not be saved.
  window.webContents.on('will-prevent-unload', (event) => {
    const buttons = ['Stay', 'Discard them and quit'];
    if (
      dialog.showMessageBoxSync(window, {
        type: 'warning',
        message: 'Some edits are not on disk.',
        buttons,
        cancelId: 0,
      }) === 1
    )
      event.preventDefault();
  });
  window.on('close', (event) => {
    if (!lab.isBusy()) return;
    event.preventDefault();
    if (isAsking) return;
    isAsking = true;
    void dialog
      .showMessageBox(window, {
        type: 'warning',
        message: 'A job is still running.',
        detail: 'Quitting cancels it. Finished results are kept.',
        buttons: ['Keep running', 'Cancel it and quit'],
        defaultId: 0,
        cancelId: 0,
      })
      .then(({ response }) => (response === 1 ? window.destroy() : (isAsking = false)));
  });
}
