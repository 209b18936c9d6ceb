import { createBirpc } from 'birpc';
import { create } from 'zustand';
import { type Bridge, CALLS_PATH } from '../../contract/bridge.ts';
import type { LabCalls } from '../../contract/calls.ts';

/** There in Electron, absent in a browser. */
export const bridge = (window as { bugwalk?: Bridge }).bugwalk;

/** `lost` is null while the lab can be reached, and otherwise what is known of why it cannot. */
export const useConnection = create<{ lost: string | null }>(() => ({ lost: null }));

let receive: (message: string) => void;
let send: (message: string) => void;

const rpc = createBirpc<LabCalls>(
  {},
  {
    post(message: string) {
      if (useConnection.getState().lost !== null) throw new Error('The lab has stopped.');
      send(message);
    },
    on: (onMessage) => (receive = onMessage),
    serialize: JSON.stringify,
    deserialize: JSON.parse,
    // An export takes as long as it takes. A lab that is lost fails every call at once.
    timeout: -1,
  },
);
export const lab: LabCalls = rpc;

/** What a failed call says. The lab's errors arrive as plain objects. */
export const failureText = (error: unknown): string => (error as { message: string }).message;

function lose(reason: string): void {
  useConnection.setState({ lost: reason });
  void rpc.$rejectPendingCalls(({ reject }) => reject(new Error('The lab stopped before it answered.')));
}

function openSocket(): typeof send {
  const socket = new WebSocket(new URL(CALLS_PATH, location.href).href.replace(/^http/, 'ws'));
  const opened = new Promise((resolve) => socket.addEventListener('open', resolve));
  socket.addEventListener('message', (event: MessageEvent<string>) => receive(event.data));
  socket.addEventListener('close', () => lose(''));
  return (message) => void opened.then(() => socket.send(message));
}

/** Reaches the lab, for the first time or after it was lost. */
export function connectToLab(): void {
  bridge?.connect(receive, lose);
  send = bridge ? (message) => bridge.send(message) : openSocket();
  useConnection.setState({ lost: null });
}
