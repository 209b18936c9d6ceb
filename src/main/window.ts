import { BrowserWindow, nativeTheme, protocol, type Session, session } from 'electron';
import { join } from 'node:path';
import { HEADERS, loadScreens } from '../web/screens.ts';

const SCHEME = 'bugwalk';
/** The only page that the window shows. A scheme of our own gives it an origin and real headers. */
export const PAGE_URL = `${SCHEME}://app/`;

/** Must be called before the app is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

async function configureSession(browserSession: Session, folder: string): Promise<void> {
  const screens = await loadScreens(folder);
  browserSession.protocol.handle(SCHEME, ({ url }) => {
    const file = url.startsWith(PAGE_URL) ? screens.get(url.slice(PAGE_URL.length)) : undefined;
    if (!file) return new Response('Not found', { status: 404, headers: HEADERS });
    return new Response(new Uint8Array(file.body), { headers: { ...HEADERS, 'content-type': file.type } });
  });
  browserSession.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  browserSession.setPermissionCheckHandler(() => false);
  // The spell checker would download dictionaries.
  browserSession.setSpellCheckerEnabled(false);
  browserSession.setSpellCheckerLanguages([]);
}

/** Opens the window on the screens that electron-vite built into `out`. */
export async function openWindow(out: string): Promise<BrowserWindow> {
  await configureSession(session.defaultSession, join(out, 'renderer'));
  const window = new BrowserWindow({
    title: 'Bugwalk',
    width: 1280,
    height: 800,
    minWidth: 1024,
    minHeight: 600,
    useContentSize: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#16191e' : '#ffffff',
    webPreferences: {
      preload: join(out, 'preload', 'index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      webviewTag: false,
      spellcheck: false,
    },
  });
  window.webContents.on('will-navigate', (event) => event.preventDefault());
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  void window.loadURL(PAGE_URL);
  return window;
}
