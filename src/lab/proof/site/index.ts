export { absent, dateText } from './pages/frame.ts';
export { STYLE } from './pages/style.ts';
export { writeSite } from './site.ts';
