import { type BrowserWindow, dialog, ipcMain, type IpcMainEvent, type IpcMainInvokeEvent } from 'electron';
import { basename, join } from 'node:path';
import { Channel } from '../contract/bridge.ts';
import type { LabProcess } from './lab-process.ts';
import { PAGE } from './window.ts';

/** Answers the bridge, for the window's own page and no other sender. */
export function relay(window: BrowserWindow, lab: LabProcess): void {
  const page = window.webContents;
  const isOurs = ({ sender, senderFrame }: IpcMainEvent | IpcMainInvokeEvent) =>
    sender === page && senderFrame?.parent === null && senderFrame.url === PAGE;
  const sendOn = (channel: string) => (text: string) => {
    if (!page.isDestroyed()) page.send(channel, text);
  };

  ipcMain.on(Channel.connect, (event) => {
    if (isOurs(event)) lab.start(sendOn(Channel.message), sendOn(Channel.stopped));
  });
  ipcMain.on(Channel.message, (event, message: unknown) => {
    if (isOurs(event) && typeof message === 'string') lab.send(message);
  });
  ipcMain.handle(Channel.chooseExportFolder, async (event, given: unknown) => {
    if (!isOurs(event) || typeof given !== 'string') return null;
    const name = basename(given);
    const { filePaths } = await dialog.showOpenDialog(window, {
      title: `Choose where to put ${name}`,
      message: `Choose where to put ${name}`,
      buttonLabel: 'Export here',
      properties: ['openDirectory', 'createDirectory'],
    });
    return filePaths[0] === undefined ? null : join(filePaths[0], name);
  });
}
