import './no-eval.ts';
import './ui/theme.css';
import './ui/controls.css';
import './ui/layout.css';
import { createRoot } from 'react-dom/client';
import { App } from './App.tsx';
import { connectToLab } from './lab/connection.ts';
import { listenForCommands } from './shell/commands.ts';
import { Boundary } from './ui/Boundary.tsx';

connectToLab();
listenForCommands();
createRoot(document.getElementById('root')!).render(
  <Boundary what="The app">
    <App />
  </Boundary>,
);
