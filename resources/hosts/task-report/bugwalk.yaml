version: 1
name: task-report
install: npm ci
start: node src/server.js
ready: /health
suite:
  runner: playwright
  command: npx playwright test
  without_browser: npx playwright test --project api
source:
  - src/**
  - public/**
