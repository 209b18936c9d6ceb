import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { type Bridge, Channel } from '../contract/bridge.ts';

/** Passes only the text to the listener, because the event object would expose `ipcRenderer` to the page. */
function listen<Text extends string>(channel: string, listener: (text: Text) => void): void {
  ipcRenderer.removeAllListeners(channel).on(channel, (_event, text: Text) => listener(text));
}

const bridge: Bridge = {
  connect(onMessage, onStopped) {
    listen(Channel.message, onMessage);
    listen(Channel.stopped, onStopped);
    ipcRenderer.send(Channel.connect);
  },
  send: (message) => ipcRenderer.send(Channel.message, message),
  onCommand: (listener) => listen(Channel.command, listener),
  choosePath: (question) => ipcRenderer.invoke(Channel.choosePath, question),
  // Electron before 32 has the path on the file.
  pathOf: (file) => (file as { path?: string }).path ?? webUtils.getPathForFile(file as File),
  reveal: (path) => ipcRenderer.send(Channel.reveal, path),
  notify: (title, body) => ipcRenderer.send(Channel.notify, title, body),
  setKey: (variable, key) => ipcRenderer.invoke(Channel.setKey, variable, key),
};

contextBridge.exposeInMainWorld('bugwalk', bridge);
