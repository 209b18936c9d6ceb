import { type BrowserWindow, Menu, type MenuItemConstructorOptions, nativeTheme } from 'electron';
import { Channel } from '../contract/bridge.ts';
import { commands } from '../contract/commands.ts';

const isMac = process.platform === 'darwin';
const SEPARATOR = { type: 'separator' } as const;

export function setMenu(window: BrowserWindow): void {
  // The page handles the shortcuts itself, so that they also work in a browser.
  const menuItems = (menu: string) =>
    commands
      .filter((command) => command.menu === menu)
      .map(({ name, label, keys }): MenuItemConstructorOptions => ({
        id: name,
        label,
        accelerator: keys?.replace('Mod', 'CmdOrCtrl'),
        registerAccelerator: false,
        click: () => window.webContents.send(Channel.command, name),
      }));
  const themes = (['system', 'light', 'dark'] as const).map((theme): MenuItemConstructorOptions => ({
    type: 'radio',
    label: { system: "The system's theme", light: 'Light', dark: 'Dark' }[theme],
    checked: nativeTheme.themeSource === theme,
    click: () => (nativeTheme.themeSource = theme),
  }));

  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(isMac ? [{ role: 'appMenu' } as const] : []),
      { label: '&File', submenu: [...menuItems('File'), SEPARATOR, { role: isMac ? 'close' : 'quit' }] },
      { role: 'editMenu' },
      {
        label: '&View',
        submenu: [
          ...themes,
          SEPARATOR,
          { role: 'resetZoom' },
          { role: 'zoomIn' },
          { role: 'zoomOut' },
          SEPARATOR,
          { role: 'togglefullscreen' },
          { role: 'toggleDevTools' },
        ],
      },
      { label: '&Go', submenu: menuItems('Go') },
      { label: '&Case', submenu: menuItems('Case') },
      { role: 'windowMenu' },
    ]),
  );
}
