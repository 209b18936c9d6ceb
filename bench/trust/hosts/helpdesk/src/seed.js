const rows = (columns, values) =>
  values.map((row, index) => ({
    id: index + 1,
    ...Object.fromEntries(columns.split(' ').map((column, i) => [column, row[i]])),
  }));
const march = (time) => `2024-03-${time}:00.000Z`;

export const users = rows('name email role plan active token', [
  ['Amara Obi', 'amara@desk.example', 'admin', null, true, 'admin-amara'],
  ['Ben Novak', 'ben@desk.example', 'agent', null, true, 'agent-ben'],
  ['Chloe Tan', 'chloe@desk.example', 'agent', null, true, 'agent-chloe'],
  ['Dev Rao', 'dev@desk.example', 'agent', null, false, 'agent-dev'],
  ['Elena Ruiz', 'elena@acme.example', 'customer', 'premium', true, 'customer-elena'],
  ['Farid Aziz', 'farid@birch.example', 'customer', 'standard', true, 'customer-farid'],
  ['Greta Lind', 'greta@cove.example', 'customer', 'standard', true, 'customer-greta'],
]);

export const labels = rows('name color', [
  ['billing', '#f59e0b'],
  ['bug', '#dc2626'],
  ['account', '#2563eb'],
  ['feature-request', '#16a34a'],
]);

const ticketTexts = [
  ['Cannot sign in', 'The password reset link says it has expired.'],
  ['Invoice charged twice', 'Our card shows two payments for February.'],
  ['Dashboard is down', 'Every page shows a gateway error.'],
  ['Dark mode, please', 'The night shift would like a darker theme.'],
  ['Change billing address', 'We moved, and the next invoice needs the new address.'],
  ['Export drops the "Notes" column', 'The column is missing from the spreadsheet.'],
  ['Add a second owner', 'A colleague needs full access to our account.'],
  ['Webhooks arrive late', 'Deliveries lag by about ten minutes.'],
];

export const tickets = rows(
  'status priority requesterId assigneeId labelIds createdAt updatedAt resolvedAt',
  [
    ['closed', 'high', 5, 2, [3], march('01T09:00'), march('02T09:00'), march('01T13:00')],
    ['resolved', 'normal', 6, 3, [1, 2], march('01T11:30'), march('05T10:00'), march('05T10:00')],
    ['open', 'urgent', 5, 2, [2], march('04T08:00'), march('04T08:40'), null],
    ['new', 'low', 7, null, [4], march('04T14:00'), march('04T14:00'), null],
    ['pending', 'normal', 6, 3, [1, 3], march('05T09:15'), march('05T11:00'), null],
    ['open', 'high', 7, 2, [2], march('05T16:00'), march('06T09:30'), null],
    ['new', 'normal', 5, null, [], march('06T10:00'), march('06T10:00'), null],
    ['resolved', 'high', 6, 1, [], march('06T12:00'), march('07T08:00'), march('07T08:00')],
  ],
).map((ticket, i) => ({ ...ticket, subject: ticketTexts[i][0], description: ticketTexts[i][1] }));

export const comments = rows('ticketId authorId body internal createdAt', [
  [1, 2, 'I have sent you a fresh link.', false, march('01T09:45')],
  [1, 5, 'That worked, thank you.', false, march('01T12:50')],
  [2, 3, 'The second payment has been refunded.', false, march('04T15:00')],
  [3, 2, 'We are looking into it now.', false, march('04T08:10')],
  [3, 2, 'Probably the database failover.', true, march('04T08:40')],
  [5, 3, 'Could you confirm the postcode?', false, march('05T11:00')],
  [6, 2, 'Reproduced on staging.', true, march('06T09:30')],
]);

export const timeEntries = rows('ticketId agentId minutes date billable note', [
  [1, 2, 20, '2024-03-01', false, 'Reset the link'],
  [2, 3, 45, '2024-03-04', false, 'Refund'],
  [3, 2, 90, '2024-03-04', true, 'Investigation'],
  [3, 1, 30, '2024-03-04', true, 'Incident call'],
  [6, 2, 25, '2024-03-06', true, ''],
]);

export const views = rows('name ownerId shared filters', [
  ['Triage', 1, true, { status: ['new'], assignee: 'none', sort: 'dueAt' }],
  ['My work', 2, false, { status: ['open', 'pending'], assignee: 'me', sort: '-priority' }],
]);
