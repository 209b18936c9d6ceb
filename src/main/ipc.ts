import {
  type BrowserWindow,
  dialog,
  ipcMain,
  type IpcMainEvent,
  type IpcMainInvokeEvent,
  Notification,
  shell,
} from 'electron';
import { basename, join } from 'node:path';
import { Channel, type PathQuestion } from '../contract/bridge.ts';
import { KeyStore } from './keys.ts';
import type { LabProcess } from './lab-process.ts';
import { PAGE_URL } from './window.ts';

const isText = (value: unknown) => typeof value === 'string';

async function choosePath(
  window: BrowserWindow,
  { title, kind, name = '' }: PathQuestion,
): Promise<string | null> {
  if (kind === 'new file') {
    const { filePath } = await dialog.showSaveDialog(window, {
      title,
      defaultPath: basename(name),
      // On Linux, the dialog confirms an overwrite only with this option.
      properties: ['showOverwriteConfirmation', 'createDirectory'],
    });
    return filePath || null;
  }
  const { filePaths } = await dialog.showOpenDialog(window, {
    title,
    message: title,
    properties: kind === 'file' ? ['openFile'] : ['openDirectory', 'createDirectory'],
  });
  return filePaths[0] === undefined ? null : join(filePaths[0], kind === 'new folder' ? basename(name) : '');
}

/** Handles the bridge's IPC messages. Messages from any sender but the window's own page are ignored. */
export function relay(window: BrowserWindow, lab: LabProcess): void {
  const page = window.webContents;
  const keys = new KeyStore();
  const isFromOwnPage = ({ sender, senderFrame }: IpcMainEvent | IpcMainInvokeEvent) =>
    sender === page && senderFrame?.parent === null && senderFrame.url === PAGE_URL;
  const sendOn = (channel: string) => (text: string) => {
    if (!page.isDestroyed()) page.send(channel, text);
  };

  ipcMain.on(Channel.connect, (event) => {
    if (!isFromOwnPage(event)) return;
    lab.start(sendOn(Channel.message), sendOn(Channel.stopped));
    lab.send(keys.message);
  });
  ipcMain.on(Channel.message, (event, message: unknown) => {
    if (isFromOwnPage(event) && isText(message)) lab.send(message);
  });
  ipcMain.on(Channel.reveal, (event, path: unknown) => {
    if (isFromOwnPage(event) && isText(path)) shell.showItemInFolder(path);
  });
  ipcMain.on(Channel.notify, (event, title: unknown, body: unknown) => {
    if (!isFromOwnPage(event) || !isText(title) || !isText(body) || window.isFocused()) return;
    // Some Linux desktops read markup in a notification.
    new Notification({ title, body: body.replace(/[<>]/g, ' ') }).on('click', () => window.show()).show();
  });
  ipcMain.handle(Channel.choosePath, (event, question: PathQuestion) =>
    isFromOwnPage(event) ? choosePath(window, question) : null,
  );
  ipcMain.handle(Channel.setKey, (event, variable: unknown, key: unknown) => {
    if (!isFromOwnPage(event) || !isText(variable) || !(key === null || isText(key))) return false;
    const isPersisted = keys.set(variable, key);
    lab.send(keys.message);
    return isPersisted;
  });
}
