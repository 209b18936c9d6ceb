version: 1
name: helpdesk
start: node src/server.js
ready: /health
suite:
  runner: junit
  command: node --test --test-reporter=junit --test-reporter-destination="$REPORT_FILE" test/*.test.js
source: ['src/**']
