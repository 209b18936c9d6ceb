import './ui/theme.css';
import './ui/controls.css';
import { createRoot } from 'react-dom/client';
import { App } from './App.tsx';
import { connect } from './lab/connection.ts';

connect();
createRoot(document.getElementById('root')!).render(<App />);
