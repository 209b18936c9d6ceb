import { type BrowserWindow, dialog } from 'electron';
import type { LabProcess } from './lab-process.ts';

/** Jobs that the CLI started go on without the window, so only the lab's own count. */
export function askBeforeClosing(window: BrowserWindow, lab: LabProcess): void {
  let isAsking = false;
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
