import { createBirpc } from 'birpc';
import { create } from 'zustand';
import { type Bridge, CALLS_PATH } from '../../contract/bridge.ts';
import type { LabCalls } from '../../contract/calls.ts';

/** Present in Electron, absent in a browser. */
export const bridge = (window as { bugwalk?: Bridge }).bugwalk;

/** `lost` is null while the lab is reachable. Otherwise it holds the reason, which may be empty. */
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
    // No timeout: an export can take any time, and losing the lab fails every pending call at once.
    timeout: -1,
  },
);
export const lab: LabCalls = rpc;

/** Returns a failed call's message. The lab's errors arrive as plain objects. */
export const failureText = (error: unknown): string => (error as { message: string }).message;

function markLost(reason: string): void {
  useConnection.setState({ lost: reason });
  void rpc.$rejectPendingCalls(({ reject }) => reject(new Error('The lab stopped before it answered.')));
}

function openSocket(): typeof send {
  const socket = new WebSocket(new URL(CALLS_PATH, location.href).href.replace(/^http/, 'ws'));
  const opened = new Promise((resolve) => socket.addEventListener('open', resolve));
  socket.addEventListener('message', (event: MessageEvent<string>) => receive(event.data));
  socket.addEventListener('close', () => markLost(''));
  return (message) => void opened.then(() => socket.send(message));
}

/** Connects to the lab, for the first time or after it was lost. */
export function connectToLab(): void {
  bridge?.connect(receive, markLost);
  send = bridge ? (message) => bridge.send(message) : openSocket();
  useConnection.setState({ lost: null });
}
