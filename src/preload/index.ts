import { contextBridge, ipcRenderer } from 'electron';
import { type Bridge, Channel } from '../contract/bridge.ts';

/** The listener gets the text alone: the event would hand `ipcRenderer` to the page. */
function listen(channel: string, listener: (text: string) => void): void {
  ipcRenderer.removeAllListeners(channel).on(channel, (_event, text: string) => listener(text));
}

const bridge: Bridge = {
  connect(onMessage, onStopped) {
    listen(Channel.message, onMessage);
    listen(Channel.stopped, onStopped);
    ipcRenderer.send(Channel.connect);
  },
  send: (message) => ipcRenderer.send(Channel.message, message),
  chooseExportFolder: (name) => ipcRenderer.invoke(Channel.chooseExportFolder, name),
};

contextBridge.exposeInMainWorld('bugwalk', bridge);
