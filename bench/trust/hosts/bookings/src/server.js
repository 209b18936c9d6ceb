import { createApp } from './app.js';

const server = createApp();

server.listen(Number(process.env.PORT ?? 3000), '127.0.0.1', () => {
  console.log(`Bookings is listening on http://127.0.0.1:${server.address().port}`);
});
